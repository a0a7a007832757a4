"""The adapter that lets a method work on the ids of a vocabulary of words."""

import abc
import dataclasses
import difflib
import math
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from jaxstyle.methods import drafts, gate, meaning
from jaxstyle.methods.drafts import Draft, Moved
from jaxstyle.methods.interface import Move, Options, Outcome, Sentence
from jaxstyle.nn.batches import ROW_LENGTH, Encoded
from jaxstyle.nn.ranking import normalised
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.edits import Edit, edits_for
from jaxstyle.text.protection.spans import overlapping
from jaxstyle.text.tokens import Token, is_word
from jaxstyle.text.vocabulary import UNKNOWN, Vocabulary

Ids = list[int]
MIN_EXAMPLES = 10
FREE, FIRST, INSIDE = range(3)  # A token is in no fixed span, opens one, or goes on with one.


class Words(NamedTuple):
    """The words that a method knows, and how many it rewrites at once."""

    vocabulary: Vocabulary
    max_tokens: int


class Read(NamedTuple):
    """Sentences, and what a method's network made of each. It is read once for all uses."""

    data: Encoded
    features_NxF: np.ndarray
    fixed_NxT: np.ndarray | None = None  # FREE, FIRST or INSIDE, for a search that can heed it.


@dataclasses.dataclass(frozen=True, eq=False)
class WordMethod(abc.ABC):
    """A `Method`, given the abstract parts below."""

    options: ClassVar[frozenset[str]]
    words: Words

    @property
    @abc.abstractmethod
    def known_styles(self) -> Iterable[str]: ...

    @abc.abstractmethod
    def features(self, data: Encoded) -> np.ndarray:
        """What `log_chances` and `search` need to know of each sentence, [N, F]."""

    @abc.abstractmethod
    def log_chances(self, read: Read, styles: tuple[str, ...]) -> np.ndarray:
        """The log-probability that each sentence is in each of an attribute's styles."""

    @abc.abstractmethod
    def search(self, read: Read, source: str, target: str, options: Options) -> list[list[Ids]]:
        """Up to `n_best` rewrites of each sentence, best first; none where none is good enough."""

    @abc.abstractmethod
    def with_examples(self, name: str, examples: Encoded) -> Self | None:
        """A copy that knows one more style, from the statistics of its examples."""

    @abc.abstractmethod
    def packed(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Settings and arrays for all but the words."""

    @classmethod
    @abc.abstractmethod
    def unpacked(cls, words: Words, settings: dict[str, Any], arrays: dict[str, Any]) -> Self: ...

    @property
    def vocabulary(self) -> Vocabulary:
        return self.words.vocabulary

    @property
    def max_tokens(self) -> int:
        return self.words.max_tokens

    def open(self) -> None:  # noqa: B027 - its bundle has all that it needs
        pass

    def can(self, move: Move) -> bool:
        return move.target in self.known_styles

    def read(self, data: Encoded) -> Read:
        return Read(data, self.features(data))

    def classify(self, sentences: Sequence[Sentence], styles: tuple[str, ...]) -> np.ndarray:
        return self.log_chances(self.read(Encoded.from_ids(map(self._ids, sentences))), styles)

    def rewrite(
        self, sentences: Sequence[Sentence], moves: Sequence[Move], options: Options
    ) -> list[Outcome]:
        sentences = list(map(_with_names_unknown, sentences))
        sources = list(map(self._ids, sentences))
        readable_N = np.array(list(map(_readable, sentences, sources)))

        def make(texts: list[Ids], move: Move) -> list[Moved[Ids]]:
            return self._move(texts, readable_N, _fixed(sentences, sources, texts), move, options)

        def edits(n: int, ids: Ids) -> list[Edit]:
            if ids == sources[n]:
                return []
            raw, tokens, _ = sentences[n]
            return edits_for(raw, tokens, self.vocabulary.decode(ids), self.vocabulary)

        return drafts.outcomes(sources, moves, make, edits)

    def with_style(self, name: str, examples: Sequence[Sentence]) -> Self | None:
        known = {
            tuple(token.text for token in each.tokens): ids
            for each in examples
            if _readable(each, ids := self._ids(each))
        }
        if len(known) < MIN_EXAMPLES:
            raise UserError(
                f"Only {len(known)} distinct examples of {name!r} are mostly in words that the "
                f"model knows. It needs {MIN_EXAMPLES} at the least, and works from about 100."
            )
        return self.with_examples(name, Encoded.from_ids(known.values()))

    def without(self, styles: tuple[str, ...]) -> Self | None:
        return self if set(styles).isdisjoint(self.known_styles) else None

    def facts(self) -> dict[str, Any]:
        return {"words": len(self.vocabulary), "tokens rewritten at once": self.max_tokens}

    def stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        settings, arrays = self.packed()
        words = {"max_tokens": self.max_tokens, "vocabulary": self.vocabulary.words}
        return settings | words, arrays

    @classmethod
    def restored(cls, settings: dict[str, Any], arrays: dict[str, Any]) -> Self:
        words = Words(Vocabulary(tuple(settings["vocabulary"])), settings["max_tokens"])
        return cls.unpacked(words, settings, arrays)

    def _ids(self, sentence: Sentence) -> Ids:
        return self.vocabulary.encode([token.text for token in sentence.tokens])

    def _move(
        self,
        texts: list[Ids],
        readable_N: np.ndarray,
        fixed_NxT: np.ndarray,
        move: Move,
        options: Options,
    ) -> list[Moved[Ids]]:
        """Rewrites the sentences that are not in the target style."""
        styles, target = move.styles, move.styles.index(move.target)
        read = self.read(Encoded.from_ids(texts))
        before = self.log_chances(read, styles)
        origins = likeliest = before.argmax(1)
        if move.source is not None:
            origins = np.full(len(texts), styles.index(move.source))
        rewrites: list[list[Draft[Ids]]] = [[] for _ in texts]
        for origin, source in enumerate(styles):
            rows = np.flatnonzero((origins == origin) & readable_N).tolist()
            if origin == target or not rows or not options.strength:
                continue
            data = Encoded.from_ids(texts[row] for row in rows)
            own = Read(data, read.features_NxF[rows], fixed_NxT[rows])
            found = self.search(own, source, move.target, options)
            keep = meaning.kept(options.profiles, source, move.target)
            found = meaning.faithful(self, keep, [texts[row] for row in rows], found)
            flat = [(row, ids) for row, each in zip(rows, found, strict=True) for ids in each]
            if flat:
                after = self.log_chances(self.read(Encoded.from_ids(i for _, i in flat)), styles)
                for (row, ids), chance in zip(flat, after[:, target].tolist(), strict=True):
                    evidence = {"changed": 1.0, "confidence": gate.log_odds(chance)}
                    rewrites[row].append(Draft(ids, math.exp(chance), evidence))
        moved = []
        for row, chance in enumerate(before[:, target].tolist()):
            evidence = {"left": 1.0, "left: confidence": gate.log_odds(chance)}
            given = move.source == move.target
            left = Draft(texts[row], math.exp(chance), gate.GIVEN if given else evidence)
            if not readable_N[row]:
                moved.append(drafts.unreadable(left.text, left.confidence))
            else:
                moved.append(Moved(rewrites[row], left, target in (origins[row], likeliest[row])))
        return moved


def _with_names_unknown(sentence: Sentence) -> Sentence:
    """Gives fixed words their capitals, which no vocabulary has: "Best Buy" is not praise.

    A lone word that opens the sentence may be a common noun, and stays known.
    """
    if not sentence.fixed:
        return sentence
    raw, tokens, fixed = sentence
    names = [span for span in fixed if span != tokens[0][1:]]
    spelt = [
        Token(raw[start:end], start, end)
        if raw[start].isupper() and overlapping(names, start, end)
        else Token(text, start, end)
        for text, start, end in tokens
    ]
    return sentence._replace(tokens=spelt)


def _fixed(sentences: Sequence[Sentence], sources: list[Ids], versions: list[Ids]) -> np.ndarray:
    """Where each sentence's fixed tokens are in its present version, [N, T]."""
    fixed_NxT = np.full((len(sentences), ROW_LENGTH), FREE, np.int8)
    for row, sentence in enumerate(sentences):
        if not sentence.fixed:
            continue
        states = [
            (INSIDE if spans[0][0] < start else FIRST)
            if (spans := overlapping(sentence.fixed, start, end))
            else FREE
            for _, start, end in sentence.tokens
        ]
        matcher = difflib.SequenceMatcher(None, sources[row], versions[row], autojunk=False)
        for old, new, size in matcher.get_matching_blocks():
            fixed_NxT[row, new : new + size] = states[old : old + size]
    return fixed_NxT


def _readable(sentence: Sentence, ids: Ids) -> bool:
    """Whether at least half of the words are known; a model can say nothing of the rest."""
    pairs: Iterable[tuple[Token, int]] = zip(sentence.tokens, ids, strict=True)
    if sentence.fixed:  # What is only to be copied need not be known.
        pairs = (
            (t, n)
            for t, n in pairs
            if n != UNKNOWN or not overlapping(sentence.fixed, t.start, t.end)
        )
    known = [number != UNKNOWN for token, number in pairs if is_word(token.text)]
    return 2 * sum(known) >= max(len(known), 1)


def by_words(log_rates_SxV: np.ndarray, data: Encoded) -> np.ndarray:
    """Each sentence's log-probability of each style by naive Bayes, [N, S]."""
    return normalised(np.add.reduceat(log_rates_SxV.T[data.ids], data.offsets[:-1]))
