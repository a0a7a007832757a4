"""Proposing edits: the places in a sentence that are worth one, and the phrases to put there."""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxstyle.methods.edit.direction import Aim, Direction
from jaxstyle.methods.edit.infiller import GAP_CHANCES
from jaxstyle.methods.edit.phrases import LONGEST, NONE
from jaxstyle.methods.edit.reader import Held, Reader, in_blocks, joined
from jaxstyle.methods.edit.weights import Weights
from jaxstyle.nn.linear import product
from jaxstyle.nn.softmax import top_k

_SPANS, _INSERTIONS = 5, 2  # The places in a sentence at which edits are tried,
_FILLERS = 4  # and the phrases tried at each.


class Proposals(NamedTuple):
    """Edits to each sentence: take `length` tokens out at `place`, and put `phrase` in."""

    place: Any
    length: Any
    phrase: Any
    channel: Any  # The part of the edit's score that judging the result cannot see.
    promise: Any  # An estimate of what the edit adds to the sentence's score.


class _Gaps(NamedTuple):
    """Spans that an edit could take out."""

    old: np.ndarray  # The phrase that is there.
    queries: np.ndarray  # What the infiller expects there in the source style, and in the target.
    channel: np.ndarray  # As in `Proposals`, for taking the phrase out.
    promise: np.ndarray


def propose(aim: Aim, held: Held, spans_NxTxL: np.ndarray, labels_Nx2xA: np.ndarray) -> Proposals:
    """Edits to each sentence, labelled with its source and its target styles."""
    count, open_NxG = len(spans_NxTxL), (spans_NxTxL != NONE).reshape(len(spans_NxTxL), -1)
    promise_NxG = np.full(open_NxG.shape, -np.inf, np.float32)
    if open_NxG.any():
        gaps = _gaps(aim, held, spans_NxTxL, labels_Nx2xA)
        promise_NxG[open_NxG] = gaps.promise
    chosen_NxC = _most_promising(promise_NxG)
    worthy_NxC = np.take_along_axis(promise_NxG, chosen_NxC, 1) > -np.inf
    phrase = np.full((*chosen_NxC.shape, _FILLERS), NONE)
    channel, promise = np.full((2, *phrase.shape), -np.inf, np.float32)
    if worthy_NxC.any():
        numbers_NxG = open_NxG.cumsum().reshape(count, -1) - 1
        which = np.take_along_axis(numbers_NxG, chosen_NxC, 1)[worthy_NxC]
        edits = _fill(aim, held.reader, _Gaps(*(field[which] for field in gaps)))
        phrase[worthy_NxC], channel[worthy_NxC], promise[worthy_NxC] = edits
    place, length = np.divmod(chosen_NxC.repeat(_FILLERS, axis=1), LONGEST + 1)
    return Proposals(place, length, *(x.reshape(count, -1) for x in (phrase, channel, promise)))


def _gaps(aim: Aim, held: Held, spans_NxTxL: np.ndarray, labels_Nx2xA: np.ndarray) -> _Gaps:
    """A span is worth editing if it is much likelier in the source style than in the target."""
    direction, w = aim.direction, aim.weights
    rows, places, lengths = np.nonzero(spans_NxTxL != NONE)
    old, starts = spans_NxTxL[rows, places, lengths], held.data.offsets[rows] + places
    queries, chances = held.gaps(starts, starts + lengths, old, labels_Nx2xA)
    before, after = chances.T - np.log(GAP_CHANCES)[lengths]
    after += direction.tilt_P[old]
    salience = before - after
    channel = w.salience * salience + w.round_trip * before - direction.removal_cost_P[old]
    promise = channel - w.fluency * after + direction.staleness_P[old]
    return _Gaps(old, queries, channel, np.where(salience < w.threshold, -np.inf, promise))


def _most_promising(promise_NxG: np.ndarray) -> np.ndarray:
    """Empty gaps are ranked apart, so that some insertions are always tried."""
    empty_G = np.arange(promise_NxG.shape[1]) % (LONGEST + 1) == 0
    spans = np.argsort(np.where(empty_G, np.inf, -promise_NxG), stable=True)[:, :_SPANS]
    insertions = np.argsort(-promise_NxG[:, empty_G], stable=True)[:, :_INSERTIONS]
    return np.concatenate([spans, insertions * (LONGEST + 1)], axis=1)


def _fill(aim: Aim, reader: Reader, gaps: _Gaps) -> tuple[np.ndarray, ...]:
    """Each gap's best phrases, with the channel and the promise of each edit: [G, K].

    Half of the work depends on the old phrase alone, and is done once for each distinct one.
    """
    size, lengths_P = reader.sizes.gaps, aim.direction.lengths_P
    olds, numbers = np.unique(gaps.old, return_inverse=True)
    parts, order = [], []
    for start in range(0, len(olds), size):
        swaps_OxF = _swaps(*aim.on_device, np.resize(olds[start : start + size], size))
        order.append(rows := np.flatnonzero((start <= numbers) & (numbers < start + size)))
        best = functools.partial(_best, *aim.on_device, swaps_OxF)
        parts.append(in_blocks(best, size, numbers[rows] - start, gaps.queries[rows]))
    back = np.argsort(np.concatenate(order))
    new, scores, fit = (field[back] for field in joined(parts))
    scores -= aim.weights.resize * abs(lengths_P[new] - lengths_P[gaps.old, None])
    channel = scores - aim.weights.fluency * fit  # Judging will see the fluency for itself.
    return new, gaps.channel[:, None] + channel, gaps.promise[:, None] + scores


@jax.jit
def _swaps(direction: Direction, w: Weights, old_O: Array) -> Array:
    """What each filler adds to the promise of taking out each phrase, in any gap: [O, F]."""
    fillers_F, old_Ox1 = direction.fillers_F, old_O[:, None]
    scores = product(w.likeness * direction.likeness_PxE[old_O], direction.likeness_ExF)
    scores += (w.fit + w.fluency) * direction.bias_F - direction.insertion_cost_F
    scores += w.gain * direction.tilt_P[fillers_F]
    scores += sum(w.spelling * (ids[old_Ox1] == ids[fillers_F]) for ids in direction.stems_Px3.T)
    first, last = (ids[old_Ox1] == ids[fillers_F] for ids in direction.ends_Px2.T)
    idle = direction.lean_P[fillers_F] < direction.lean_P[old_Ox1] + w.shift
    return jnp.where(first | last | idle, -jnp.inf, scores)


@jax.jit
def _best(
    direction: Direction, w: Weights, swaps_OxF: Array, old_G: Array, queries_Gx2xE: Array
) -> tuple[Array, Array, Array]:
    """Each gap's best fillers, what they add to its promise, and their log-probabilities."""
    source, target = jnp.unstack(queries_Gx2xE, axis=1)
    query = (w.fit + w.fluency) * target + w.gain * (target - source)
    scores, best = top_k(product(query, direction.rows_ExF) + swaps_OxF[old_G], _FILLERS)
    fit = (direction.rows_FxE[best] * target[:, None]).sum(-1) + direction.bias_F[best]
    return direction.fillers_F[best], scores, fit
