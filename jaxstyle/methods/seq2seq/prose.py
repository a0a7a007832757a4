"""A sentence as BART saw text in pretraining, and a rewrite of that as edits of the original."""

import bisect
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from jaxstyle.methods.interface import Sentence
from jaxstyle.methods.seq2seq import script
from jaxstyle.text import tokens
from jaxstyle.text.edits import Edit, edits_for

Spans = list[tuple[int, int]]

_SPELLINGS = {tokens.NUMBER: "5", tokens.OPENING_QUOTE: '"', tokens.CLOSING_QUOTE: '"', "i": "I"}
_NO_SPACE_AFTER = frozenset([*"([$#", tokens.OPENING_QUOTE])
_NO_SPACE_BEFORE = frozenset([*".,!?;:)]%", "...", tokens.CLOSING_QUOTE, *tokens.CLITICS])
_SPLIT_OFF = re.compile(r" (?:[.,!?]|n't|'(?:s|m|d|re|ve|ll))(?!\S)|_num_")


class Prose(NamedTuple):
    """What the network reads, and the spans of its characters that must stay."""

    text: str
    fixed: Spans

    @classmethod
    def of(cls, sentence: Sentence) -> "Prose":
        """Most text is read as it is. A tokenised corpus and ALL CAPS are written out as usual."""
        if not _respelt(sentence):
            start = sentence.start
            return cls(sentence.text, [(a - start, b - start) for a, b in sentence.fixed])
        text, before, places = "", "(", []
        for word, _, _ in sentence.tokens:
            text += " " * (before not in _NO_SPACE_AFTER and word not in _NO_SPACE_BEFORE)
            start, text, before = len(text), text + _SPELLINGS.get(word, word), word
            places.append((start, len(text)))
        fixed = [
            place
            for place, (word, start, end) in zip(places, sentence.tokens, strict=True)
            if word == tokens.NUMBER or any(a < end and start < b for a, b in sentence.fixed)
        ]
        return cls(capitalised(text), fixed)

    def fixed_words(self, words: Sequence[str]) -> Spans:
        """The fixed spans, widened to whole words."""
        ends = list(itertools.accumulate(map(len, words), initial=-1)) if self.fixed else []
        return [(bisect.bisect(ends, a) - 1, bisect.bisect_left(ends, b)) for a, b in self.fixed]

    def rewritten(self, text: str) -> "Prose":
        """A rewrite, which keeps a first capital, with the fixed spans where they now stand."""
        text = capitalised(text) if self.text[:1].isupper() else text
        edits = _differences(self.text, text) if self.fixed else []
        shifts = (
            sum(len(new) - end + start for start, end, new in edits if end <= a)
            for a, _ in self.fixed
        )
        return Prose(text, [(a + n, b + n) for (a, b), n in zip(self.fixed, shifts, strict=True)])


def of_text(text: str) -> str:
    """The prose of a training sentence."""
    found = tokens.tokenize(text)
    return Prose.of(Sentence(text, found)).text if found else ""


def capitalised(text: str) -> str:
    """With a first capital, unless the first word has one further on, as "iPhone" does."""
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first.islower() and len(text[0].upper()) == 1 else text


def edits(sentence: Sentence, rewrite: str) -> list[Edit]:
    """The edits of a sentence's raw text that make it say what a rewrite of its prose says."""
    if _respelt(sentence):
        return edits_for(sentence.raw, sentence.tokens, tokens.words(rewrite))
    found = _differences(sentence.text, rewrite)
    return [Edit(sentence.start + start, sentence.start + end, new) for start, end, new in found]


def _respelt(sentence: Sentence) -> bool:
    text = sentence.text
    if text.isupper():
        return len(text) > 3
    return text.islower() and bool(_SPLIT_OFF.search(text)) and tokens.stand_apart(sentence.tokens)


def _differences(old: str, new: str) -> list[Edit]:
    """Whole words, less the spaces that both sides begin with."""
    before, after = script.split(old), script.split(new)
    ends, found = list(itertools.accumulate(map(len, before), initial=-1)), []
    for a, b, c, d in script.changes(before, after):
        start, end, text = ends[a], ends[b], "".join(after[c:d])
        # The space before the first word is no part of the text, so its spaces go one place on.
        if start < end and before[a][0] == text[:1] == " ":
            start, text = start + 1, text[1:]
        elif start < 0:
            start, end, text = 0, end + 1, f"{text} "[1:]
        found.append(Edit(start, end, text))
    return found
