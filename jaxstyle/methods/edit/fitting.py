"""How well each token of a sentence fits its place, in the source style and in the target."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.methods.edit.infiller import Infiller
from jaxstyle.nn import packed
from jaxstyle.nn.losses import Params


@functools.partial(jax.jit, static_argnums=0)
def fits(
    module: Infiller, params: Params, tables: Any, tokens_BxT: Array, labels_BxKx2xA: Array
) -> Array:
    """Log-probabilities [B, T, 2, 2]: given both sides or the words before, then by style."""
    net, tokens = module.bind({"params": params}), tokens_BxT.T
    reading, styles = net.read(tokens, tokens, tables), net.style(labels_BxKx2xA)
    in_gap, in_turn = (
        [packed.spread(styles[:, :, side, head], tokens) for side in range(2)] for head in range(2)
    )
    left, right = net.gap_sides(reading)
    context = left + jnp.roll(right, -1, axis=0)
    queries = [net.gap_query(context, each) for each in in_gap] + net.next_queries(reading, in_turn)
    chances = jnp.stack([net.log_chance(query, tokens).T for query in queries], axis=-1)
    return chances.reshape(*tokens_BxT.shape, 2, 2)
