"""Which phrases could stand for one another, whatever their style."""

import functools
import itertools

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxstyle.methods.edit import network
from jaxstyle.methods.edit.infiller import Infiller
from jaxstyle.methods.edit.phrases import EMPTY, Phrases
from jaxstyle.nn.batches import Encoded, in_order
from jaxstyle.nn.cbow import whitened
from jaxstyle.nn.losses import Params
from jaxstyle.runtime import hosts

_BATCHES = 800  # Of about 4,000 tokens each; more text changes little.
MOST_TOKENS = 4000 * _BATCHES


@functools.partial(jax.jit, static_argnums=0, donate_argnums=5)
def _add_gaps(
    module: Infiller, params: Params, tables: tuple, tokens: Array, spans: Array, sums_PxE: Array
) -> Array:
    net = module.bind({"params": params})
    unknown = net.style(jnp.full(len(module.style_counts), -1))[0]
    queries = net.gap_query(network.gap_contexts(net, tables, tokens), unknown)
    queries = jnp.pad(queries.reshape(spans.size, -1), ((0, 0), (0, 1)), constant_values=1)
    return sums_PxE.at[spans.ravel()].add(queries)


def mean_gaps(phrases: Phrases, module: Infiller, params: Params, data: Encoded) -> np.ndarray:
    """What the infiller expects, on average, of the gaps that each phrase fills: [P, E]."""
    params = jax.device_put(params)
    tables = network.prepare(module, params)
    sums = jnp.zeros((len(phrases), module.architecture.vector_size + 1))
    for batch in itertools.islice(in_order(data), hosts.index(), _BATCHES, hosts.count()):
        tokens = batch.tokens_BxT
        sums = _add_gaps(module, params, tables, tokens, phrases.spans(tokens), sums)
    sums = jnp.asarray(sum(hosts.gather(lambda: np.asarray(sums))))
    return np.asarray(sums[:, :-1] / jnp.maximum(sums[:, -1:], 1))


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
