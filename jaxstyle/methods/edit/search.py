"""Beam search over edits, for many sentences at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from jaxstyle.methods.edit.phrases import LONGEST, NONE, Phrases
from jaxstyle.methods.edit.proposing import Proposals
from jaxstyle.methods.edit.reader import joined
from jaxstyle.methods.words import FREE, INSIDE
from jaxstyle.nn.batches import ROW_LENGTH
from jaxstyle.nn.ranking import leaders
from jaxstyle.text.vocabulary import END, PAD


class Effort(NamedTuple):
    """How widely the search looks.

    Attributes:
        edits: The most edits to a sentence.
        beam: The rewrites of a sentence that get a further edit.
        candidates: The proposals for a sentence that are judged in full, each round.
        slack: How far below the best a proposal's promise or a rewrite's score may be to go on.
    """

    edits: int = 4
    beam: int = 2
    candidates: int = 8
    slack: float = 4.0


class Drafts(NamedTuple):
    """Versions of sentences, one to a row."""

    owner: np.ndarray  # Which sentence it is a version of.
    tokens: np.ndarray
    edited: np.ndarray  # True for tokens that an edit put in.
    fixed: np.ndarray  # As in `Read`.
    channel: np.ndarray  # The sum over its edits.
    score: np.ndarray
    room: np.ndarray  # What more style could add to the score.
    arrived: np.ndarray  # Whether it is in the target style.

    def take(self, rows: np.ndarray) -> "Drafts":
        return Drafts(*(field[rows] for field in self))


# From owners and tokens to the score without the channel, the room, and whether it has arrived.
Judge = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray]]
Propose = Callable[[np.ndarray, np.ndarray, np.ndarray], Proposals]  # Owners, tokens and spans.


def search(
    tokens_NxT: np.ndarray,
    phrases: Phrases,
    judge: Judge,
    propose: Propose,
    effort: Effort,
    n: int,
    fixed_NxT: np.ndarray | None = None,
) -> Drafts:
    """Each sentence's `n` best versions in the target style that outscore it, best first."""
    owner = np.arange(len(tokens_NxT))
    untouched = np.zeros(tokens_NxT.shape, bool)
    fixed = np.full(tokens_NxT.shape, FREE, np.int8) if fixed_NxT is None else fixed_NxT
    beam = Drafts(
        owner, tokens_NxT, untouched, fixed, np.zeros(len(owner)), *judge(owner, tokens_NxT)
    )
    unedited, best = beam.score, beam.score.copy()
    found = [beam.take(owner[:0])]
    for _ in range(effort.edits):
        beam = beam.take((beam.room > 1) & (beam.score + beam.room > best[beam.owner] + 1))
        if not len(beam.owner):
            break
        proposals = propose(beam.owner, beam.tokens, _open_spans(beam, phrases))
        drafts = _apply(beam, proposals, phrases, effort)
        if not len(drafts.owner):
            break
        score, room, arrived = judge(drafts.owner, drafts.tokens)
        drafts = drafts._replace(score=score + drafts.channel, room=room, arrived=arrived)
        found.append(drafts.take(arrived & (drafts.score > unedited[drafts.owner])))
        np.maximum.at(best, drafts.owner, drafts.score)
        beam = drafts.take(leaders(drafts.owner, drafts.score, effort.beam))
        beam = beam.take(beam.score > best[beam.owner] - effort.slack)
    drafts = joined(found)
    drafts = _distinct(drafts.take(np.argsort(-drafts.score, kind="stable")))
    return drafts.take(leaders(drafts.owner, drafts.score, n))


def _distinct(drafts: Drafts) -> Drafts:
    """Keeps the first of the drafts that say the same for the same owner."""
    rows = np.column_stack([drafts.owner, drafts.tokens]).astype(np.int32)
    _, first = np.unique(rows.view(f"V{4 * rows.shape[1]}"), return_index=True)
    return drafts.take(np.sort(first))


def _open_spans(drafts: Drafts, phrases: Phrases) -> np.ndarray:
    """The phrases that may be taken out: none that is fixed, or that an edit put in.

    Nothing is inserted inside a fixed span, or beside an edit.
    """
    kept = np.pad(drafts.edited | (drafts.fixed != FREE), ((0, 0), (0, LONGEST)))
    within = np.stack([kept[:, n : n + ROW_LENGTH] for n in range(LONGEST)], axis=-1)
    beside = drafts.edited | (drafts.fixed == INSIDE)
    beside[:, 1:] |= drafts.edited[:, :-1]
    closed = np.concatenate([beside[..., None], np.logical_or.accumulate(within, axis=-1)], -1)
    return np.where(closed, NONE, phrases.spans(drafts.tokens))


def _apply(beam: Drafts, proposals: Proposals, phrases: Phrases, effort: Effort) -> Drafts:
    """The drafts that each sentence's most promising proposals make, not yet judged."""
    parent = np.repeat(np.arange(len(beam.owner)), proposals.place.shape[1])
    place, taken, phrase, channel, promise = (field.ravel() for field in proposals)
    added = phrases.lengths_P[phrase]
    size = (beam.tokens > END).sum(1)[parent] + added - taken
    promise = np.where((size > 0) & (size < ROW_LENGTH), promise + beam.score[parent], -np.inf)
    owner = beam.owner[parent]
    most = np.full(owner.max() + 1, -np.inf)
    np.maximum.at(most, owner, promise)
    rows = leaders(owner, promise, effort.candidates)
    rows = rows[promise[rows] > most[owner[rows]] - effort.slack]

    drafts = beam.take(parent[rows])
    offset = np.arange(ROW_LENGTH) - place[rows, None]
    new = (offset >= 0) & (offset < added[rows, None])
    origin = np.arange(ROW_LENGTH) + (offset >= 0) * (taken - added)[rows, None]

    def moved(values: np.ndarray) -> np.ndarray:
        return np.take_along_axis(values, origin.clip(0, ROW_LENGTH - 1), 1)

    words = np.take_along_axis(phrases.words_Px3[phrase[rows]], offset.clip(0, LONGEST - 1), 1)
    tokens = np.where(new, words, np.where(origin < ROW_LENGTH, moved(drafts.tokens), PAD))
    edited, channel = new | moved(drafts.edited), drafts.channel + channel[rows]
    fixed = np.where(new, FREE, moved(drafts.fixed))
    return _distinct(drafts._replace(tokens=tokens, edited=edited, fixed=fixed, channel=channel))
