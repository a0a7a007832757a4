"""Proposing edits: the places in a sentence that are worth one, and the phrases to put there."""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.methods.edit.direction import Direction
from jaxstyle.methods.edit.infiller import GAP_CHANCES, Infiller
from jaxstyle.methods.edit.network import gap_contexts
from jaxstyle.methods.edit.phrases import LONGEST, NONE
from jaxstyle.methods.edit.weights import Weights
from jaxstyle.nn.linear import product
from jaxstyle.nn.losses import Params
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
    """Spans that an edit could take out, along the leading axes."""

    old: Array  # The phrase that is there.
    source: Array  # What the infiller expects there in the source style,
    target: Array  # and in the target.
    channel: Array  # As in `Proposals`, for taking the phrase out.
    promise: Array


@functools.partial(jax.jit, static_argnums=0)
def propose(
    module: Infiller,
    params: Params,
    tables: Any,
    direction: Direction,
    w: Weights,
    tokens_BxT: Array,
    spans_BxTxL: Array,
    labels_Bx2xA: Array,
) -> Proposals:
    """Edits to one sentence a row, labelled with its source and its target styles."""
    net, rows = module.bind({"params": params}), len(tokens_BxT)
    contexts = gap_contexts(net, tables, tokens_BxT)
    gaps = _gaps(net, direction, w, contexts, spans_BxTxL.reshape(rows, -1), labels_Bx2xA)
    chosen_BxC = _most_promising(gaps.promise)
    which = jnp.arange(rows).repeat(chosen_BxC.shape[1]), chosen_BxC.ravel()
    edits = _fill(net, direction, w, _Gaps(*(field[which] for field in gaps)))
    place, length = jnp.divmod(jnp.repeat(chosen_BxC, _FILLERS, axis=1), LONGEST + 1)
    return Proposals(place, length, *(field.reshape(rows, -1) for field in edits))


def _gaps(
    net: Infiller,
    direction: Direction,
    w: Weights,
    contexts_BxGxH: Array,
    old_BxG: Array,
    labels_Bx2xA: Array,
) -> _Gaps:
    """A span is worth editing if it is much likelier in the source style than in the target."""
    styles = net.style(labels_Bx2xA)
    source, target = (net.gap_query(contexts_BxGxH, styles[:, n, None, 0]) for n in range(2))
    length_prior_G = jnp.resize(jnp.log(jnp.array(GAP_CHANCES)), old_BxG.shape[1:])
    before, after = (net.log_chance(query, old_BxG) - length_prior_G for query in (source, target))
    after += direction.tilt_P[old_BxG]
    salience = before - after
    channel = w.salience * salience + w.round_trip * before - direction.removal_cost_P[old_BxG]
    promise = channel - w.fluency * after + direction.staleness_P[old_BxG]
    promise = jnp.where((old_BxG == NONE) | (salience < w.threshold), -jnp.inf, promise)
    return _Gaps(old_BxG, source, target, channel, promise)


def _most_promising(promise_BxG: Array) -> Array:
    """Empty gaps are ranked apart, so that some insertions are always tried."""
    empty_G = jnp.arange(promise_BxG.shape[1]) % (LONGEST + 1) == 0
    spans = jax.lax.top_k(jnp.where(empty_G, -jnp.inf, promise_BxG), _SPANS)[1]
    insertions = jax.lax.top_k(promise_BxG[:, :: LONGEST + 1], _INSERTIONS)[1] * (LONGEST + 1)
    return jnp.concatenate([spans, insertions], axis=1)


def _filler_scores(direction: Direction, w: Weights, gaps: _Gaps) -> Array:
    """What each filler adds to each gap's promise, as far as one product can tell: [G, F]."""
    fillers_F, old_Gx1 = direction.fillers_F, gaps.old[:, None]
    of_fit = w.fit + w.fluency
    query = of_fit * gaps.target + w.gain * (gaps.target - gaps.source)
    likeness = w.likeness * direction.likeness_PxE[gaps.old]
    scores = product(jnp.concatenate([query, likeness], axis=1), direction.keys_ExF)
    scores += of_fit * direction.bias_F - direction.insertion_cost_F
    scores += w.gain * direction.tilt_P[fillers_F]
    scores += sum(w.spelling * (ids[old_Gx1] == ids[fillers_F]) for ids in direction.stems_Px3.T)
    first, last = (ids[old_Gx1] == ids[fillers_F] for ids in direction.ends_Px2.T)
    idle = direction.lean_P[fillers_F] < direction.lean_P[old_Gx1] + w.shift
    return jnp.where(first | last | idle, -jnp.inf, scores)


def _fill(net: Infiller, direction: Direction, w: Weights, gaps: _Gaps) -> tuple[Array, ...]:
    """Each gap's best phrases, with the channel and the promise of each edit: [G, K]."""
    scores, best = top_k(_filler_scores(direction, w, gaps), _FILLERS)
    new = direction.fillers_F[best]
    scores -= w.resize * abs(direction.lengths_P[new] - direction.lengths_P[gaps.old][:, None])
    fit = (net.readout.rows[new] * gaps.target[:, None]).sum(-1) + direction.bias_F[best]
    channel = scores - w.fluency * fit  # Judging will see the fluency for itself.
    return new, gaps.channel[:, None] + channel, gaps.promise[:, None] + scores
