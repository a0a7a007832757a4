"""Turns rows of paired texts into pairs of sentences, less the rows that are out of step."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from jaxstyle.runtime.errors import UserError
from jaxstyle.text import labelled, sentences, tokens
from jaxstyle.text.pairs import Pair
from jaxstyle.text.pairs.alignment import Match, align
from jaxstyle.text.pairs.likeness import Index, Likeness, Stems, stems

SHORT_TOKENS = 64  # Texts up to this long stay whole, unless each sentence has a counterpart.
LONGEST_SENTENCE = 128  # In tokens. A longer one is cut at its pauses before it is aligned.

_UNLIKE = 0.25  # The likeness below which a row's rewrite may be another row's.
_MARGIN = 0.2  # How much more like its source another such row's rewrite then has to be.
_CLEAR = 0.6  # The likeness that tells even of a single pair of swapped rows.
_UNRELATED = 0.05
_NEAR = 3  # Rows either way.


@dataclasses.dataclass
class Rows:
    """Pairs, each with the tokens of its source and target, and what the audit says of the rest."""

    pairs: list[tuple[Pair, str, str]] = dataclasses.field(default_factory=list)
    misaligned: list[int] = dataclasses.field(default_factory=list)
    wordless: int = 0
    unaligned: int = 0
    unrelated: int = 0


class _Sentence(NamedTuple):
    words: str
    start: int
    end: int
    stems: Stems


class _Text:
    """A text without its markup, in sentences."""

    __slots__ = ("length", "raw", "sentences", "stems")

    def __init__(self, written: str):
        self.raw = labelled.plain_text(written)
        self.sentences, self.length = list[_Sentence](), 0
        for piece in sentences.pieces(tokens.tokenize(self.raw), LONGEST_SENTENCE):
            words = [token.text for token in piece]
            self.length += len(words)
            if any(map(tokens.is_word, words)):
                span = piece[0].start, piece[-1].end
                self.sentences.append(_Sentence(" ".join(words), *span, stems(words)))
        each = [sentence.stems for sentence in self.sentences]
        self.stems = each[0] if len(each) == 1 else frozenset().union(*each)

    def part(self, places: range) -> labelled.Sentence:
        chosen = self.sentences[places.start : places.stop]
        return labelled.sentence(
            [s.words for s in chosen], self.raw[chosen[0].start : chosen[-1].end]
        )


def read(rows: Mapping[int, Sequence[Pair]], name: str, whole: bool = False) -> Rows:
    """Checks numbered rows, and aligns their sentences unless they are to stay `whole`."""
    text, result = functools.cache(_Text), Rows()
    given = [(n, p, text(p.source), text(p.target)) for n, pairs in rows.items() for p in pairs]
    usable = [row for row in given if row[2].sentences and row[3].sentences]
    if not usable:
        raise UserError(f"No row of {name} has words in both a source and its rewrite.")
    result.wordless = len(given) - len(usable)
    numbers, _, sources, targets = zip(*usable, strict=True)
    likeness = Likeness([s.stems for t in {*sources, *targets} for s in t.sentences])
    own = [likeness(a.stems, b.stems) for a, b in zip(sources, targets, strict=True)]
    wrong = _misaligned([t.stems for t in sources], [t.stems for t in targets], own, likeness)
    result.misaligned = sorted({numbers[i] for i in wrong})
    if 2 * len(wrong) > len(usable):
        raise UserError(
            f"Most rows of {name} are misaligned: in {len(wrong):,} of {len(usable):,}, first in "
            f"row {result.misaligned[0]}, the rewrite is that of another row. Was one column "
            "shifted or sorted without the other?"
        )
    result.unrelated = sum(alike < _UNRELATED for i, alike in enumerate(own) if i not in wrong)
    for i, (_, pair, source, target) in enumerate(usable):
        if i in wrong and not whole:
            continue
        matches = [_all_of(source, target)] if whole else _matches(source, target, likeness)
        result.unaligned += _left_over(source, target, matches)
        for match in matches:
            (one, raw), (other, rewrite) = source.part(match.source), target.part(match.target)
            result.pairs.append(
                (Pair(raw, rewrite, pair.source_style, pair.target_style), one, other)
            )
    return result


def _misaligned(
    sources: Sequence[Stems], targets: Sequence[Stems], own: Sequence[float], likeness: Likeness
) -> set[int]:
    """The rows whose two sides are unlike each other, and like those of other such rows.

    A free paraphrase is unlike its source too, and may by chance be like another. So the likeness
    must be clear for both sides, or the rows around must be under suspicion as well.
    """
    lost = {i: targets[i] for i, alike in enumerate(own) if alike < _UNLIKE}
    index, claims = Index(lost), {}
    for i in lost:
        for j in lost.keys() & [*range(i - _NEAR, i + _NEAR + 1), *index.candidates(sources[i])]:
            if (alike := likeness(sources[i], lost[j])) > max(own[i], own[j]) + _MARGIN:
                claims[i, j] = alike
    clear = [claim for claim, alike in claims.items() if alike > _CLEAR]
    suspects = {row for claim in claims for row in claim}
    swapped = {i for i, _ in clear} & {j for _, j in clear}
    return swapped | {i for i in lost if _count_around(i, suspects) >= _NEAR}


def _count_around(row: int, rows: Set[int]) -> int:
    return sum(other in rows for other in range(row - _NEAR, row + _NEAR + 1))


def _matches(source: _Text, target: _Text, likeness: Likeness) -> list[Match]:
    counts = len(source.sentences), len(target.sentences)
    short = max(source.length, target.length) <= SHORT_TOKENS
    if max(counts) == 1 or (short and min(counts) == 1):
        return [_all_of(source, target)]
    one, other = ([s.stems for s in text.sentences] for text in (source, target))
    matches = align(one, other, likeness)
    return [_all_of(source, target)] if short and _left_over(source, target, matches) else matches


def _all_of(source: _Text, target: _Text) -> Match:
    return Match(range(len(source.sentences)), range(len(target.sentences)))


def _left_over(source: _Text, target: _Text, matches: Sequence[Match]) -> int:
    matched = sum(len(match.source) + len(match.target) for match in matches)
    return len(source.sentences) + len(target.sentences) - matched
