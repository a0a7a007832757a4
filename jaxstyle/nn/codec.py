"""A trained autoencoder at work: sentences to vectors, and vectors to sentences."""

import dataclasses
import functools
from collections.abc import Callable, Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxstyle import style
from jaxstyle.nn import decoding, screening
from jaxstyle.nn.batches import Batch, Encoded, assemble, by_sentence, in_order
from jaxstyle.nn.linear import product, transposed
from jaxstyle.nn.losses import Params
from jaxstyle.nn.recurrent import look_up
from jaxstyle.nn.softmax import pick
from jaxstyle.runtime import devices
from jaxstyle.text.sentences import MAX_TOKENS
from jaxstyle.text.vocabulary import END, PAD

SHORTLIST = 1024
EXTRA_TOKENS = 6  # How much longer than its source an output may grow.
_SCREENED = 1024  # The sentences that are screened together,
_OWN_WORDS = 4  # and the rarest words of each that are always scored.


@dataclasses.dataclass(frozen=True, eq=False)
class Codec:
    """An encoder and decoder with their weights.

    The module has `tables`, `encode`, `start` and `step`, and its parameters a "readout". All
    batches have one shape, however few the sentences: products of other shapes round differently,
    and a sentence's result would depend on its company.
    """

    module: Any
    params: Params

    @devices.per_device
    def _on_device(self) -> tuple[Params, Any]:
        variables = jax.device_put({"params": self.params})
        return variables, _tables(self.module, variables)

    @devices.per_device
    def _tiers(self) -> Callable[[int], screening.Tiers]:
        readout = self._on_device[0]["params"]["readout"]
        return functools.cache(functools.partial(screening.tiers, readout))

    def encode_batches(
        self, data: Encoded, rows: int | None = None
    ) -> Iterator[tuple[Batch, Array]]:
        """Each batch with its vectors [B, K, D], for corpora too large to hold as vectors."""
        rows = rows or _rows() // 2
        for batch in in_order(data, rows=rows):
            if missing := rows - len(batch.index_BxK):
                index_BxK = np.pad(batch.index_BxK, ((0, missing), (0, 0)), constant_values=-1)
                batch = assemble(data, index_BxK)
            yield batch, _encode(self.module, *self._on_device, batch)

    def encode(self, data: Encoded) -> np.ndarray:
        """The semantic vector of each sentence, [N, D]."""
        return by_sentence(self.encode_batches(data), len(data))

    def classify(self, z: np.ndarray | Array) -> list[np.ndarray]:
        """The log-probabilities of each attribute's styles."""
        return jax.device_get(_classify(self.module, self._on_device[0], z))

    def decode(
        self,
        z_NxD: np.ndarray,
        sources: Encoded,
        beam: int = 1,
        shortlist: int | None = SHORTLIST,
        move: tuple[style.Map, float] | None = None,
    ) -> np.ndarray:
        """Token ids [N, beam, T], best first, after a `move` along a map at some strength.

        A beam chooses among its source's words and the `shortlist` most frequent. Greedy decoding
        starts with those and goes on to any others that may beat them, or on an accelerator scores
        them all, as a `shortlist` of None does.
        """
        size = self.module.vocabulary_size
        shortlist = min(shortlist or size, size)
        if beam == 1 and jax.default_backend() != "cpu":
            shortlist = size
        if beam == 1 and shortlist < size:
            rows, decode = (
                _SCREENED,
                functools.partial(_screen, self.module, self._tiers(shortlist)),
            )
        else:
            rows, decode = (
                max(8, _rows() // beam),
                functools.partial(_decode, self.module, beam, shortlist),
            )
        order = np.argsort(sources.lengths, kind="stable")  # So that batches stop early.
        move = jax.device_put(move)
        parts: list[Array] = []
        for which in np.resize(order, (-(-len(order) // rows), rows)):
            limits = np.minimum(sources.lengths[which] - 1 + EXTRA_TOKENS, MAX_TOKENS)
            limits[len(order) - rows * len(parts) :] = 0
            own = _rare_words(sources.padded(which), shortlist)
            parts.append(decode(*self._on_device, z_NxD[which], limits, own, move))
        return np.concatenate(parts)[np.argsort(order)]

    def best(
        self,
        z_NxD: np.ndarray,
        sources: Encoded,
        beam: int,
        count: int,
        move: tuple[style.Map, float] | None = None,
    ) -> list[list[list[int]]]:
        """For each vector, the ids of its `count` best sentences, less any that is empty."""
        width = min(max(beam, count), self.module.vocabulary_size - 1)
        found = self.decode(z_NxD, sources, width, move=move)[:, :count].tolist()
        return [[ids[: ids.index(END)] for ids in best if ids[0] != END] for best in found]


def _rows() -> int:
    """The hypotheses decoded together. On a CPU more are no faster, and would slow a lone one."""
    return 64 if jax.default_backend() == "cpu" else 256


def _rare_words(tokens_BxT: np.ndarray, shortlist: int) -> np.ndarray:
    """Each sentence's distinct words beyond the shortlist, rarest first, and then padding."""
    words = -np.sort(-tokens_BxT, axis=1)
    words[(words < shortlist) | (np.diff(words, prepend=-1) == 0)] = PAD
    return -np.sort(-words, axis=1)


@functools.partial(jax.jit, static_argnums=0)
def _tables(module: Any, variables: Params) -> Any:
    return module.apply(variables, method="tables")


@functools.partial(jax.jit, static_argnums=0)
def _encode(module: Any, variables: Params, tables: Any, batch: Batch) -> Any:
    return module.apply(variables, batch, tables[0], method="encode")


@functools.partial(jax.jit, static_argnums=0)
def _classify(module: Any, variables: Params, z: Array) -> Any:
    return jax.tree.map(jax.nn.log_softmax, module.apply(variables, z, method="classify"))


def _start(net: Any, z_BxD: Array, move: tuple[style.Map, float] | None) -> Array:
    return net.start(z_BxD if move is None else jnp.asarray(style.apply(move[0], z_BxD, move[1])))


@functools.partial(jax.jit, static_argnums=0)
def _screen(
    module: Any,
    tiers: screening.Tiers,
    variables: Params,
    tables: Any,
    z_BxD: Array,
    limits_B: Array,
    own_BxR: Array,
    move: tuple[style.Map, float] | None,
) -> Array:
    def step(state_BxD: Array, tokens_B: Array) -> tuple[Array, Array]:
        return module.bind(variables).step(state_BxD, look_up(tables[1], tokens_B))

    readout, own_BxR = variables["params"]["readout"], own_BxR[:, :_OWN_WORDS]
    advance = functools.partial(screening.advance, step, readout, tiers, own_BxR)
    return decoding.follow(advance, _start(module.bind(variables), z_BxD, move), limits_B)[:, None]


@functools.partial(jax.jit, static_argnums=(0, 1, 2))
def _decode(
    module: Any,
    beam: int,
    shortlist: int,
    variables: Params,
    tables: Any,
    z_BxD: Array,
    limits_B: Array,
    own_BxR: Array,
    move: tuple[style.Map, float] | None,
) -> Array:
    z_BxD = _start(module.bind(variables), z_BxD, move)
    rows, bias = (variables["params"]["readout"][name] for name in ("rows", "bias"))
    common_HxC, common_bias = transposed(rows[:shortlist]), bias[:shortlist].at[PAD].set(-jnp.inf)
    own_BxRxH, own_bias = rows[own_BxR], jnp.where(own_BxR == PAD, -jnp.inf, bias[own_BxR])

    def step(state_BxWxD: Array, tokens_BxW: Array) -> tuple[Array, Array]:
        gates = look_up(tables[1], tokens_BxW.ravel())
        flat = state_BxWxD.reshape(tokens_BxW.size, -1)
        state, output = module.bind(variables).step(flat, gates)
        common = (product(output, common_HxC) + common_bias).reshape(*tokens_BxW.shape, -1)
        own = jnp.einsum("bwh,brh->bwr", output.reshape(*tokens_BxW.shape, -1), own_BxRxH)
        logits = jnp.concatenate([common, own + own_bias[:, None]], axis=-1)
        return state.reshape(state_BxWxD.shape), logits

    def token(choices_BxW: Array) -> Array:
        own = pick(own_BxR[:, None], jnp.maximum(choices_BxW - shortlist, 0))
        return jnp.where(choices_BxW < shortlist, choices_BxW, own)

    decoder = decoding.Decoder(step, token)
    if beam == 1:
        return decoding.greedy(decoder, z_BxD, limits_B)[:, None]
    return decoding.beam(decoder, z_BxD, limits_B, beam)[0]
