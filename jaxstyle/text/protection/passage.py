"""A stretch of prose as methods see it, and the way from their edits back to the user's text."""

import bisect
import itertools
import operator
import re
from collections.abc import Sequence
from typing import NamedTuple

from jaxstyle.text.edits import Edit
from jaxstyle.text.protection.markup import Mark, Plain
from jaxstyle.text.protection.spans import Span, alters, overlapping
from jaxstyle.text.tokens import Token, tokenize

_NEVER_WRITTEN = re.compile(r"[\d<>]|[^\S \xa0]")  # A new number, tag, tab or line break.
_AT = operator.attrgetter("at")


class Passage(NamedTuple):
    """Plain text with its tokens.

    Attributes:
        fixed: The spans that no edit may alter, or None if the text is not guarded.
        literals: Those of them that are not words: numbers, addresses, code and placeholders.
    """

    plain: Plain
    tokens: list[Token]
    fixed: Sequence[Span] | None = None
    literals: Sequence[Span] = ()

    @classmethod
    def unguarded(cls, raw: str) -> "Passage":
        """A whole text as it stands, in which any edit is allowed."""
        return cls(Plain(raw, 0, len(raw), raw), tokenize(raw))

    def has_words(self, tokens: Sequence[Token]) -> bool:
        return self.fixed is None or any(
            any(map(str.isalpha, text)) and not overlapping(self.literals, start, end)
            for text, start, end in tokens
        )

    def span(self, start: int, end: int) -> Span:
        """A span of the plain text in the user's, less the marks at its two ends."""
        marks = self.plain.marks
        first, stop = bisect.bisect(marks, start, key=_AT), bisect.bisect_left(marks, end, key=_AT)
        first -= bool(first and marks[first - 1].at == start and marks[first - 1].shown)
        return _position(self.plain, first, start), _position(self.plain, stop, end)

    def restored(self, edits: list[Edit]) -> list[Edit] | None:
        """Edits of the plain text as edits of the user's, or None if they would damage it."""
        if self.fixed is None or not edits:
            return edits
        if alters(edits, self.fixed) or any(map(self._adds_to_fixed, edits)):
            return None
        found = [_among_marks(self.plain, edit) for edit in edits]
        own = [edit for edit in found if edit is not None]
        if len(own) < len(found) or any(a.end > b.start for a, b in itertools.pairwise(own)):
            return None
        return own

    def _adds_to_fixed(self, edit: Edit) -> bool:
        """Whether it writes what would be protected, or runs a word into something that is."""
        (start, end, new), text = edit, self.plain.text
        if _NEVER_WRITTEN.search(new):
            return True
        before, after = text[max(start - 1, 0) : start], text[end : end + 1]
        sides = [
            (start - 1, before + (new + after)[:1], text[max(start - 1, 0) : start + 1]),
            (end, (before + new)[-1:] + after, text[max(end - 1, 0) : end + 1]),
        ]
        return any(
            len(now) == 2 and now.isalnum() and not was.isalnum()
            for place, now, was in sides
            if overlapping(self.fixed or (), place, place + 1)
        )


def _among_marks(plain: Plain, edit: Edit) -> Edit | None:
    """One edit in the user's text. The marks that it spans are written around its new words."""
    marks = plain.marks
    first = bisect.bisect_left(marks, edit.start, key=_AT)
    stop = bisect.bisect_right(marks, edit.end, key=_AT)
    # What closes where the edit starts, or opens where it ends, is about other words.
    while first < stop and marks[first].at == edit.start and _closes(marks[first]):
        first += 1
    while first < stop and marks[stop - 1].at == edit.end and not _closes(marks[stop - 1]):
        stop -= 1
    start, end = _position(plain, first, edit.start), _position(plain, stop, edit.end)
    if first == stop:
        return Edit(start, end, edit.text)
    openers = list(itertools.takewhile(operator.attrgetter("opens"), marks[first:stop]))
    closers = list(marks[first + len(openers) : stop])
    if not all(map(_closes, closers)):
        return None  # Nothing tells which of the new words belong in which of two elements.
    spanning = Edit(start, end, edit.text)
    if not edit.text.strip():
        return _deletion(plain.raw, spanning, openers, closers)
    return _replacement(plain.raw, spanning, openers, closers)


def _replacement(raw: str, edit: Edit, openers: list[Mark], closers: list[Mark]) -> Edit:
    start, end, text = edit
    before, words, after = text.partition(text.strip())
    while openers and not before and openers[0].start == start:
        start = openers.pop(0).end
    while closers and not after and closers[-1].end == end:
        end = closers.pop().start
    return Edit(
        start, end, before + _written(raw, openers) + words + _written(raw, closers) + after
    )


def _deletion(raw: str, edit: Edit, openers: list[Mark], closers: list[Mark]) -> Edit | None:
    """Emphasis goes with the last of its words. Other marks stay, beside the words that remain."""
    start, end, space = edit
    while openers and closers and openers[-1].kind == closers[0].kind == "emphasis":
        if _written(raw, [openers.pop()]) != _written(raw, [closers.pop(0)]):
            return None
    if openers and closers:
        if any(mark.kind != "tag" for mark in openers + closers):
            return None
        return Edit(start, end, _written(raw, openers + closers) + space)
    if closers and raw[start - 1 : start] == " ":
        start, space = start - 1, " " + space
    if openers and raw[end : end + 1] == " ":
        end, space = end + 1, space + " "
    return Edit(start, end, _written(raw, closers) + space + _written(raw, openers))


def _position(plain: Plain, count: int, place: int) -> int:
    """Where a place in the plain text is in the user's, when `count` marks come before it."""
    if not count:
        return plain.start + place
    mark = plain.marks[count - 1]
    return mark.end + place - mark.at - len(mark.shown)


def _closes(mark: Mark) -> bool:
    return not mark.opens and not mark.shown


def _written(raw: str, marks: Sequence[Mark]) -> str:
    return "".join(raw[mark.start : mark.end] for mark in marks)
