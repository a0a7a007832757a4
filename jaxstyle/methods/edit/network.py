"""The infiller's heads, compiled. They take `states` from its GRUs' memories, by node."""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.methods.edit.infiller import Infiller, Reading
from jaxstyle.nn.losses import Params

_compiled = functools.partial(jax.jit, static_argnums=0)


@_compiled
def prepare(module: Infiller, params: Params) -> Any:
    """Each GRU's kernels, hidden bias and table of words."""
    net = module.bind({"params": params})
    cells = zip((net.forward, net.backward), net.tables(), strict=True)
    return [(cell.kernels, cell.hidden_bias, table) for cell, table in cells]


@_compiled
def classify(
    module: Infiller,
    params: Params,
    states: Sequence[Array],
    tokens_BxT: Array,
    before_BxT: Array,
    after_BxT: Array,
) -> Array:
    """The log-probability of every style of every attribute, for each packed sentence."""
    reading = Reading(states[0][before_BxT.T], states[1][after_BxT.T])
    logits = module.bind({"params": params}).classify(reading, tokens_BxT.T)
    return jnp.concatenate([jax.nn.log_softmax(each) for each in logits], axis=-1)


@_compiled
def next_chances(
    module: Infiller,
    params: Params,
    states: Sequence[Array],
    before_M: Array,
    tokens_M: Array,
    labels_Mx2xA: Array,
) -> Array:
    """Each token's log-probability by the language models of the source and target: [M, 2]."""
    net = module.bind({"params": params})
    queries = net.next_query(states[0][before_M, None], net.style(labels_Mx2xA, 1))
    return net.log_chance(queries, tokens_M[:, None])


@_compiled
def gaps(
    module: Infiller,
    params: Params,
    states: Sequence[Array],
    before_G: Array,
    after_G: Array,
    phrases_G: Array,
    labels_Gx2xA: Array,
) -> tuple[Array, Array]:
    """What each style expects in a gap [G, 2, E], and its phrase's log-probability [G, 2]."""
    net = module.bind({"params": params})
    left, right = net.gap_sides(Reading(states[0][before_G], states[1][after_G]))
    queries = net.gap_query((left + right)[:, None], net.style(labels_Gx2xA, 0))
    return queries, net.log_chance(queries, phrases_G[:, None])
