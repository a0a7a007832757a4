"""Greedy and beam search over scripts of edits, for many sentences at once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jax
import numpy as np

from jaxstyle.methods.seq2seq import engine, script
from jaxstyle.methods.seq2seq.base import MAX_TOKENS
from jaxstyle.methods.seq2seq.engine import Choices, Reading, Text
from jaxstyle.methods.seq2seq.network import Rewriter
from jaxstyle.methods.seq2seq.script import NONE, Actions, Source, Steps
from jaxstyle.nn.losses import Params
from jaxstyle.nn.ranking import leaders

_SPARE_STEPS = 16  # A script of more than this and twice its source's tokens is going in circles.
_DOUBT = 4.0  # A beam tries both writing and moving on, when the logit between them is within this.
_WRITERS = 64  # Whose logits are held at once.
_SPARE_WORDS = 5  # Looked at beyond the width, in case the likeliest are repeats or special.


class Found(NamedTuple):
    """A finished script, and the log-probability of each of its steps."""

    actions: list[Actions]
    log_chances: list[float]

    @property
    def log_chance(self) -> float:
        return sum(self.log_chances)


class _Beam(NamedTuple):
    """Unfinished scripts, all of T steps."""

    owner_N: np.ndarray
    gains_NxT: np.ndarray
    steps: Steps
    earlier_NxT: np.ndarray  # The places of its steps in the reading.
    actions_NxTx3: np.ndarray

    def take(self, rows: np.ndarray) -> "_Beam":
        return jax.tree.map(lambda field: field[rows], self)


def search(
    network: tuple[Rewriter, Params],
    sources: Sequence[Source],
    fixed: Sequence[Sequence[tuple[int, int]]],
    style: int,
    width: int = 1,
    eagerness: float = 0.0,
) -> list[list[Found]]:
    """Up to `width` scripts for each sentence, by falling log-probability a step.

    Args:
        fixed: For each sentence, the spans of its words that no script may alter.
        eagerness: Added to every word's logit of starting a span.
    """
    found: list[list[Found]] = [[] for _ in sources]
    for chunk in _chunks([len(each.tokens) for each in sources], width):
        own = [sources[n] for n in chunk]
        reading = Reading(*network, own, style)
        tokens_NxS, text = _tables(own, [fixed[n] for n in chunk], reading.offsets_N)
        for owner, each in _finished(reading, tokens_NxS, text, width, eagerness):
            found[chunk[owner]].append(each)
        del reading  # Its pools go before the next chunk's come.
    return [sorted(own, key=lambda f: -f.log_chance / len(f.actions))[:width] for own in found]


def _chunks(lengths: list[int], width: int) -> Iterator[list[int]]:
    """As many sentences as the pools hold, shortest first. Mixed lengths fill rows best."""
    chunk: list[int] = []
    size = 0.0
    for n, length in enumerate(lengths):
        cost = length * (1 + width) / 2
        if chunk and size + cost > engine.CHUNK:
            yield sorted(chunk, key=lengths.__getitem__)
            chunk, size = [], 0
        chunk.append(n)
        size += cost
    if chunk:
        yield sorted(chunk, key=lengths.__getitem__)


def _tables(
    sources: Sequence[Source], fixed: Sequence[Sequence[tuple[int, int]]], offsets_N: np.ndarray
) -> tuple[np.ndarray, Text]:
    shape = (len(sources), engine.widened(len(sources[-1].tokens), 16))
    tokens, bounds = np.zeros(shape, np.int32), np.zeros(shape, bool)
    reaches = np.full(shape, shape[1], np.int32)
    for n, (source, spans) in enumerate(zip(sources, fixed, strict=True)):
        tokens[n, : len(source.tokens)], bounds[n, source.bounds] = source.tokens, True
        for first, stop in spans:
            first, stop = source.bounds[first], source.bounds[stop]
            reaches[n, : first + 1] = reaches[n, : first + 1].clip(max=first)
            reaches[n, first + 1 : stop] = NONE
    places_S, lengths_Nx1 = np.arange(shape[1]), np.array([[len(s.tokens)] for s in sources])
    places = np.where(places_S < lengths_Nx1, offsets_N[:, None] + places_S, NONE)
    return tokens, Text(places.astype(np.int32), bounds, reaches)


def _finished(
    reading: Reading, tokens_NxS: np.ndarray, text: Text, width: int, eagerness: float
) -> Iterator[tuple[int, Found]]:
    lengths_N, count = (text.places != NONE).sum(1), len(tokens_NxS)
    first = Steps(*(np.full(count, each, np.int32) for each in script.FIRST))
    empty = np.zeros((count, 0, 3), np.int32)
    beam, wanted_N = (
        _Beam(np.arange(count), np.zeros((count, 0)), first, empty[..., 0], empty),
        np.full(count, width),
    )
    while len(beam.owner_N):
        states_NxD, places_N, choices = _moves(reading, beam, text, width, eagerness)
        gains_NxC, options = _options(reading, beam, tokens_NxS, states_NxD, choices)
        totals = (beam.gains_NxT.sum(1, keepdims=True) + gains_NxC).ravel()
        chosen = leaders(np.repeat(beam.owner_N, gains_NxC.shape[1]), totals, width)
        chosen = chosen[np.isfinite(totals[chosen])]
        parents, actions = (
            chosen // gains_NxC.shape[1],
            Actions(*(x.ravel()[chosen] for x in options)),
        )
        beam = beam.take(parents)
        steps = script.after(beam.steps, actions, tokens_NxS[beam.owner_N, actions.starts - 1])
        beam = _Beam(
            beam.owner_N,
            np.column_stack([beam.gains_NxT, gains_NxC.ravel()[chosen]]),
            Steps(*(each.astype(np.int32) for each in steps)),
            np.column_stack([beam.earlier_NxT, places_N[parents]]),
            np.concatenate([beam.actions_NxTx3, np.column_stack(actions)[:, None]], axis=1),
        )
        ended = (actions.written == NONE) & (actions.starts == NONE)
        for n in np.flatnonzero(ended).tolist():
            wanted_N[owner := beam.owner_N[n]] -= 1
            played = list(map(Actions._make, beam.actions_NxTx3[n].tolist()))
            yield owner, Found(played, beam.gains_NxT[n].tolist())
        short = beam.earlier_NxT.shape[1] < 2 * lengths_N[beam.owner_N] + _SPARE_STEPS
        short &= beam.steps.positions < MAX_TOKENS
        beam = beam.take(~ended & short & (wanted_N[beam.owner_N] > 0))


def _moves(
    reading: Reading, beam: _Beam, text: Text, width: int, eagerness: float
) -> tuple[np.ndarray, np.ndarray, Choices]:
    """`Reading.step`, for any number of scripts."""
    parts = []
    for rows, real in engine.batches(len(beam.owner_N)):
        some = beam.take(rows)
        size = engine.widened((text.places[some.owner_N] != NONE).sum(1).max(), 16)
        own = Text(*(table[some.owner_N, :size] for table in text))
        parts.append((reading.step(some.steps, some.earlier_NxT, own, eagerness, width), real))
    trimmed = [jax.tree.map(lambda x, n=real: np.asarray(x)[:n], part) for part, real in parts]
    return jax.tree.map(lambda *each: np.concatenate(each), *trimmed)


def _options(
    reading: Reading, beam: _Beam, tokens_NxS: np.ndarray, states_NxD: np.ndarray, choices: Choices
) -> tuple[np.ndarray, Actions]:
    """Each script's next actions and their log-probabilities: tokens to write, then moves."""
    write_N, moves_NxW, starts_NxW, stops_NxW = choices
    count, width = moves_NxW.shape
    doubt = 0 if width == 1 else _DOUBT
    words_NxC = np.full((count, width + _SPARE_WORDS), -np.inf)
    tokens_NxC = np.zeros(words_NxC.shape, np.int32)
    writers = np.flatnonzero(write_N > -doubt)
    for rows, _ in engine.batches(len(writers), _WRITERS):
        own = writers[rows]
        words_NxC[own], tokens_NxC[own] = reading.words(states_NxD[own], width + _SPARE_WORDS)
    beside_Nx2 = np.column_stack([beam.steps.tokens, tokens_NxS[beam.owner_N, beam.steps.resumed]])
    words_NxC -= script.repeats(tokens_NxC, np.hstack([beam.actions_NxTx3[..., 0], beside_Nx2]))
    words_NxC -= np.logaddexp(0, -write_N)[:, None]
    moves_NxW = moves_NxW - np.where(write_N > doubt, np.inf, np.logaddexp(0, write_N))[:, None]
    no_span, no_token = np.full_like(tokens_NxC, NONE), np.full_like(starts_NxW, NONE)
    parts = (tokens_NxC, no_token), (no_span, starts_NxW), (no_span, stops_NxW)
    return np.hstack([words_NxC, moves_NxW]), Actions(*map(np.hstack, parts))
