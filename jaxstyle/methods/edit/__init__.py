"""The edit method: change the few words that carry a style, and keep the rest."""
