"""Measures of rewritten text, as NumPy functions that know nothing of corpora or models."""
