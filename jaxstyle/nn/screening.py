"""The likeliest word of a large vocabulary, without scoring the words that are out of reach.

Words are in order of frequency, and are cut into tiers. The mean and the spread of a tier's logits
follow from the moments of its rows, for a fraction of the cost of the logits. A tier is scored only
for the sentences whose best word so far is not far above that mean.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.nn.linear import product, rounded
from jaxstyle.nn.losses import Params
from jaxstyle.nn.softmax import pick, top_k
from jaxstyle.text.vocabulary import PAD

T = TypeVar("T")
REACH = 4.75  # How far above a tier's mean its best logit is taken to be, in standard deviations.
_BLOCK = 64


class Tiers(NamedTuple):
    """A readout as J tiers of W words. Their covariances are taken to differ only in scale."""

    rows_JxHxW: Array
    bias_JxW: Array
    mean_row_HxJ: Array
    mean_bias_J: Array
    shape_HxH: Array
    row_variance_J: Array
    bias_variance_J: Array

    def reach(self, output_BxH: Array) -> Array:
        """The logit that each tier is unlikely to pass, [B, J]."""
        spread_Bx1 = (product(output_BxH, self.shape_HxH) * output_BxH).sum(1, keepdims=True)
        variance = jnp.maximum(spread_Bx1, 0) * self.row_variance_J + self.bias_variance_J
        return product(output_BxH, self.mean_row_HxJ) + self.mean_bias_J + REACH * variance**0.5

    def best(self, tier: Array | int, output_BxH: Array) -> tuple[Array, Array]:
        """A tier's best logit and word."""
        logit, place = top_k(product(output_BxH, self.rows_JxHxW[tier]) + self.bias_JxW[tier], 1)
        return logit[:, 0], tier * self.bias_JxW.shape[1] + place[:, 0]


@functools.partial(jax.jit, static_argnums=1)
def tiers(readout: Params, width: int) -> Tiers:
    size = len(readout["bias"])
    words_JxW = jnp.arange(size + -size % width).reshape(-1, width)
    real_JxW = (words_JxW != PAD) & (words_JxW < size)
    rows, bias = (readout[name].at[words_JxW].get(mode="clip") for name in ("rows", "bias"))
    mean = rows.mean(1, where=real_JxW[..., None])
    centred = (rows - mean[:, None]) * real_JxW[..., None]
    shape = jnp.einsum("jwh,jwk->hk", centred[1:], centred[1:])
    return Tiers(
        rounded(rows.mT),
        jnp.where(real_JxW, bias, -jnp.inf),
        mean.T,
        bias.mean(1, where=real_JxW),
        shape / jnp.maximum(shape.trace(), 1e-30),
        (centred**2).sum((1, 2)) / real_JxW.sum(1),
        bias.var(1, where=real_JxW),
    )


class _Found(NamedTuple):
    logit: Array
    word: Array

    def better(self, other: tuple[Array, Array]) -> "_Found":
        pairs = zip(other, self, strict=True)
        return _Found(*(jnp.where(other[0] > self.logit, new, old) for new, old in pairs))


def advance(
    step: Callable[[Array, Array], tuple[Array, Array]],
    readout: Params,
    tiers: Tiers,
    own_NxR: Array,
    state_NxD: Array,
    token_N: Array,
    live_N: Array,
) -> tuple[Array, Array]:
    """The next state and likeliest word of each live sentence.

    Args:
        step: From states and tokens to the next states, and the readout's inputs.
        own_NxR: Likely rare words for each sentence, or PAD. They are scored with the first tier.
    """
    count, (size, depth) = len(token_N), tiers.mean_row_HxJ.shape

    def first(rows: Array, carry: tuple) -> tuple:
        state, output = step(carry[0][rows], token_N[rows])
        own = own_NxR[rows]
        logits = (readout["rows"][own] * output[:, None]).sum(-1) + readout["bias"][own]
        logits = jnp.where(own == PAD, -jnp.inf, logits)
        found = _Found(*tiers.best(0, output)).better((logits.max(1), pick(own, logits.argmax(1))))
        return _put(carry, rows, (state, output, tiers.reach(output), found))

    empty = jnp.zeros((count, size)), jnp.zeros((count, depth)), _Found(jnp.zeros(count), token_N)
    state_NxD, output_NxH, reach_NxJ, found = _where(live_N, first, (state_NxD, *empty))

    def later(tier: Array, found: _Found) -> _Found:
        def score(rows: Array, found: _Found) -> _Found:
            known = _Found(found.logit[rows], found.word[rows])
            return _put(found, rows, known.better(tiers.best(tier, output_NxH[rows])))

        return _where(live_N & (found.logit < reach_NxJ[:, tier]), score, found)

    return state_NxD, jax.lax.fori_loop(1, depth, later, found).word


def _where(chosen_N: Array, work: Callable[[Array, T], T], carry: T) -> T:
    """Applies `work` to the chosen rows, in blocks of one size that rows past the end fill up."""
    size = len(chosen_N) + -len(chosen_N) % _BLOCK
    blocks = jnp.flatnonzero(chosen_N, size=size, fill_value=size).reshape(-1, _BLOCK)
    count = (chosen_N.sum() + _BLOCK - 1) // _BLOCK
    return jax.lax.fori_loop(0, count, lambda n, carry: work(blocks[n], carry), carry)


def _put(arrays: T, rows: Array, values: T) -> T:
    return jax.tree.map(lambda old, new: old.at[rows].set(new, mode="drop"), arrays, values)
