"""The NS method: restyle a sentence's vector, and decode it."""
