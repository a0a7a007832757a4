"""What a network hands to the trainer: its parameters, and the terms of its loss."""

from typing import Any, NamedTuple

import jax.numpy as jnp
from jax import Array

Params = dict[str, Any]


class Term(NamedTuple):
    """A mean over the whole batch, as one device's sum and count. Weight 0 only reports it."""

    total: Array
    size: Array
    weight: float | Array = 1.0

    @classmethod
    def mean(cls, values: Array, mask: Array, weight: float | Array = 1.0) -> "Term":
        return cls(jnp.where(mask, values, 0.0).sum(), mask.sum(), weight)
