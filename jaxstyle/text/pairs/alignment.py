"""Finds which sentences of a rewritten document rewrite which sentences of its source."""

import bisect
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jaxstyle.text.pairs.likeness import Index, Likeness, Stems

_LEAST = 0.3  # The likeness above which sentences match by their wording alone.
_MERGE_COST = 0.1  # How much more alike two sentences must be to one than either of them is.
_GAP = 3  # The most unlike sentences in a row that match by their place alone.
_GROWTH = 3  # How many times as long as the other one of them can be.
_REACHES = [(0, 1, 0, 1), (0, 2, 0, 1), (-1, 1, 0, 1), (0, 1, 0, 2), (0, 1, -1, 1)]


class Match(NamedTuple):
    """One or two sentences of the source and of the target."""

    source: range
    target: range


def align(source: Sequence[Stems], target: Sequence[Stems], likeness: Likeness) -> list[Match]:
    """Matches in the order of both documents. Each sentence is compared with a few others only."""
    first = Match(range(0), range(0))
    last = Match(range(len(source), len(source)), range(len(target), len(target)))
    matches = []
    chain = _best_chain(_scored(source, target, likeness))
    for before, after in itertools.pairwise([first, *chain, last]):
        gap = Match(*(range(a.stop, b.start) for a, b in zip(before, after, strict=True)))
        for match in _by_place(gap):
            sizes = len(_union(source, match.source)), len(_union(target, match.target))
            if max(sizes) <= _GROWTH * min(sizes):
                matches.append(match)
        matches.append(after)
    return matches[:-1]


def _union(sentences: Sequence[Stems], places: range) -> Stems:
    first, last = sentences[places[0]], sentences[places[-1]]
    return first if first is last else first | last


def _scored(
    source: Sequence[Stems], target: Sequence[Stems], likeness: Likeness
) -> dict[Match, float]:
    """Possible matches: by rare words, or by going on from the last good match or to the end."""
    index, offset = Index(dict(enumerate(target))), 0
    scores: dict[Match, float] = {}
    for i, sentence in enumerate(source):
        places = [i + offset, i + offset + 1, i + len(target) - len(source)]
        near = {
            j: likeness(sentence, target[j])
            for j in places + index.candidates(sentence)
            if 0 <= j < len(target)
        }
        if near and near[best := max(near, key=near.__getitem__)] > _LEAST:
            offset = best - i
        for j, (a, b, c, d) in itertools.product(near, _REACHES):
            inside = min(i + a, j + c) >= 0 and i + b <= len(source) and j + d <= len(target)
            match = Match(range(i + a, i + b), range(j + c, j + d))
            if inside and near[j] > _LEAST / 2 and match not in scores:
                alike = likeness(_union(source, match.source), _union(target, match.target))
                scores[match] = alike - _LEAST - _MERGE_COST * (b - a + d - c - 2)
    return {match: score for match, score in scores.items() if score > 0}


def _best_chain(scores: dict[Match, float]) -> list[Match]:
    """The matches of the highest total score that neither cross nor overlap."""
    # The best chains so far: the later that one ends in the target, the higher its total.
    ends, totals, lasts = [0], [0.0], list[Match | None]([None])
    total: dict[Match, float] = {}
    previous: dict[Match, Match | None] = {}
    events = [(m.source.start, True, m) for m in scores] + [
        (m.source.stop, False, m) for m in scores
    ]
    for _, opens, match in sorted(events, key=lambda event: event[:2]):
        if opens:
            k = bisect.bisect_right(ends, match.target.start) - 1
            total[match], previous[match] = totals[k] + scores[match], lasts[k]
        elif total[match] > totals[bisect.bisect_right(ends, match.target.stop) - 1]:
            outdone = slice(
                bisect.bisect_left(ends, match.target.stop),
                bisect.bisect_right(totals, total[match]),
            )
            ends[outdone], totals[outdone] = [match.target.stop], [total[match]]
            lasts[outdone] = [match]
    chain, last = [], lasts[-1]
    while last is not None:
        chain.append(last)
        last = previous[last]
    return chain[::-1]


def _by_place(gap: Match) -> Iterator[Match]:
    """What lies between two matches was rewritten freely, if its sentences tally."""
    if len(gap.source) == len(gap.target) <= _GAP:
        for i, j in zip(gap.source, gap.target, strict=True):
            yield Match(range(i, i + 1), range(j, j + 1))
    elif len(gap.source) * len(gap.target) == 2:
        yield gap
