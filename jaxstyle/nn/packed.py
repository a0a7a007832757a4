"""Finding the sentences in packed rows (see `jaxstyle.text.batches`). Arrays are time-major."""

import jax.numpy as jnp
from jax import Array

from jaxstyle.text.vocabulary import END


def previous(tokens_TxB: Array) -> Array:
    """The token before each one; END comes before a sentence's first."""
    return jnp.concatenate([jnp.full_like(tokens_TxB[:1], END), tokens_TxB[:-1]])


def spread(values_BxKxD: Array, tokens_TxB: Array) -> Array:
    """Gives each token its sentence's value: [T, B, D]."""
    rows, slots = values_BxKxD.shape[:2]
    slot_TxB = jnp.cumsum(previous(tokens_TxB) == END, axis=0) - 1
    return values_BxKxD[jnp.arange(rows), jnp.minimum(slot_TxB, slots - 1)]


def at(values_TxBxD: Array, places_BxK: Array) -> Array:
    """The values at one place of each sentence: [B, K, D]."""
    return values_TxBxD[places_BxK, jnp.arange(len(places_BxK))[:, None]]
