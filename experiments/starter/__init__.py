"""Rebuilding the model that comes with the package."""
