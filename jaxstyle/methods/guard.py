"""Holds any method to what is protected: a version that alters it gives way to the next best."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from jaxstyle.methods.interface import Method, Move, Options, Outcome, Sentence
from jaxstyle.text import protection, sentences
from jaxstyle.text.edits import Edit, apply_edits
from jaxstyle.text.protection.spans import within
from jaxstyle.text.tokens import tokenize

_SECOND_TRY = 8  # The versions asked for, of a sentence whose first ones were all dropped.


class Piece(NamedTuple):
    """A sentence as a method sees it, and the passage of the user's text that it is from."""

    sentence: Sentence
    passage: protection.Passage


def pieces(raw: str, max_tokens: int, patterns: Sequence[re.Pattern[str]] | None) -> list[Piece]:
    """The sentences of a text that have words. With `patterns` of None, nothing is protected."""
    passages = (
        [protection.Passage.unguarded(raw)]
        if patterns is None
        else protection.passages(raw, patterns)
    )
    return [
        Piece(Sentence(p.plain.text, run, within(p.fixed or (), run[0].start, run[-1].end)), p)
        for p in passages
        for run in sentences.pieces(p.tokens, max_tokens)
        if p.has_words(run)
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
            outcomes[n], kept[n] = outcome, _kept(pieces[n], outcome)[: options.n_best]

    # A confidence is about the method's best version. Where another stands, that one is judged.
    standing = {
        n: _edited(pieces[n].sentence, own[0].plain if own else [], method.max_tokens)
        for n, (outcome, own) in enumerate(zip(outcomes, kept, strict=True))
        if outcome.versions and (not own or own[0].plain != outcome.versions[0])
    }
    for n, judged in zip(standing, ask([*standing.values()], Options(strength=0)), strict=True):
        outcomes[n] = outcomes[n]._replace(confidence=judged.confidence)
    return [
        outcome._replace(versions=[version.restored for version in own])
        for outcome, own in zip(outcomes, kept, strict=True)
    ]


class _Version(NamedTuple):
    plain: list[Edit]
    restored: list[Edit]


def _kept(piece: Piece, outcome: Outcome) -> list[_Version]:
    """The versions that do no damage. A mere copy does not stand in for one that was dropped."""
    return [
        _Version(edits, restored)
        for edits in outcome.versions
        if (restored := piece.passage.restored(edits)) is not None
        and (edits or not outcome.versions[0] or piece.passage.fixed is None)
    ]


def _edited(sentence: Sentence, edits: list[Edit], max_tokens: int) -> Sentence:
    if not edits:
        return sentence
    start = sentence.start
    own = [Edit(a - start, b - start, text) for a, b, text in edits]
    text = apply_edits(sentence.text, own)
    fixed = []
    for a, b in sentence.fixed:
        shift = sum(len(e.text) - (e.end - e.start) for e in edits if e.end <= a) - start
        fixed.append((a + shift, b + shift))
    tokens = tokenize(text)[:max_tokens]
    return Sentence(text, tokens, within(fixed, 0, tokens[-1].end)) if tokens else sentence
