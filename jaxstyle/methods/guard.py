"""Holds any method to what is protected: a version that alters it gives way to the next best."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from jaxstyle.methods.interface import Method, Move, Options, Outcome, Sentence, Version
from jaxstyle.text import protection, sentences
from jaxstyle.text.protection.spans import within

_SECOND_TRY = 8  # The versions asked for, of a sentence whose first ones were all dropped.


class Piece(NamedTuple):
    """A sentence as a method sees it, and the passage of the user's text that it is from."""

    sentence: Sentence
    passage: protection.Passage
    goes_on: bool  # Whether it is from the same sentence as the piece before.

    @property
    def span(self) -> tuple[int, int]:
        """Where it stands in the user's text."""
        return self.passage.span(self.sentence.start, self.sentence.tokens[-1].end)


def pieces(raw: str, max_tokens: int, patterns: Sequence[re.Pattern[str]] | None) -> list[Piece]:
    """The sentences of a text that have words. With `patterns` of None, nothing is protected."""
    passages = (
        [protection.Passage.unguarded(raw)]
        if patterns is None
        else protection.passages(raw, patterns)
    )
    return [
        Piece(
            Sentence(p.plain.text, run, within(p.fixed or (), run[0].start, run[-1].end)), p, n > 0
        )
        for p in passages
        for runs in sentences.in_pieces(p.tokens, max_tokens)
        for n, run in enumerate(filter(p.has_words, runs))
    ]


def rewrite(
    method: Method, pieces: Sequence[Piece], moves: Sequence[Move], options: Options
) -> list[Outcome]:
    """What the method makes of each piece, as edits of the user's text that damage nothing."""

    def ask(some: list[Sentence], options: Options) -> list[Outcome]:
        return method.rewrite(some, moves, options) if some else []

    outcomes = ask([piece.sentence for piece in pieces], options)
    kept = list(map(_kept, pieces, outcomes))
    if options.n_best < _SECOND_TRY:
        rows = [n for n, outcome in enumerate(outcomes) if outcome.versions and not kept[n]]
        again = ask([pieces[n].sentence for n in rows], options._replace(n_best=_SECOND_TRY))
        for n, outcome in zip(rows, again, strict=True):
            kept[n] = _kept(pieces[n], outcome)[: options.n_best]
    return [outcome._replace(versions=own) for outcome, own in zip(outcomes, kept, strict=True)]


def _kept(piece: Piece, outcome: Outcome) -> list[Version]:
    """The versions that do no damage. A mere copy does not stand in for one that was dropped."""
    return [
        version._replace(edits=restored)
        for version in outcome.versions
        if (restored := piece.passage.restored(version.edits)) is not None
        and (version.edits or not outcome.versions[0].edits or piece.passage.fixed is None)
    ]
