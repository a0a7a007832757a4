"""The infiller bound to its weights: what judging and proposing start from."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.methods.edit.infiller import Infiller
from jaxstyle.methods.edit.phrases import LONGEST
from jaxstyle.nn.losses import Params


@functools.partial(jax.jit, static_argnums=0)
def prepare(module: Infiller, params: Params) -> Any:
    return module.bind({"params": params}).tables()


@functools.partial(jax.jit, static_argnums=0)
def classify(module: Infiller, params: Params, tables: Any, tokens_BxT: Array) -> Array:
    """The log-probability of every style of every attribute, for each packed sentence."""
    net, tokens = module.bind({"params": params}), tokens_BxT.T
    logits = net.classify(net.read(tokens, tokens, tables), tokens)
    return jnp.concatenate([jax.nn.log_softmax(each) for each in logits], axis=-1)


def gap_contexts(net: Infiller, tables: Any, tokens_BxT: Array) -> Array:
    """The context of the gap of each length at each place: [B, T x 4, H]."""
    rows, steps = tokens_BxT.shape
    sides = net.gap_sides(net.read(tokens_BxT.T, tokens_BxT.T, tables))
    left, right = (side.swapaxes(0, 1) for side in sides)
    stops = jnp.minimum(jnp.arange(steps)[:, None] + jnp.arange(LONGEST + 1), steps - 1)
    return (left[:, :, None] + right[:, stops]).reshape(rows, -1, left.shape[-1])
