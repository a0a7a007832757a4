"""Spans of a text. A list of them is in order, and they do not overlap."""

import bisect
import operator
from collections.abc import Iterable, Sequence

from jaxstyle.text.edits import Edit

Span = tuple[int, int]
_START, _END = operator.itemgetter(0), operator.itemgetter(1)


def alters(edits: Iterable[Edit], fixed: Sequence[Span]) -> bool:
    """Whether an edit replaces any of a fixed span, or inserts inside one."""
    return any(overlapping(fixed, start, end) for start, end, _ in edits)


def overlapping(spans: Sequence[Span], start: int, end: int) -> Sequence[Span]:
    first = bisect.bisect_right(spans, start, key=_END)
    return spans[first : bisect.bisect_left(spans, end, first, key=_START)]


def within(spans: Sequence[Span], start: int, end: int) -> list[Span]:
    """The parts of the spans that lie between two places."""
    return [(max(a, start), min(b, end)) for a, b in overlapping(spans, start, end)]


def joined(spans: Iterable[Span]) -> list[Span]:
    """Any spans as a list: sorted, with those that overlap made one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start < result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        elif start < end:
            result.append((start, end))
    return result
