"""What tells whether an edit is right.

A right edit swaps a word that carries the style for a like one, and the words around it fit as well
as they did. After a wrong one they fit differently, since the sentence now says something else.
"""

import difflib
from typing import NamedTuple

import numpy as np

from jaxstyle.methods.interface import Evidence
from jaxstyle.methods.word_evidence import Seen, by_row, repeats
from jaxstyle.text.vocabulary import END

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
    whole = {
        "changed": 1.0,
        "confidence": new.odds_N.clip(-10, 10) / 2,
        "confidence before": old.odds_N.clip(-10, 10) / 2,
        "length": new.length_N,
        "repeats": repeats(old, new),
    }
    rows = zip(old.read.tokens_NxT, new.read.tokens_NxT, before_NxTx2x2, after_NxTx2x2, strict=True)
    return [each | _of_edits(*row, words) for each, row in zip(by_row(whole), rows, strict=True)]


def _of_edits(
    old_T: np.ndarray, new_T: np.ndarray, before: np.ndarray, after: np.ndarray, words: Lexicon
) -> Evidence:
    old, new = (tokens[tokens >= END].tolist() for tokens in (old_T, new_T))
    steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    edits = [(slice(a, b), slice(c, d)) for kind, a, b, c, d in steps if kind != "equal"]
    taken, put = ([n for edit in edits for n in _places(edit[side])] for side in range(2))
    was = np.delete(before[: len(old)], taken, axis=0)
    now = np.delete(after[: len(new)], put, axis=0)
    alike, edits = words.likeness_PxE, edits or [(slice(0, 0),) * 2]
    likeness = [(alike[old[a]] @ alike[new[b]].T).max(initial=0) for a, b in edits]
    salience = [_within(-leans(before[a]).min(initial=0), 0, 6) for a, _ in edits]
    resized = sum(abs(len(_places(a)) - len(_places(b))) for a, b in edits)
    fit = after[put, _GAP, _TARGET].min() if put else -4
    return _of_kept_words(was, now) | {
        "least salience": min(salience),
        "least likeness": float(min(likeness)),
        "likeness by salience": float(np.mean(likeness) * max(salience)),
        "taken": float(np.log1p(len(taken))),
        "resized": min(resized, 4),
        "fit of new words": _within(fit, -12, 0) / 2 + 2,
        "rarity of old words": _within(words.rarity_P[old_T[taken]].max(initial=0), 4, 12) / 2 - 4,
    }


def _of_kept_words(was: np.ndarray, now: np.ndarray) -> Evidence:
    """The last is the sentence's end, which fills no gap."""
    shifts, turns = (now[..., _TARGET] - was[..., _SOURCE]).T
    disturbance = _within(np.log1p(abs(shifts[:-1]).sum()), 0, 4)
    return {
        "disturbance": disturbance - 1.5,
        "disturbance squared": (disturbance - 1.5) ** 2,
        "worst turn": _within(turns.min(), -6, 0),
        "turns": _within(turns.sum(), -10, 5) / 2,
        "stale": _within(-leans(now[:-1]).min(initial=0), 0, 4),
    }


def _places(span: slice) -> range:
    return range(span.start, span.stop)


def _within(value: float, least: float, most: float) -> float:
    return float(min(max(value, least), most))
