"""The infiller's compiled jobs in a search: judging sentences, and proposing edits to them."""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.methods.edit.direction import Direction
from jaxstyle.methods.edit.infiller import GAP_CHANCES, Infiller
from jaxstyle.methods.edit.phrases import LONGEST, NONE
from jaxstyle.methods.edit.weights import Weights
from jaxstyle.nn import packed
from jaxstyle.nn.linear import product
from jaxstyle.nn.losses import Params
from jaxstyle.nn.softmax import pick, top_k

_SPANS, _INSERTIONS = 5, 2  # The places in a sentence at which edits are tried,
_FILLERS = 4  # and the phrases tried at each.


class Proposals(NamedTuple):
    """Edits to each sentence: take `length` tokens out at `place`, and put `phrase` in."""

    place: Any
    length: Any
    phrase: Any
    channel: Any  # The part of the edit's score that judging the result cannot see.
    promise: Any  # An estimate of what the edit adds to the sentence's score.


@functools.partial(jax.jit, static_argnums=0)
def prepare(module: Infiller, params: Params) -> Any:
    return module.bind({"params": params}).tables()


@functools.partial(jax.jit, static_argnums=0)
def classify(module: Infiller, params: Params, tables: Any, tokens_BxT: Array) -> Array:
    """The log-probability of every style of every attribute, for each packed sentence."""
    net, tokens = module.bind({"params": params}), tokens_BxT.T
    logits = net.classify(net.read(tokens, tokens, tables), tokens)
    return jnp.concatenate([jax.nn.log_softmax(each) for each in logits], axis=-1)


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


def gap_contexts(net: Infiller, tables: Any, tokens_BxT: Array) -> Array:
    """The context of the gap of each length at each place: [B, T x 4, H]."""
    rows, steps = tokens_BxT.shape
    sides = net.gap_sides(net.read(tokens_BxT.T, tokens_BxT.T, tables))
    left, right = (side.swapaxes(0, 1) for side in sides)
    stops = jnp.minimum(jnp.arange(steps)[:, None] + jnp.arange(LONGEST + 1), steps - 1)
    return (left[:, :, None] + right[:, stops]).reshape(rows, -1, left.shape[-1])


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
    """Edits to one sentence a row, labelled with its source and its target styles.

    Spans that are much likelier in the source style than in the target are the places to edit. Each
    is offered every filler, in one product.
    """
    net, rows = module.bind({"params": params}), len(tokens_BxT)
    contexts = gap_contexts(net, tables, tokens_BxT)
    old = spans_BxTxL.reshape(rows, -1)
    styles = net.style(labels_Bx2xA)
    queries = [net.gap_query(contexts, styles[:, n, None, 0]) for n in range(2)]
    lengths = jnp.arange(old.shape[1]) % (LONGEST + 1)
    before, after = (
        net.log_chance(q, old) - jnp.log(jnp.array(GAP_CHANCES))[lengths] for q in queries
    )
    after += direction.tilt_P[old]

    salience = jnp.minimum(before - after, w.ceiling)
    removal = w.salience * salience + w.round_trip * before - direction.removal_cost_P[old]
    promise = removal + w.hope * salience - w.fluency * after + direction.staleness_P[old]
    promise = jnp.where((old == NONE) | (salience < w.threshold), -jnp.inf, promise)
    chosen = jnp.concatenate(
        [
            jax.lax.top_k(jnp.where(lengths > 0, promise, -jnp.inf), _SPANS)[1],
            jax.lax.top_k(promise[:, :: LONGEST + 1], _INSERTIONS)[1] * (LONGEST + 1),
        ],
        axis=1,
    )

    def at_chosen(values: Array) -> Array:
        return values[jnp.arange(rows)[:, None], chosen].reshape(chosen.size, *values.shape[2:])

    old, source, target = at_chosen(old), *map(at_chosen, queries)
    removal, promise = at_chosen(removal), at_chosen(promise)
    likeness = w.likeness * direction.likeness_PxE[old]
    query = (w.fit + w.fluency) * target + (w.gain + w.hope) * (target - source)
    scores = product(jnp.concatenate([query, likeness], axis=1), direction.keys_ExF)
    scores += (w.fit + w.fluency) * direction.bias_F - direction.insertion_cost_F
    scores += (w.gain + w.hope) * direction.tilt_P[direction.fillers_F]
    stems, filler_stems = direction.stems_Px3[old], direction.stems_Px3[direction.fillers_F].T
    scores += sum(w.spelling * (stems[:, n, None] == filler_stems[n]) for n in range(3))
    ends, filler_ends = direction.ends_Px2[old], direction.ends_Px2[direction.fillers_F]
    shared = (ends[:, :1] == filler_ends[:, 0]) | (ends[:, 1:] == filler_ends[:, 1])
    idle = direction.lean_P[direction.fillers_F] < direction.lean_P[old][:, None] + w.shift
    scores, best = top_k(jnp.where(shared | idle, -jnp.inf, scores), _FILLERS)

    new = direction.fillers_F[best]
    vectors = net.readout.rows[new]
    fit = (vectors * target[:, None]).sum(-1) + direction.bias_F[best]
    gain = (vectors * (target - source)[:, None]).sum(-1) + direction.tilt_P[new]
    channel = removal[:, None] + w.fit * fit + w.gain * jnp.minimum(gain, w.ceiling)
    channel += (likeness[:, None] * direction.likeness_PxE[new]).sum(-1)
    channel += w.spelling * (stems[:, None] == direction.stems_Px3[new]).sum(-1)
    channel -= w.resize * abs(direction.lengths_P[new] - direction.lengths_P[old][:, None])
    channel -= direction.insertion_cost_F[best]
    hoped = w.fluency * fit + w.hope * jnp.minimum(gain, w.ceiling)
    promise = jnp.where(
        jnp.isfinite(scores + promise[:, None]),
        (promise - removal)[:, None] + channel + hoped,
        -jnp.inf,
    )
    place, length = jnp.divmod(jnp.repeat(chosen, _FILLERS, axis=1), LONGEST + 1)
    return Proposals(place, length, *(x.reshape(rows, -1) for x in (new, channel, promise)))
