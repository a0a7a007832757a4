"""Layers as pure Flax modules."""
