"""Finding the sentences in packed rows (see `jaxstyle.nn.batches`). Arrays are time-major."""

import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.nn.batches import SHARD_ROWS, SLOTS, Batch
from jaxstyle.text.vocabulary import END, PAD


def previous(tokens_TxB: Array) -> Array:
    """The token before each one; END comes before a sentence's first."""
    return jnp.concatenate([jnp.full_like(tokens_TxB[:1], END), tokens_TxB[:-1]])


def sentence_index(tokens_TxB: Array) -> Array:
    """Which of the batch's B x K slots each token belongs to."""
    slot_TxB = jnp.minimum(jnp.cumsum(previous(tokens_TxB) == END, axis=0), SLOTS) - 1
    return slot_TxB + SLOTS * jnp.arange(tokens_TxB.shape[1])


def spread(values: Array, tokens_TxB: Array) -> Array:
    """Gives each token its sentence's value: from [B, K, ...] to [T, B, ...]."""
    return values.reshape(-1, *values.shape[2:])[sentence_index(tokens_TxB)]


def sums(values_TxBxD: Array, tokens_TxB: Array) -> Array:
    """Adds up each sentence's values: [B, K, D]."""
    rows, size = values_TxBxD.shape[1:]
    index = jnp.where(tokens_TxB == PAD, rows * SLOTS, sentence_index(tokens_TxB))
    totals = jax.ops.segment_sum(values_TxBxD.reshape(-1, size), index.ravel(), rows * SLOTS)
    return totals.reshape(rows, SLOTS, size)


def words(batch: Batch, vectors_VxE: Array) -> tuple[Array, Array]:
    """Word vectors [N, E] and each token's place among them, [T, B].

    A training batch lists its distinct words, so that a layer projects each only once.
    END keeps its id either way, so `previous` works on the places too.
    """
    if batch.candidates is None:
        return vectors_VxE, batch.tokens_BxT.T
    ids_SxC, places_BxT = batch.candidates.ids_SxC, batch.candidates.targets_BxT
    shard_B = jnp.arange(len(places_BxT)) // SHARD_ROWS
    return vectors_VxE[ids_SxC.ravel()], places_BxT.T + shard_B * ids_SxC.shape[1]


def at(values_TxBxD: Array, places_BxK: Array) -> Array:
    """The values at one place of each sentence: [B, K, D]."""
    return values_TxBxD[places_BxK, jnp.arange(len(places_BxK))[:, None]]


def joined(ahead_TxBxD: Array, behind_TxBxD: Array) -> Array:
    """Both directions at each word, where the forward one read the `previous` tokens."""
    return jnp.concatenate([jnp.roll(ahead_TxBxD, -1, axis=0), behind_TxBxD], axis=-1)
