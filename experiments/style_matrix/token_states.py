"""The untouched BART as an autoencoder: from text to a state for each token, and greedily back.

Layers share their compiled code, and sentences of like length share a batch.
"""

import functools
from collections.abc import Iterator, Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxstyle.methods.seq2seq import bart, kernels
from jaxstyle.methods.seq2seq.base import MAX_TOKENS, Base
from jaxstyle.nn.losses import Params
from jaxstyle.runtime.errors import UserError

SPARE = 4  # A rewrite is cut off when it has this many tokens more than its source.
_ROWS, _WIDTH_STEP = 64, 4
_NEVER = [bart.BEGIN, bart.PAD, bart.UNKNOWN]

Pair = tuple[Array, Array]  # Keys and values, [B, places, heads, size].


class Autoencoder:
    """A sentence's states are [S, D], of which the first and last are BEGIN's and END's."""

    def __init__(self, base: Base):
        self.base, self._net = base, bart.Bart(base.architecture)
        self._heads = base.architecture.heads
        self._weights = jax.device_put(base.weights, may_alias=True)

    def encode(self, texts: Sequence[str]) -> list[np.ndarray]:
        tokens = [np.array(self.base.speller.source(text).tokens, np.int32) for text in texts]
        if any(len(each) > MAX_TOKENS - SPARE for each in tokens):
            raise UserError(f"A sentence has over {MAX_TOKENS - SPARE} of BART's tokens.")
        states: dict[int, np.ndarray] = {}
        for rows, tokens_BxS, real_BxS in _batches(tokens):
            places_S = np.arange(tokens_BxS.shape[1])
            x = _start(self._net, "encoder", self._weights, tokens_BxS, places_S)
            for weights in self._layers("encoder"):
                x = _encoder_layer(self._heads, weights, x, real_BxS)
            states |= {
                n: x_SxD[: len(tokens[n])] for n, x_SxD in zip(rows, np.asarray(x), strict=True)
            }
        return [states[n] for n in range(len(texts))]

    def decode(self, states: Sequence[np.ndarray]) -> list[list[int]]:
        """Each sentence's likeliest token at every step, between BEGIN and END."""
        written: dict[int, list[int]] = {}
        for rows, memory_BxSxD, real_BxS in _batches(states):
            tokens_BxT = self._greedy(memory_BxSxD.astype(np.float32), real_BxS)
            written |= {
                n: own[own != bart.END].tolist() for n, own in zip(rows, tokens_BxT, strict=True)
            }
        return [written[n] for n in range(len(states))]

    def _layers(self, side: str) -> list[Params]:
        depth = getattr(self.base.architecture, f"{side}_layers")
        return [self._weights[side][f"layers_{n}"] for n in range(depth)]

    def _greedy(self, memory_BxSxD: np.ndarray, real_BxS: np.ndarray) -> np.ndarray:
        """[B, T], where END fills a row once it is finished."""
        layers, (count, width) = self._layers("decoder"), real_BxS.shape
        sources = [_remember(self._heads, weights, memory_BxSxD) for weights in layers]
        shape = (count, width + SPARE, *sources[0][0].shape[2:])
        caches = [(jnp.zeros(shape), jnp.zeros(shape)) for _ in layers]

        def read(tokens_B: np.ndarray, place: int) -> Array:
            x = _start(self._net, "decoder", self._weights, tokens_B[:, None], place)
            for n, weights in enumerate(layers):
                x, caches[n] = _decoder_layer(
                    self._heads, weights, x, place, caches[n], sources[n], real_BxS
                )
            return x

        read(np.full(count, bart.END, np.int32), 0)
        columns, most_B = [np.full(count, bart.BEGIN, np.int32)], real_BxS.sum(1) - 2 + SPARE
        while (going_B := (columns[-1] != bart.END) & (len(columns) <= most_B)).any():
            logits_BxV = np.array(
                _logits(self._net, self._weights, read(columns[-1], len(columns)))
            )
            logits_BxV[:, _NEVER] = -np.inf
            columns.append(np.where(going_B, logits_BxV.argmax(1), bart.END).astype(np.int32))
        return np.column_stack(columns[1:])


def _batches(items: Sequence[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The items' numbers, the items padded to a compiled shape, and where they are not padding.

    The longest come first, so that it is a batch of short ones that repeats rows to fill up.
    """
    order = np.argsort([-len(each) for each in items], kind="stable")
    for start in range(0, len(items), _ROWS):
        rows = np.resize(order[start : start + _ROWS], _ROWS)
        lengths_B = np.array([len(items[n]) for n in rows.tolist()])
        width = lengths_B.max() + -lengths_B.max() % _WIDTH_STEP
        real_BxS, flat = np.arange(width) < lengths_B[:, None], [items[n] for n in rows.tolist()]
        padded = np.zeros((_ROWS, width, *flat[0].shape[1:]), flat[0].dtype)
        padded[real_BxS] = np.concatenate(flat)
        yield rows, padded, real_BxS


@functools.partial(jax.jit, static_argnums=(0, 1))
def _start(net: bart.Bart, side: str, weights: Params, tokens_BxT: Array, places: Array) -> Array:
    bound = net.bind({"base": weights})
    return getattr(bound, side).start(bound.embed(tokens_BxT), places)


@functools.partial(jax.jit, static_argnums=0)
def _encoder_layer(heads: int, weights: Params, x_BxSxD: Array, real_BxS: Array) -> Array:
    layer = bart.Layer(heads).bind({"base": weights})
    return layer(x_BxSxD, bart.looking(layer.self_attn, x_BxSxD, real_BxS[:, None]))


@functools.partial(jax.jit, static_argnums=0)
def _remember(heads: int, weights: Params, memory_BxSxD: Array) -> Pair:
    return bart.Layer(heads).bind({"base": weights}).encoder_attn.keys_and_values(memory_BxSxD)


@functools.partial(jax.jit, static_argnums=0, donate_argnums=4)
def _decoder_layer(
    heads: int,
    weights: Params,
    x_Bx1xD: Array,
    place: Array,
    cache: Pair,
    source: Pair,
    real_BxS: Array,
) -> tuple[Array, Pair]:
    layer = bart.Layer(heads).bind({"base": weights})
    put = functools.partial(jax.lax.dynamic_update_slice_in_dim, start_index=place, axis=1)
    cache = jax.tree.map(put, cache, layer.self_attn.keys_and_values(x_Bx1xD))
    earlier_1x1xT = (jnp.arange(cache[0].shape[1]) <= place)[None, None]
    x_Bx1xD = layer(
        x_Bx1xD,
        lambda queries: kernels.attend(queries, cache[0], cache[1], earlier_1x1xT),
        lambda queries: kernels.attend(queries, *source, real_BxS[:, None]),
    )
    return x_Bx1xD, cache


@functools.partial(jax.jit, static_argnums=0)
def _logits(net: bart.Bart, weights: Params, x_Bx1xD: Array) -> Array:
    return net.bind({"base": weights}).logits(x_Bx1xD[:, 0])
