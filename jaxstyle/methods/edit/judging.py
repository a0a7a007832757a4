"""Scoring whole sentences: for style, fluency, stale words and the other attributes."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.methods.edit.direction import Direction
from jaxstyle.methods.edit.infiller import Infiller
from jaxstyle.methods.edit.weights import Weights
from jaxstyle.nn import packed
from jaxstyle.nn.losses import Params
from jaxstyle.nn.softmax import pick


@functools.partial(jax.jit, static_argnums=0)
def judge(
    module: Infiller,
    params: Params,
    tables: Any,
    direction: Direction,
    w: Weights,
    tokens_BxT: Array,
    labels_BxKx2xA: Array,
) -> Array:
    """Each packed sentence's score, what more style could add to it, and its margin: [B, K, 3]."""
    net, tokens = module.bind({"params": params}), tokens_BxT.T
    reading, styles = net.read(tokens, tokens, tables), net.style(labels_BxKx2xA)
    offsets = [packed.spread(styles[:, :, n, 1], tokens) for n in range(2)]
    source, target = (net.log_chance(q, tokens) for q in net.next_queries(reading, offsets))
    target += direction.tilt_P[tokens]
    misfit = jax.nn.relu(direction.log_frequency_P[tokens] - target - w.leeway)
    stale = w.out_of_place * jax.nn.relu(source - target - w.leeway) + direction.staleness_P[tokens]
    fluency = w.fluency * jnp.minimum(target, 0) - w.misfit * misfit
    totals = packed.sums(jnp.stack([fluency, stale, target - source], axis=-1), tokens)
    fluency, stale, ratio = jnp.unstack(totals, axis=-1)

    margin, kept = ratio, jnp.zeros_like(ratio)
    for n, logits in enumerate(net.classify(reading, tokens)):
        before, wanted = (jnp.maximum(labels_BxKx2xA[:, :, side, n], 0) for side in range(2))
        others = jax.nn.logsumexp(
            logits, -1, where=jnp.arange(logits.shape[-1]) != wanted[..., None]
        )
        own = pick(logits, wanted) - others
        margin = jnp.where(before != wanted, w.ratio * ratio + (1 - w.ratio) * own, margin)
        kept += jnp.where(before != wanted, 0.0, jax.nn.log_sigmoid(own))
    room = w.style * jax.nn.softplus(w.margin - margin) + stale
    return jnp.stack([fluency + w.kept * kept - room, room, margin], axis=-1)
