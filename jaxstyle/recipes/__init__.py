"""Recipes: from a corpus and settings to trained parts of a model."""
