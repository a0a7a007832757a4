"""A sentence as BART saw text in pretraining, and a rewrite of that as edits of the original."""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jaxstyle.methods.interface import Sentence
from jaxstyle.methods.seq2seq import mending, script
from jaxstyle.text import tokens, verbs
from jaxstyle.text.edits import Edit, apply_edits, edits_for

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
    def of(cls, sentence: Sentence, tidy: bool = False) -> "Prose":
        """Most text is read as it is. A tokenised corpus and ALL CAPS are written out as usual.

        To come back `tidy`, in that spelling, its fixed tokens are left in their own.
        """
        if not _respelt(sentence):
            start = sentence.start
            return cls(sentence.text, [(a - start, b - start) for a, b in sentence.fixed])
        fixed = _fixed_tokens(sentence)
        text, places = _written_out(sentence, fixed if tidy else ())
        return cls(text, [places[n] for n in fixed])

    def fixed_words(self, words: Sequence[str]) -> Spans:
        """The fixed spans, widened to whole words."""
        ends = _ends(words) if self.fixed else []
        return [(bisect.bisect(ends, a) - 1, bisect.bisect_left(ends, b)) for a, b in self.fixed]

    def rewritten(self, changes: Sequence[script.Change]) -> "Prose":
        """With some words changed, a first capital kept, and the fixed spans where they now are."""
        ends = _ends(script.split(self.text))
        made = [Edit(ends[a] + 1, ends[b] + 1, new) for a, b, new in changes]
        spaced = apply_edits(f" {self.text}", made)
        text, lead = spaced.strip(" "), len(spaced) - len(spaced.lstrip(" "))
        starts = [_moved(a + 1, made) - lead for a, _ in self.fixed]
        if self.text[:1].isupper() and 0 not in starts:
            text = capitalised(text)
        return Prose(text, [(n, n + b - a) for n, (a, b) in zip(starts, self.fixed, strict=True)])

    def played(
        self,
        source: script.Source,
        actions: Sequence[script.Actions],
        speller: script.Speller,
        tense: str | None = None,
    ) -> "Prose | None":
        """What a script makes of it, unless that has no word or is not printable.

        If it is to change the `tense`, it must keep the verbs, and is mended where it can be.
        """
        changes = script.spans(source, actions, speller)
        if changes is None:
            return None
        new = self.rewritten(mending.mended(source.words, changes, tense))
        if tense and not verbs.keeps_verbs(self.text, new.text, tense):
            return None
        return new if tokens.is_word(new.text) else None


def of_text(text: str) -> str:
    """The prose of a training sentence."""
    found = tokens.tokenize(text)
    return Prose.of(Sentence(text, found)).text if found else ""


def capitalised(text: str) -> str:
    """With a first capital, unless the first word has one further on, as "iPhone" does."""
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first.islower() and len(text[0].upper()) == 1 else text


def edits(sentence: Sentence, old: Prose, new: Prose, tidy: bool = False) -> list[Edit]:
    """The edits of a sentence's raw text that make it say what a rewrite of its prose says."""
    if tidy and _respelt(sentence):
        own, first = (sentence.tokens[n] for n in _fixed_tokens(sentence)), sentence.start
        old = Prose(sentence.text, [(each.start - first, each.end - first) for each in own])
    found = list(_differences(old, new))
    if tidy or not _respelt(sentence):
        return [Edit(sentence.start + a, sentence.start + b, text) for a, b, text in found]
    words, done = [], 0
    for token, (start, end) in zip(sentence.tokens, _written_out(sentence)[1], strict=True):
        if not any(a < end and start < b for a, b, _ in found):
            place = _moved(start, found)
            words += [*tokens.words(new.text[done:place]), token.text]
            done = place + end - start
    return edits_for(sentence.raw, sentence.tokens, words + tokens.words(new.text[done:]))


def _respelt(sentence: Sentence) -> bool:
    text = sentence.text
    if text.isupper():
        return len(text) > 3
    return text.islower() and bool(_SPLIT_OFF.search(text)) and tokens.stand_apart(sentence.tokens)


def _fixed_tokens(sentence: Sentence) -> list[int]:
    return [
        n
        for n, (word, start, end) in enumerate(sentence.tokens)
        if word == tokens.NUMBER or any(a < end and start < b for a, b in sentence.fixed)
    ]


def _written_out(sentence: Sentence, verbatim: Sequence[int] = ()) -> tuple[str, Spans]:
    """The tokens with usual spaces and capitals, and where each stands."""
    text, before, places = "", "(", []
    for n, (word, a, b) in enumerate(sentence.tokens):
        if n in verbatim and n - 1 in verbatim:
            text += sentence.raw[sentence.tokens[n - 1].end : a]
        else:
            text += " " * (before not in _NO_SPACE_AFTER and word not in _NO_SPACE_BEFORE)
        spelt = sentence.raw[a:b] if n in verbatim else _SPELLINGS.get(word, word)
        start, text, before = len(text), text + spelt, word
        places.append((start, len(text)))
    return text if 0 in verbatim else capitalised(text), places


def _ends(words: Sequence[str]) -> list[int]:
    """Where each word starts, and the last ends. The first one's space lies before the text."""
    return list(itertools.accumulate(map(len, words), initial=-1))


def _moved(place: int, made: Sequence[Edit]) -> int:
    return place + sum(len(text) - end + start for start, end, text in made if end <= place)


def _changes(old: Prose, new: Prose) -> Iterator[script.Change]:
    """Found between the fixed spans, so that words which moved past one are not taken for still."""
    before, after = script.split(old.text), script.split(new.text)
    anchors = [*zip(old.fixed_words(before), new.fixed_words(after), strict=True)]
    i = j = 0
    for (a, b), (c, d) in [*anchors, ((len(before),) * 2, (len(after),) * 2)]:
        if a >= i and c >= j and before[a:b] == after[c:d]:
            for p, q, r, s in script.changes(before[i:a], after[j:c]):
                gone, come = before[i + p : i + q], "".join(after[j + r : j + s])
                if len(gone) > 1 and gone[-1].lower() == come.lower():  # It only gains a capital.
                    yield i + p, i + q - 1, ""
                    p = q - 1
                yield i + p, i + q, come
            i, j = b, d


def _differences(old: Prose, new: Prose) -> Iterator[Edit]:
    """Whole words, less the spaces that both sides begin with."""
    spaced, ends = f" {old.text}", _ends(script.split(old.text))
    for a, b, text in _changes(old, new):
        start, end = ends[a], ends[b]
        if start < end and spaced[start + 1] == text[:1] == " ":
            yield Edit(start + 1, end, text[1:])
        elif start < 0:  # No space opens the text, so this change takes the one after it.
            yield Edit(0, end + 1, f"{text} "[1:])
        else:
            yield Edit(start, end, text)
