"""BART with the heads that choose spans, and its loss.

A span starts at the first word that says "here", and stops at the first that says "resume". So
each word makes a yes-or-no choice, which is learnt from far fewer pairs than a pointer is.
"""

from typing import Any, NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from flax.traverse_util import flatten_dict
from jax import Array

from jaxstyle.methods.seq2seq import bart
from jaxstyle.methods.seq2seq.kernels import standardised
from jaxstyle.methods.seq2seq.script import CUT, KINDS, NONE, WROTE, Actions, Steps
from jaxstyle.nn.linear import Dense
from jaxstyle.nn.losses import Params, Term
from jaxstyle.nn.softmax import pick

_KEY, _HINT = 64, 128
_LENGTHS = 6  # Spans of more tokens than this share a prior.
_SURE = 30.0
_FULL_STOP = 4  # In BART's vocabulary.
MARK_SIZES = (_KEY, _KEY, _KEY, _HINT, _HINT)


class Sources(NamedTuple):
    """Rows of several sentences each, [B, S]. Padding has the owner NONE."""

    tokens: Any
    positions: Any
    owners: Any
    styles: Any  # The target style of each token's sentence.
    bounds: Any  # True where a word or END starts.


class Batch(NamedTuple):
    """Sources with their scripts [B, T]. A span's ends are places in its row of the sources."""

    sources: Sources
    owners_BxT: Any
    steps: Steps
    actions: Actions
    writes_BxW: Any  # The steps that write a token, then NONE.


class Marks(NamedTuple):
    """What each source token offers the heads, and the decoder when a span ends at it."""

    start_keys: Array
    stop_queries: Array
    stop_keys: Array
    opening_hints: Array
    resuming_hints: Array


def first_hit(logits: Array, allowed: Array, void: Array | None = None) -> tuple[Array, Array]:
    """The log-probability that each allowed place is the first to say yes, and that none does.

    `void` is the log-probability that a place's yes comes to nothing, and counts as a no.
    """
    yes, no = nn.log_sigmoid(logits), nn.log_sigmoid(-logits)
    misses = jnp.where(allowed, no if void is None else jnp.logaddexp(no, yes + void), 0.0)
    return jnp.where(allowed, misses.cumsum(-1) - misses + yes, -jnp.inf), misses.sum(-1)


def _at(values_BxSx: Array, places_BxT: Array) -> Array:
    return values_BxSx[jnp.arange(len(places_BxT))[:, None], places_BxT]


class Rewriter(nn.Module):
    """The target style is a vector that is added to every input."""

    architecture: bart.Architecture
    size: int
    styles: int
    rank: int

    def setup(self) -> None:
        small, zeros = nn.initializers.normal(0.01), nn.initializers.zeros
        self.bart = bart.Bart(self.architecture, self.rank)
        self.targets = self.param("targets", small, (2, self.styles, self.size))
        self.kinds = self.param("kinds", small, (len(KINDS), self.size))
        self.lengths = self.param("lengths", zeros, (_LENGTHS + 1,))
        self.marker, self.chooser = Dense(4 * _KEY + 2 * _HINT), Dense(2 * _KEY + 1)
        self.hint = nn.Dense(self.size, use_bias=False, kernel_init=zeros)

    def source_inputs(self, sources: Sources) -> tuple[Array, Array]:
        """The encoder's inputs and its mask."""
        x = self.bart.embed(sources.tokens) + self.targets[0, sources.styles]
        mask = sources.owners[:, :, None] == sources.owners[:, None]
        return self.bart.encoder.start(x, sources.positions), mask

    def marks(self, memory_BxSxD: Array) -> Marks:
        edges = [_KEY, 2 * _KEY, 3 * _KEY, 4 * _KEY, 4 * _KEY + _HINT]
        start, query, stop, last, *hints = jnp.split(
            self.marker(standardised(memory_BxSxD)), edges, -1
        )
        return Marks(start, query, stop + jnp.roll(last, 1, axis=1), *hints)

    def step_inputs(self, steps: Steps, styles: Array, opening: Array, resuming: Array) -> Array:
        hint = self.hint(jnp.concatenate([opening, resuming], -1)) / _HINT**0.5
        # After BEGIN, BART's decoder can fall into a state that only writes BEGIN again.
        tokens = jnp.where(steps.tokens == bart.BEGIN, _FULL_STOP, steps.tokens)
        x = self.bart.embed(tokens) + self.targets[1, styles] + self.kinds[steps.kinds]
        return self.bart.decoder.start(x + hint, steps.positions)

    def choices(self, states: Array, kinds: Array) -> tuple[Array, Array, Array]:
        """The logit of writing, and the queries for a span's start and stop."""
        write, start, stop = jnp.split(self.chooser(standardised(states)), [1, 1 + _KEY], axis=-1)
        free = (kinds == CUT) | (kinds == WROTE)
        return jnp.where(free, write[..., 0], jnp.where(kinds > CUT, _SURE, -_SURE)), start, stop

    def starts(
        self,
        queries_BxTxK: Array,
        marks: Marks,
        allowed_BxTxS: Array,
        eagerness: Any = 0.0,
        void: Array | None = None,
    ) -> tuple[Array, Array]:
        """The log-probability of each start [B, T, S], and of finishing [B, T]."""
        logits = jnp.einsum("btk,bsk->bts", queries_BxTxK, marks.start_keys) / _KEY * 4
        return first_hit(logits - 2 + eagerness, allowed_BxTxS, void)

    def stops(
        self, queries_BxTxK: Array, marks: Marks, starts_BxT: Array, bounds_BxTxS: Array
    ) -> Array:
        """The log-probability of each stop [B, T, S], among a sentence's bounds."""
        queries = queries_BxTxK + _at(marks.stop_queries, starts_BxT)
        lengths = jnp.arange(bounds_BxTxS.shape[-1]) - starts_BxT[..., None]
        logits = jnp.einsum("btk,bsk->bts", queries, marks.stop_keys) / _KEY * 2
        logits += 10 * nn.one_hot(jnp.minimum(lengths, _LENGTHS), _LENGTHS + 1) @ self.lengths
        last = bounds_BxTxS.cumsum(-1) == bounds_BxTxS.sum(-1, keepdims=True)
        return first_hit(jnp.where(last, _SURE, logits), bounds_BxTxS & (lengths >= 0))[0]

    def states(self, batch: Batch) -> tuple[Array, Marks]:
        """The decoder's state at every step, given the steps before it."""
        sources, owners_BxT, steps = batch.sources, batch.owners_BxT, batch.steps
        memory = self.bart.encoder(*self.source_inputs(sources))
        marks = self.marks(memory)
        hints = _at(marks.opening_hints, steps.opened), _at(marks.resuming_hints, steps.resumed)
        x = self.step_inputs(steps, _at(sources.styles, steps.opened), *hints)
        earlier = jnp.tril(owners_BxT[:, :, None] == owners_BxT[:, None])
        own = owners_BxT[:, :, None] == sources.owners[:, None]
        return self.bart.decoder(x, earlier, memory, own), marks

    def log_chances(self, batch: Batch) -> tuple[Array, Array]:
        """The log-probability of each step's choice [B, T], and of each written token [B, W]."""
        states, marks = self.states(batch)
        sources, (written, starts, stops) = batch.sources, batch.actions
        write, start_queries, stop_queries = self.choices(states, batch.steps.kinds)
        bounds = sources.bounds[:, None] & (batch.owners_BxT[:, :, None] == sources.owners[:, None])
        ahead = jnp.arange(bounds.shape[-1]) > batch.steps.resumed[..., None]
        at_starts, finish = self.starts(start_queries, marks, bounds & ahead)
        span = pick(at_starts, starts) + pick(
            self.stops(stop_queries, marks, starts, bounds), stops
        )
        moved_on = nn.log_sigmoid(-write) + jnp.where(starts == NONE, finish, span)
        chosen = jnp.where(written == NONE, moved_on, nn.log_sigmoid(write))
        logits = self.bart.logits(_at(states, batch.writes_BxW))
        tokens = pick(logits, _at(written, batch.writes_BxW)) - nn.logsumexp(logits, axis=-1)
        return chosen * (batch.owners_BxT != NONE), tokens * (batch.writes_BxW != NONE)

    def __call__(self, batch: Batch) -> dict[str, Term]:
        """The two parts of a rewrite's negative log-probability."""
        chosen, tokens = self.log_chances(batch)
        count = (batch.sources.tokens == bart.BEGIN).sum()
        return {"spans": Term(-chosen.sum(), count), "words": Term(-tokens.sum(), count)}


def fits(params: Params, base: Params, styles: int) -> bool:
    """Whether parameters have the shapes for this base. Tracing to see would take a second."""
    size, adapters = base["shared"]["weight"].shape[1], flatten_dict(params.get("bart", {}))
    rank = len(next(iter(adapters.values()), ()))
    expected = {
        ("targets",): (2, styles, size),
        ("kinds",): (len(KINDS), size),
        ("lengths",): (_LENGTHS + 1,),
        ("hint", "kernel"): (2 * _HINT, size),
    }
    for name, width in {"marker": 4 * _KEY + 2 * _HINT, "chooser": 2 * _KEY + 1}.items():
        expected |= {(name, "kernel"): (size, width), (name, "bias"): (width,)}
    for (*path, _), weight in flatten_dict(base).items():
        if len(path) > 2 and weight.ndim == 2:
            outputs, inputs = weight.shape
            expected |= {
                ("bart", *path, "down"): (rank, inputs),
                ("bart", *path, "up"): (rank, outputs),
            }
    return expected == {path: each.shape for path, each in flatten_dict(params).items()}
