"""Text in and out: tokens, vocabularies, corpora and edits of raw text."""
