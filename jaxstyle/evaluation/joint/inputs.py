"""A source and its rewrite as the joint score's network reads them."""

import bisect
import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from jaxstyle.evaluation.joint.network import Rows
from jaxstyle.evaluation.task import spelt
from jaxstyle.methods.seq2seq import bart, script
from jaxstyle.methods.seq2seq.rows import pack

WIDTH, PAIRS = 128, 8  # The tokens and the pairs that a row holds.
_ROOM = WIDTH - 4  # Less the tokens that open and close each side.
_WORD_TOKENS = 16  # No English word has more.
_MOST_LEANING = 4.0
_STOPS = frozenset(".!?")

Leanings = Callable[[Sequence[str]], np.ndarray]


class Pair(NamedTuple):
    """Two sides in one sequence of tokens; see `Rows`."""

    tokens: list[int]
    marks_TxM: np.ndarray
    clues_C: np.ndarray


def pairs(
    source: str, rewrite: str, clues_C: np.ndarray, leanings: Leanings, speller: script.Speller
) -> list[Pair]:
    """One pair, or for texts too long for a row, one for each stretch of them that changed."""
    old, new = source.split(), rewrite.split()
    spans = script.changes(old, new)
    sides = [[speller.spell(each)[:_WORD_TOKENS] for each in spelt(own)] for own in (old, new)]
    words_WxM = [
        _marks(old, 0, [span[:2] for span in spans], leanings),
        _marks(new, 1, [span[2:] for span in spans], leanings),
    ]
    found = []
    for starts, stops in itertools.pairwise(_cuts(old, new, sides, spans)):
        if old[starts[0] : stops[0]] != new[starts[1] : stops[1]]:
            tokens, marks = [], []
            for side, opening in enumerate((bart.BEGIN, bart.END)):
                own = slice(starts[side], stops[side])
                tokens += [opening, *itertools.chain(*sides[side][own]), bart.END]
                spread = np.repeat(words_WxM[side][own], [*map(len, sides[side][own])], axis=0)
                marks.append(np.pad(spread, ((1, 1), (0, 0))))
                marks[-1][:, 0] = side
            found.append(Pair(tokens, np.vstack(marks), clues_C))
    return found


def _marks(
    words: Sequence[str], side: int, changed: Sequence[tuple[int, int]], leanings: Leanings
) -> np.ndarray:
    """A change and a leaning mean one thing in the source, and another in the rewrite."""
    marks_WxM = np.zeros((len(words), 7), np.float32)
    for start, stop in changed:
        marks_WxM[start:stop, 1 + side] = 1
    leanings_W = np.clip(leanings(words), -_MOST_LEANING, _MOST_LEANING) / 2
    marks_WxM[:, 3 + side], marks_WxM[:, 5 + side] = leanings_W.clip(0), (-leanings_W).clip(0)
    return marks_WxM


def _cuts(
    old: Sequence[str],
    new: Sequence[str],
    sides: Sequence[Sequence[list[int]]],
    spans: Sequence[tuple[int, int, int, int]],
) -> list[tuple[int, int]]:
    """Matching places in both texts, with a row's tokens between; at a sentence's end if it can."""
    before, after = (np.cumsum([0, *map(len, words)]) for words in sides)
    cuts, end = [(0, 0)], (len(old), len(new))
    if before[-1] + after[-1] <= _ROOM:
        return [*cuts, end]
    corners = [(0, 0), *((span[n], span[n + 2]) for span in spans for n in (0, 1)), end]
    path = [
        (i + (k - i) * n // steps, j + (m - j) * n // steps)
        for (i, j), (k, m) in itertools.pairwise(corners)
        for steps in [max(k - i, m - j)]
        for n in range(1, steps + 1)
    ]
    sizes, start = [before[i] + after[j] for i, j in path], 0
    while start < len(path):
        used = before[cuts[-1][0]] + after[cuts[-1][1]]
        within = range(start, bisect.bisect(sizes, used + _ROOM))
        stops = [
            n
            for n in within
            for i, j in [path[n]]
            if (i, j) == end or (i and j and {old[i - 1][-1], new[j - 1][-1]} <= _STOPS)
        ]
        start = (stops or within)[-1] + 1
        cuts.append(path[start - 1])
    return cuts


def packed(found: Sequence[Pair]) -> list[list[int]]:
    """Which pairs share each row."""
    return pack([(len(each.tokens), 1) for each in found], (WIDTH, PAIRS))


def rows(found: Sequence[Pair], members: Sequence[Sequence[int]]) -> Rows:
    shape = (len(members), WIDTH)
    tokens, owners = np.full(shape, bart.PAD, np.int32), np.full(shape, -1, np.int32)
    positions = np.zeros(shape, np.int32)
    marks = np.zeros((*shape, found[0].marks_TxM.shape[1]), np.float32)
    clues = np.zeros((len(members), PAIRS, len(found[0].clues_C)), np.float32)
    for b, row in enumerate(members):
        start = 0
        for owner, pair in enumerate(found[n] for n in row):
            own = b, slice(start, start := start + len(pair.tokens))
            tokens[own], positions[own] = pair.tokens, range(len(pair.tokens))
            owners[own], marks[own], clues[b, owner] = owner, pair.marks_TxM, pair.clues_C
    return Rows(tokens, positions, owners, marks, clues)
