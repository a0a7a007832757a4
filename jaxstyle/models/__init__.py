"""Architectures, each with its loss."""
