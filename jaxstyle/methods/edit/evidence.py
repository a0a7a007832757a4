"""What tells whether an edit is right.

A right edit swaps a word that carries the style for a like one, and the words around it fit as well
as they did. After a wrong one they fit differently, since the sentence now says something else.
"""

import difflib
from typing import NamedTuple

import numpy as np

from jaxstyle.methods.interface import Evidence
from jaxstyle.methods.word_evidence import Seen, by_row, repeats
from jaxstyle.text.vocabulary import END, PAD

_GAP = 0  # Of a token's fits, those given both of its sides.
_SOURCE, _TARGET = range(2)


class Lexicon(NamedTuple):
    """What the corpus tells of each phrase. Rarity is in nats."""

    likeness_PxE: np.ndarray
    rarity_P: np.ndarray


def leans(fits: np.ndarray) -> np.ndarray:
    """How much better each token fits its gap in the target style than in the source."""
    return fits[..., _GAP, _TARGET] - fits[..., _GAP, _SOURCE]


def of_rewrites(
    old: Seen, new: Seen, before_NxTx2x2: np.ndarray, after_NxTx2x2: np.ndarray, words: Lexicon
) -> list[Evidence]:
    """`before` and `after` are the `fitting.fits` of the sources and of their rewrites."""
    old_NxT, new_NxT = old.read.tokens_NxT, new.read.tokens_NxT
    edits = _Edits.between(old_NxT, new_NxT)
    taken_NxT, put_NxT = (edits.by_sentence(np.logical_or, x) for x in (edits.taken, edits.put))
    kept_NxT = (old_NxT != PAD) & ~taken_NxT
    was, now = before_NxTx2x2[kept_NxT], after_NxTx2x2[(new_NxT != PAD) & ~put_NxT]
    fit_N = after_NxTx2x2[..., _GAP, _TARGET].min(1, where=put_NxT, initial=0)
    rarity_N = words.rarity_P[old_NxT].max(1, where=taken_NxT, initial=0)
    figures = {
        "changed": 1.0,
        "confidence": new.odds_N.clip(-10, 10) / 2,
        "confidence before": old.odds_N.clip(-10, 10) / 2,
        "length": new.length_N,
        "repeats": repeats(old, new),
        **_of_kept_words(was, now, old_NxT[kept_NxT] == END),
        **_of_edits(edits, old_NxT, new_NxT, leans(before_NxTx2x2), words.likeness_PxE),
        "taken": np.log1p(taken_NxT.sum(1)),
        "fit of new words": np.where(put_NxT.any(1), fit_N, -4).clip(-12, 0) / 2 + 2,
        "rarity of old words": rarity_N.clip(4, 12) / 2 - 4,
    }
    return by_row(figures)


class _Edits(NamedTuple):
    """The E edits of all sentences, in order. A copy has one, which changes nothing."""

    owner: np.ndarray
    taken: np.ndarray  # Marks its tokens in the source, [E, T],
    put: np.ndarray  # and in the rewrite.

    @classmethod
    def between(cls, old_NxT: np.ndarray, new_NxT: np.ndarray) -> "_Edits":
        found = []
        for n, rows in enumerate(zip(old_NxT.tolist(), new_NxT.tolist(), strict=True)):
            old, new = (row[: row.index(END) + 1] for row in rows)
            steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
            found += [(n, *at) for kind, *at in steps if kind != "equal"] or [(n, 0, 0, 0, 0)]
        owner, a, b, c, d = np.array(found).T[..., None]
        places = np.arange(old_NxT.shape[1])
        return cls(owner[:, 0], (a <= places) & (places < b), (c <= places) & (places < d))

    def by_sentence(self, combine: np.ufunc, values: np.ndarray) -> np.ndarray:
        return combine.reduceat(values, np.flatnonzero(np.diff(self.owner, prepend=-1)))


def _of_edits(
    edits: _Edits,
    old_NxT: np.ndarray,
    new_NxT: np.ndarray,
    leans_NxT: np.ndarray,
    likeness_PxE: np.ndarray,
) -> dict[str, np.ndarray]:
    owner, taken, put = edits
    which, i, j = np.nonzero(taken[:, :, None] & put[:, None])
    cosines = np.vecdot(
        likeness_PxE[old_NxT[owner[which], i]], likeness_PxE[new_NxT[owner[which], j]]
    )
    likeness = np.zeros(len(owner))
    np.maximum.at(likeness, which, cosines)
    salience = -leans_NxT[owner].min(1, where=taken, initial=0).clip(-6, 0)
    mean_likeness_N = edits.by_sentence(np.add, likeness) / np.bincount(owner)
    return {
        "least salience": edits.by_sentence(np.minimum, salience),
        "least likeness": edits.by_sentence(np.minimum, likeness),
        "likeness by salience": mean_likeness_N * edits.by_sentence(np.maximum, salience),
        "resized": edits.by_sentence(np.add, abs(taken.sum(1) - put.sum(1))).clip(max=4),
    }


def _of_kept_words(was: np.ndarray, now: np.ndarray, ends: np.ndarray) -> dict[str, np.ndarray]:
    """From the fits of all sentences' kept tokens, end to end. A sentence's end fills no gap."""
    starts = np.flatnonzero(np.roll(ends, 1))
    shifts, turns = (now[..., _TARGET] - was[..., _SOURCE]).T
    disturbance = np.log1p(np.add.reduceat(abs(shifts) * ~ends, starts)).clip(0, 4)
    return {
        "disturbance": disturbance - 1.5,
        "disturbance squared": (disturbance - 1.5) ** 2,
        "worst turn": np.minimum.reduceat(turns, starts).clip(-6, 0),
        "turns": np.add.reduceat(turns, starts).clip(-10, 5) / 2,
        "stale": np.maximum.reduceat(-leans(now) * ~ends, starts).clip(0, 4),
    }
