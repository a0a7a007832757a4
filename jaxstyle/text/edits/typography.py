"""Writes new words in the casing, spacing and quotes of the text around them."""

import functools
import re
from collections.abc import Container, Iterable, Sequence

import regex

from jaxstyle.text.edits import contractions
from jaxstyle.text.edits.alignment import Aligned
from jaxstyle.text.tokens import (
    CLITICS,
    CLOSING_QUOTE,
    OPENING_QUOTE,
    SENTENCE_ENDS,
    UNSPACED_SCRIPTS,
    Token,
    is_word,
    stand_apart,
)

_CONTEXT = 200  # Characters on each side of a piece from which the writer's habits are read.
_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}
_STRAIGHT = {OPENING_QUOTE: '"', CLOSING_QUOTE: '"', **_BRACKETS}
_CURLY = {OPENING_QUOTE: "“", CLOSING_QUOTE: "”", **_BRACKETS}
_OPENERS = frozenset([*"([{$£€#¿¡", OPENING_QUOTE, "-lrb-", "-lsb-", "-lcb-"])
_CLOSERS = frozenset([*")]},;:%،", *SENTENCE_ENDS, "...", CLOSING_QUOTE, "-rrb-", "-rsb-", "-rcb-"])
_SPLIT_OFF = re.compile(r"(?<!\S)(?:[.,!?]|n't|'(?:s|m|d|re|ve|ll)|_num_|``|'')(?!\S)")
_UNSPACED = regex.compile(rf"[{UNSPACED_SCRIPTS}\u3001-\u303f\uff01-\uff65]")
_ADDRESS = re.compile(r"[./@_]")
_AFTER_SENTENCE = regex.compile(rf"(?r)(?:^|[{''.join(sorted(SENTENCE_ENDS))}\n])\W*\Z")


class Typography:
    """The habits of one piece of raw text."""

    def __init__(
        self, raw: str, tokens: Sequence[Token], vocabulary: Container[str] | None = None
    ) -> None:
        self._raw, self._tokens, self._vocabulary = raw, tokens, vocabulary
        self.written = [raw[start:end] for _, start, end in tokens]
        start, end = tokens[0].start, tokens[-1].end
        before = raw[max(0, start - _CONTEXT) : start]
        self._context = before + raw[start : end + _CONTEXT]
        self._opens_sentence = not before or bool(_AFTER_SENTENCE.search(before))
        self._has_capitals = self._context != self._context.lower()
        self._shouts = raw[start:end].isupper() and any(map(_shouted, self.written))
        self._tokenized = (
            not self._has_capitals
            and stand_apart(tokens)
            and bool(_SPLIT_OFF.search(self._context))
        )

    def spell(self, words: Sequence[Aligned]) -> list[str]:
        """How each word is written. A copied word changes only to gain or lose a first capital."""
        spelt = [
            self.written[word.slot] if word.copied and word.slot is not None else self._new(word)
            for word in words
        ]
        if self._has_capitals:
            self._set_case(words, spelt)
        return spelt

    def gap(self, left: Aligned, right: Aligned) -> str:
        """What stands between two words that were not neighbours in the source."""
        if self._tokenized:
            return " "
        if contractions.joins(left.text, right.text):
            return ""
        after_left = self._gap_before(None if left.slot is None else left.slot + 1)
        before_right = self._gap_before(right.slot)
        # A mark keeps the spacing that the writer gave it beside a word.
        if before_right is not None and self._is_mark_beside_word(right, left, -1):
            return before_right
        if after_left is not None and self._is_mark_beside_word(left, right, +1):
            return after_left
        if right.text in _CLOSERS or left.text in _OPENERS:
            return ""
        same_place = left.slot is not None and left.slot + 1 == right.slot
        if same_place and after_left:
            return after_left
        if _UNSPACED.match(left.text) or _UNSPACED.match(right.text):
            return " " if len(self._tokens) > 1 and stand_apart(self._tokens) else ""
        return next((gap for gap in (after_left, before_right) if gap and gap.isspace()), " ")

    def _gap_before(self, slot: int | None) -> str | None:
        if slot is None or not 0 < slot < len(self._tokens):
            return None
        return self._raw[self._tokens[slot - 1].end : self._tokens[slot].start]

    def _is_mark_beside_word(self, mark: Aligned, neighbour: Aligned, side: int) -> bool:
        return (
            mark.copied
            and mark.slot is not None
            and not is_word(mark.text)
            and is_word(neighbour.text)
            and is_word(self._tokens[mark.slot + side].text)
        )

    def _new(self, word: Aligned) -> str:
        if self._tokenized:
            return word.text
        text = word.text
        if text in _STRAIGHT:
            return (_CURLY if self._is_curly else _STRAIGHT)[text]
        return text.replace("'", "’") if "'" in text and self._is_curly else text

    @functools.cached_property
    def _is_curly(self) -> bool:
        return "’" in self._context or ("“" in self._context and "'" not in self._context)

    def _set_case(self, words: Sequence[Aligned], spelt: list[str]) -> None:
        old_firsts = self._sentence_firsts(token.text for token in self._tokens)
        new_firsts = self._sentence_firsts(word.text for word in words)
        capitalises = not old_firsts or any(self.written[i][0].isupper() for i in old_firsts)
        for i, word in enumerate(words):
            was_first, is_first = word.slot in old_firsts, i in new_firsts
            if not word.copied:
                spelt[i] = self._cased(words, spelt, i, old_firsts)
            elif was_first == is_first:
                continue
            elif was_first and not self._keeps_capital(word.text, spelt[i], old_firsts):
                spelt[i] = spelt[i].lower()
            if is_first and spelt[i].islower() and not (word.copied and _ADDRESS.search(word.text)):
                place = self.written[word.slot] if word.slot is not None and was_first else ""
                if place[:1].isupper() or (capitalises and not place[:1].islower()):
                    spelt[i] = spelt[i][0].title() + spelt[i][1:]

    def _cased(
        self, words: Sequence[Aligned], spelt: list[str], i: int, old_firsts: Container[int]
    ) -> str:
        """A new word's case, apart from the capital that opens a sentence."""
        word, text = words[i], spelt[i]
        place = "" if word.slot is None else self.written[word.slot]
        before = spelt[i - 1] if i else ""
        after = spelt[i + 1] if i + 1 < len(spelt) else ""
        if word.text in CLITICS:
            return text.upper() if self._shouts or _shouted(before) else text
        if self._shouts or _shouted(place) or (not place and _shouted(before) and _shouted(after)):
            return text.upper()
        if word.text == "i":
            return text if "i" in self.written else "I"
        if name := self._name(word.text, old_firsts):
            return name
        inherits = place.istitle() and place != "I" and word.slot not in old_firsts
        if self._is_headline or (inherits and all(w.text != place.lower() for w in words)):
            return text[0].title() + text[1:]
        return text

    def _keeps_capital(self, text: str, written: str, old_firsts: Container[int]) -> bool:
        """Whether a word's capital belongs to it, and not to the start of its sentence."""
        return (
            self._shouts
            or self._is_headline
            or text == "i"
            or written[1:] != written[1:].lower()
            or (self._vocabulary is not None and text not in self._vocabulary)
            or self._name(text, old_firsts) is not None
        )

    def _name(self, text: str, old_firsts: Container[int]) -> str | None:
        """How the source writes this word, if it gives it a capital inside a sentence."""
        for i, token in enumerate(self._tokens):
            if token.text == text and i not in old_firsts and not self.written[i].islower():
                return self.written[i] if is_word(text) else None
        return None

    @functools.cached_property
    def _is_headline(self) -> bool:
        words = [word for word in self.written if word.isalpha()]
        return len(words) > 2 and all(map(str.istitle, words))

    def _sentence_firsts(self, texts: Iterable[str]) -> list[int]:
        firsts, opening = [], self._opens_sentence
        for i, text in enumerate(texts):
            if text in SENTENCE_ENDS:
                opening = True
            elif opening and is_word(text):
                firsts.append(i)
                opening = False
        return firsts


def _shouted(written: str) -> bool:
    return len(written) > 1 and written.isupper()
