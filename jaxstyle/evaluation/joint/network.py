"""The network that reads a source with its rewrite. It is told no style's name."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jax import Array

from jaxstyle.methods.seq2seq import bart
from jaxstyle.methods.seq2seq.kernels import standardised

PARTS = ("fluency", "style", "content")
LAST, HOPE = "Dense_5", 1.0  # The layer that gives the logits, and what they start from.
_HIDDEN = 128


class Rows(NamedTuple):
    """Rows [B, T] of up to K pairs each. Padding has the owner -1.

    Attributes:
        marks_BxTxM: Of each token's word: whether it is the rewrite's, whether the other side
            lacks it there, and how it leans to the target style.
        clues_BxKxC: What the corpus's own judges make of each pair.
    """

    tokens: Any
    positions: Any
    owners: Any
    marks_BxTxM: Any
    clues_BxKxC: Any


class Reader(nn.Module):
    """Gives a logit for each of the PARTS of each pair, [B, K, 3]."""

    heads: int
    layers: int
    rank: int = 0

    @nn.compact
    def __call__(self, rows: Rows) -> Array:
        base = bart.Bart(bart.Architecture(self.heads, self.layers, 0), self.rank, name="base")
        x = base.encoder.start(base.embed(rows.tokens), rows.positions)
        x += nn.Dense(x.shape[-1], False, kernel_init=nn.initializers.zeros)(rows.marks_BxTxM)
        x = standardised(base.encoder(x, rows.owners[:, :, None] == rows.owners[:, None]))

        own_BxKxT = rows.owners[:, None] == jnp.arange(rows.clues_BxKxC.shape[1])[:, None]
        new_Bx1xT = rows.marks_BxTxM[:, None, :, 0] > 0
        first_BxKxT = own_BxKxT & (rows.positions[:, None] == 0)
        found_Bx1xTxH = nn.relu(nn.Dense(_HIDDEN)(x))[:, None]
        pooled = [nn.Dense(_HIDDEN)(first_BxKxT.astype(x.dtype) @ x), rows.clues_BxKxC]
        for side in (own_BxKxT & ~new_Bx1xT, own_BxKxT & new_Bx1xT):
            found = found_Bx1xTxH * side[..., None]
            pooled += [found.max(2), found.sum(2) / jnp.maximum(side.sum(2, keepdims=True), 1)]
        hidden = nn.Dense(_HIDDEN)(jnp.concatenate(pooled, -1))
        hidden = nn.gelu(hidden + nn.Dense(_HIDDEN, False)(rows.clues_BxKxC))
        return (
            nn.Dense(len(PARTS), kernel_init=nn.initializers.normal(0.01), name=LAST)(hidden) + HOPE
        )
