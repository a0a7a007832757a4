"""The rewriter's compiled work at inference, a layer and a step at a time.

Keys and values lie in pools, and a hypothesis is only a list of places in them. So a finished
sentence leaves the batch, and a beam is reordered, with no copying. Layers share their compiled
code, which keeps a new process quick and each call's working memory small.
"""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxstyle.methods.seq2seq import bart, kernels, rows
from jaxstyle.methods.seq2seq.base import MAX_TOKENS
from jaxstyle.methods.seq2seq.network import MARK_SIZES, Marks, Rewriter, Sources
from jaxstyle.methods.seq2seq.script import NONE, Source, Steps
from jaxstyle.nn.linear import compute_dtype, rounded
from jaxstyle.nn.losses import Params
from jaxstyle.nn.softmax import top_k

POOL, CHUNK = 8192, 7600  # The places in a pool, and the tokens that fit when rows are packed.
_SMALL_POOL = 512
_ROW, _ENCODED_TOKENS = 64, 1024
_BATCHES = (256, 64, 8)  # The numbers of hypotheses that are compiled for.

Pool = tuple[Array, Array]  # The bits of keys and values, [places, heads, size].


class Choices(NamedTuple):
    """For each hypothesis, the logit of writing, and the best W other moves: a span, or NONE."""

    write_N: Any
    scores_NxW: Any
    starts_NxW: Any
    stops_NxW: Any


class Text(NamedTuple):
    """Each hypothesis's sentence, [N, S].

    Attributes:
        places: Its tokens' places in the pools, then NONE.
        bounds: True where a word starts.
        reaches: The furthest that a span from here may stop; NONE where none may start.
    """

    places: Any
    bounds: Any
    reaches: Any


def batches(count: int, most: int = _BATCHES[0]) -> Iterator[tuple[np.ndarray, int]]:
    """Consecutive rows, padded to a compiled size, and how many of them are real."""
    start = 0
    while left := count - start:
        size = next((n for n in _BATCHES if 0.6 * n < left and n <= most), _BATCHES[-1])
        yield np.minimum(np.arange(start, start + size), count - 1), min(size, left)
        start += min(size, left)


def widened(size: int, least: int, factor: int = 2) -> int:
    while least < size:
        least *= factor
    return least


class Reading:
    """Sentences that have been encoded, and the decoder's steps on them so far."""

    def __init__(self, module: Rewriter, variables: Params, sources: Sequence[Source], style: int):
        self._module, self._variables, self._style = module, variables, style
        self._heads = module.architecture.heads
        self._layers = [
            variables["base"]["bart"]["decoder"][f"layers_{n}"]
            for n in range(module.architecture.decoder_layers)
        ]
        self.offsets_N = np.zeros(len(sources), np.int32)
        blocks = list(self._blocks(sources))
        size = sum(block.tokens.size for block in blocks)
        size = _SMALL_POOL if size <= _SMALL_POOL else widened(size, POOL)
        self._memory, self._log = self._pools(size), self._pools(size)
        self._marks = Marks(*jax.device_put([np.zeros((size, n), np.float32) for n in MARK_SIZES]))
        self._logged = offset = 0
        for block in blocks:
            self._encode(block, offset)
            offset += block.tokens.size

    def _pools(self, size: int) -> list[Pool]:
        shape = (size, self._heads, self._module.size // self._heads)
        return _zeros(shape, len(self._layers), compute_dtype())

    def _blocks(self, sources: Sequence[Source]) -> Iterator[Sources]:
        """Packed rows, of which the few long sentences have wider ones."""
        offset, lengths = 0, np.array([len(each.tokens) for each in sources])
        for width, own in ((_ROW, lengths <= _ROW), (MAX_TOKENS, lengths > _ROW)):
            order = np.flatnonzero(own)[::-1]
            packed = [order[row] for row in rows.pack(lengths[order, None].tolist(), [width], POOL)]
            while packed:
                full = _ENCODED_TOKENS // width
                count = full if len(packed) > full / 2 else 1
                block, packed = packed[:count], packed[count:]
                for n, row in enumerate(block):
                    self.offsets_N[row] = offset + n * width + lengths[row].cumsum() - lengths[row]
                own_rows = [[sources[i] for i in row] for row in block]
                own_rows += [[]] * (count - len(block))
                styles = [[self._style] * len(row) for row in own_rows]
                yield rows.sources(own_rows, styles, width)
                offset += count * width

    def _encode(self, block: Sources, offset: int) -> None:
        x, mask = _apply(self._module, "source_inputs", self._variables, block)
        for n in range(self._module.architecture.encoder_layers):
            weights = self._variables["base"]["bart"]["encoder"][f"layers_{n}"]
            x = _encoder_layer(self._heads, weights, x, mask)
        self._marks = _mark(self._module, self._variables["params"], x, self._marks, offset)
        self._memory = [
            _remember(self._heads, weights["encoder_attn"], x, pool, offset)
            for weights, pool in zip(self._layers, self._memory, strict=True)
        ]

    def step(
        self, steps: Steps, earlier_NxT: np.ndarray, text: Text, eagerness: float, width: int
    ) -> tuple[Array, np.ndarray, Choices]:
        """One step of a batch: its states, their places for later steps, and its choices."""
        count, start = len(earlier_NxT), self._logged
        self._logged += count
        if extra := widened(self._logged, size := len(self._log[0][0]), 4) - size:
            self._log = jax.tree.map(lambda x: jnp.pad(x, ((0, extra), (0, 0), (0, 0))), self._log)
        own_NxT = np.full((count, widened(earlier_NxT.shape[1] + 1, 4, 4)), NONE, np.int32)
        own_NxT[:, 0] = np.arange(start, self._logged)
        own_NxT[:, 1 : earlier_NxT.shape[1] + 1] = earlier_NxT
        offsets_N = text.places[:, 0]
        x = _inputs(self._module, self._variables, self._marks, steps, self._style, offsets_N)
        for n, (weights, memory) in enumerate(zip(self._layers, self._memory, strict=True)):
            x, self._log[n] = _decoder_layer(
                self._heads, weights, x, self._log[n], own_NxT, memory, text.places
            )
        params = self._variables["params"]
        choices = _choose(self._module, width, params, x, self._marks, steps, text, eagerness)
        return x, own_NxT[:, 0], choices

    def words(self, states_NxD: np.ndarray, count: int) -> tuple[Array, Array]:
        """The log-probabilities of the likeliest tokens, and those."""
        return _words(self._module, count, self._variables, states_NxD)


def for_inference(module: Rewriter, base: Params, params: Params) -> tuple[Rewriter, Params]:
    """The module and its variables, with the adapters merged into the weights."""
    heads = {name: each for name, each in params.items() if name != "bart"}
    weights = bart.merged(jax.device_put(base, may_alias=True), params["bart"])
    variables = {"base": {"bart": weights}, "params": jax.device_put(heads)}
    return dataclasses.replace(module, rank=0), variables


@functools.partial(jax.jit, static_argnums=(0, 1, 2))
def _zeros(shape: tuple[int, ...], layers: int, dtype: Any) -> list[Pool]:
    return [(kernels.as_bits(jnp.zeros(shape, dtype)),) * 2 for _ in range(layers)]


def _add(pool: Pool, new: Pool, offset: Array) -> Pool:
    return jax.tree.map(lambda old, x: _put(old, kernels.as_bits(rounded(x)), offset), pool, new)


def _put(pool: Array, values: Array, offset: Array) -> Array:
    flat = values.reshape(-1, *pool.shape[1:])
    return jax.lax.dynamic_update_slice_in_dim(pool, flat, offset, 0)


def _look_up(pool: Pool, places_NxS: Array, queries_NxHxD: Array) -> Array:
    """A few hypotheses at a time, so that what is gathered for them stays in the cache."""

    def one(row: tuple[Array, Array]) -> Array:
        places_S, queries_HxD = row
        keys, values = (kernels.from_bits(each[places_S]) for each in pool)
        logits_SxH = (keys * queries_HxD).sum(-1) * keys.shape[-1] ** -0.5
        weights_SxH = nn.softmax(jnp.where(places_S[:, None] != NONE, logits_SxH, -1e9), axis=0)
        return (weights_SxH[..., None] * values).sum(0)

    few = 4 if jax.default_backend() == "cpu" else len(places_NxS)
    return jax.lax.map(one, (places_NxS, queries_NxHxD), batch_size=few)


@functools.partial(jax.jit, static_argnums=(0, 1))
def _apply(module: Rewriter, method: str, variables: Params, *arguments: Any) -> Any:
    return module.apply(variables, *arguments, method=method)


@functools.partial(jax.jit, static_argnums=0)
def _encoder_layer(heads: int, weights: Params, x_BxSxD: Array, mask_BxSxS: Array) -> Array:
    layer = bart.Layer(heads).bind({"base": weights})
    return layer(x_BxSxD, bart.looking(layer.self_attn, x_BxSxD, mask_BxSxS))


@functools.partial(jax.jit, static_argnums=0, donate_argnums=3)
def _mark(module: Rewriter, params: Params, memory: Array, marks: Marks, offset: Array) -> Marks:
    new = module.bind({"params": params}).marks(memory)
    return jax.tree.map(functools.partial(_put, offset=offset), marks, new)


@functools.partial(jax.jit, static_argnums=0, donate_argnums=3)
def _remember(heads: int, weights: Params, memory: Array, pool: Pool, offset: Array) -> Pool:
    new = bart.Attention(heads, 0).bind({"base": weights}).keys_and_values(memory)
    return _add(pool, new, offset)


@functools.partial(jax.jit, static_argnums=0)
def _inputs(
    module: Rewriter, variables: Params, marks: Marks, steps: Steps, style: Array, offsets_N: Array
) -> Array:
    opening = marks.opening_hints[offsets_N + steps.opened]
    resuming = marks.resuming_hints[offsets_N + steps.resumed]
    return module.bind(variables).step_inputs(steps, style, opening, resuming)


@functools.partial(jax.jit, static_argnums=0, donate_argnums=3)
def _decoder_layer(
    heads: int,
    weights: Params,
    x_NxD: Array,
    log: Pool,
    own_NxT: Array,
    memory: Pool,
    places_NxS: Array,
) -> tuple[Array, Pool]:
    layer = bart.Layer(heads).bind({"base": weights})
    new = layer.self_attn.keys_and_values(x_NxD)
    log = _add(log, new, own_NxT[0, 0])
    own, source = (
        functools.partial(_look_up, *at) for at in ((log, own_NxT), (memory, places_NxS))
    )
    return layer(x_NxD, own, source), log


@functools.partial(jax.jit, static_argnums=(0, 1))
def _choose(
    module: Rewriter,
    width: int,
    params: Params,
    x_NxD: Array,
    marks: Marks,
    steps: Steps,
    text: Text,
    eagerness: Array,
) -> Choices:
    """Greedy decoding takes the likeliest start, and then its likeliest stop."""
    net, (count, size) = module.bind({"params": params}), text.places.shape
    marks, places_S = jax.tree.map(lambda pool: pool[text.places], marks), jnp.arange(size)
    write_N, start_query, stop_query = net.choices(x_NxD, steps.kinds)
    every = jnp.broadcast_to(places_S, (count, size))
    stops = net.stops(stop_query[:, None], marks, every, text.bounds[:, None])
    legal = places_S <= text.reaches[..., None]
    ahead = text.bounds & (places_S > steps.resumed[:, None])
    void = nn.logsumexp(jnp.where(legal, -jnp.inf, stops), -1)[:, None]
    starts, finish = net.starts(start_query[:, None], marks, ahead[:, None], eagerness, void)
    spans = jnp.where(legal, starts[:, 0, :, None] + stops, -jnp.inf)
    if width == 1:
        best = jnp.concatenate([nn.logsumexp(spans, -1), finish], 1).argmax(1, keepdims=True)
        spans = jnp.where((best == places_S)[..., None], spans, -jnp.inf)
        finish = jnp.where(best == size, finish, -jnp.inf)
    scores, moves = top_k(jnp.concatenate([spans.reshape(count, -1), finish], axis=1), width)
    start, stop = (jnp.where(moves == size**2, NONE, each) for each in jnp.divmod(moves, size))
    return Choices(write_N, scores, start, stop)


@functools.partial(jax.jit, static_argnums=(0, 1))
def _words(module: Rewriter, count: int, variables: Params, x_NxD: Array) -> tuple[Array, Array]:
    logits = module.bind(variables).bart.logits(x_NxD)
    scores, tokens = top_k(logits, count, block=_block(logits.shape[-1]))
    scores -= nn.logsumexp(logits, -1, keepdims=True)
    return jnp.where(tokens > bart.UNKNOWN, scores, -jnp.inf), tokens


def _block(size: int) -> int:
    """One that divides the vocabulary, if any does, as padding would copy every logit."""
    return next((n for n in range(64, 15, -1) if size % n == 0), 64)
