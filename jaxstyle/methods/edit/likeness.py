"""Which phrases could stand for one another, whatever their style."""

import functools
from collections.abc import Iterable

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxstyle.methods.edit.infiller import Infiller
from jaxstyle.methods.edit.phrases import EMPTY, LONGEST, Phrases
from jaxstyle.nn.batches import Batch
from jaxstyle.nn.cbow import whitened
from jaxstyle.nn.losses import Params


def _gap_contexts(net: Infiller, tables: tuple, tokens_BxT: Array) -> Array:
    """The context of the gap of each length at each place: [B, T x 4, H]."""
    rows, steps = tokens_BxT.shape
    sides = net.gap_sides(net.read(tokens_BxT.T, tokens_BxT.T, tables))
    left, right = (side.swapaxes(0, 1) for side in sides)
    stops = jnp.minimum(jnp.arange(steps)[:, None] + jnp.arange(LONGEST + 1), steps - 1)
    return (left[:, :, None] + right[:, stops]).reshape(rows, -1, left.shape[-1])


@functools.partial(jax.jit, static_argnums=0, donate_argnums=5)
def _add_gaps(
    module: Infiller, params: Params, tables: tuple, tokens: Array, spans: Array, sums_PxE: Array
) -> Array:
    net = module.bind({"params": params})
    unknown = net.style(jnp.full(len(module.style_counts), -1))[0]
    queries = net.gap_query(_gap_contexts(net, tables, tokens), unknown)
    queries = jnp.pad(queries.reshape(spans.size, -1), ((0, 0), (0, 1)), constant_values=1)
    return sums_PxE.at[spans.ravel()].add(queries)


def summed_gaps(
    phrases: Phrases, module: Infiller, params: Params, batches: Iterable[Batch]
) -> np.ndarray:
    """What the infiller expects of the gaps that each phrase fills, and their count: [P, E + 1]."""
    params = jax.device_put(params)
    tables = module.apply({"params": params}, method="tables")
    sums = jnp.zeros((len(phrases), module.architecture.vector_size + 1))
    for batch in batches:
        tokens = batch.tokens_BxT
        sums = _add_gaps(module, params, tables, tokens, phrases.spans(tokens), sums)
    return np.asarray(sums)


def _unit(x: np.ndarray) -> np.ndarray:
    return x / (np.linalg.norm(x, axis=1, keepdims=True) + 1e-9)


def vectors(
    gaps_PxE: np.ndarray, rows_PxE: np.ndarray, rates_SxP: np.ndarray, counts_P: np.ndarray
) -> np.ndarray:
    """Unit vectors from the gaps that phrases fill and from their readout rows, less style.

    The directions that follow each style's log rates are taken out, so opposites are close.
    """
    weights = np.minimum(counts_P, 100)[:, None] / np.minimum(counts_P, 100).sum()

    def without_style(x: np.ndarray) -> np.ndarray:
        x = x - (weights * x).sum(0)
        styles = np.linalg.qr((rates_SxP @ (weights * x)).T)[0]
        return _unit(x - x @ styles @ styles.T)

    joined = np.hstack([without_style(whitened(gaps_PxE)), without_style(rows_PxE)])
    axes = np.linalg.eigh(joined.T @ (weights * joined))[1][:, -gaps_PxE.shape[1] :]
    likeness = _unit(joined @ axes)
    likeness[EMPTY] = 0
    return likeness.astype(np.float32)
