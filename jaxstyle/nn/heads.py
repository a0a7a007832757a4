"""Classifiers keep the logits of every attribute's styles side by side."""

import itertools
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from jax import Array

A = TypeVar("A", np.ndarray, Array)


def split_heads(logits: A, style_counts: Sequence[int]) -> list[A]:
    """Each attribute's part of the last axis."""
    edges = itertools.accumulate(style_counts, initial=0)
    return [logits[..., start:stop] for start, stop in itertools.pairwise(edges)]
