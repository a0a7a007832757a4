"""The adapter that lets a method work on the ids of a vocabulary of words."""

import abc
import dataclasses
import difflib
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from jaxstyle.methods import drafts, word_evidence
from jaxstyle.methods.drafts import Moved
from jaxstyle.methods.interface import Evidence, Move, Options, Outcome, Sentence
from jaxstyle.methods.word_evidence import SURE, Seen
from jaxstyle.methods.word_moves import Text, Way
from jaxstyle.nn.batches import ROW_LENGTH, Encoded
from jaxstyle.nn.ranking import normalised
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.edits import Edit, edits_for
from jaxstyle.text.protection.spans import overlapping
from jaxstyle.text.tokens import Token, is_word
from jaxstyle.text.vocabulary import END, PAD, UNKNOWN, Vocabulary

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

    @property
    def tokens_NxT(self) -> np.ndarray:
        return self.data.padded(np.arange(len(self.data)))

    def take(self, rows: list[int]) -> "Read":
        tokens_NxT = self.data.padded(np.array(rows, int))
        fixed_NxT = None if self.fixed_NxT is None else self.fixed_NxT[rows]
        data = Encoded.from_flat(tokens_NxT[tokens_NxT != PAD])
        return Read(data, self.features_NxF[rows], fixed_NxT)


@dataclasses.dataclass(frozen=True, eq=False)
class WordMethod(abc.ABC):
    """A `Method`, given the abstract parts below.

    Attributes:
        bare: For experiments: it rewrites what its classifier says is not in the target style, with
            no rules for neutral or mixed sentences or for verbs. It is not stored.
    """

    options: ClassVar[frozenset[str]]
    free_versions: ClassVar[int] = 1  # How many a search finds in the time that it takes for one.
    words: Words
    bare: bool = dataclasses.field(default=False, kw_only=True)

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

    def leans(self, read: Read, styles: tuple[str, ...], source: str, target: str) -> np.ndarray:
        """How far each token leans to the target, in nats: by default, what it adds. [N, T]"""
        sides = [styles.index(source), styles.index(target)]
        tokens_NxT = read.tokens_NxT
        rows, places = np.nonzero(tokens_NxT > END)
        without_MxT = np.where(np.arange(ROW_LENGTH) == places[:, None], PAD, tokens_NxT[rows])
        shortened = self.read(Encoded.from_flat(without_MxT[without_MxT != PAD]))
        whole, rest = (
            np.diff(self.log_chances(r, styles)[:, sides])[:, 0] for r in (read, shortened)
        )
        leans_NxT = np.zeros(tokens_NxT.shape)
        leans_NxT[rows, places] = whole[rows].clip(max=SURE) - rest.clip(max=SURE)
        return leans_NxT

    def evidence(self, old: Seen, new: Seen, source: str, target: str) -> list[Evidence]:
        """What tells whether each sentence's rewrite is right."""
        return word_evidence.of_rewrites(old, new)

    def classify(self, sentences: Sequence[Sentence], styles: tuple[str, ...]) -> np.ndarray:
        return self.log_chances(self.read(Encoded.from_ids(map(self._ids, sentences))), styles)

    def rewrite(
        self, sentences: Sequence[Sentence], moves: Sequence[Move], options: Options
    ) -> list[Outcome]:
        sentences = list(map(_with_names_unknown, sentences))
        sources = list(map(self._ids, sentences))
        readable_N = np.array(list(map(_readable, sentences, sources)))

        def make(texts: list[Ids], move: Move) -> list[Moved[Ids]]:
            fixed_NxT = _fixed(sentences, sources, texts)
            return self._move(
                list(map(Text, texts, sentences)), readable_N, fixed_NxT, move, options
            )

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
        texts: list[Text],
        readable_N: np.ndarray,
        fixed_NxT: np.ndarray,
        move: Move,
        options: Options,
    ) -> list[Moved[Ids]]:
        """Rewrites the sentences that are not in the target style."""
        styles, target = move.styles, move.styles.index(move.target)
        ids = [text.ids for text in texts]
        read = self.read(Encoded.from_ids(ids))._replace(fixed_NxT=fixed_NxT)
        chances_NxS = self.log_chances(read, styles)
        origins_N = np.where(np.arange(len(styles)) == target, -np.inf, chances_NxS).argmax(1)
        if move.source not in (None, move.target):
            origins_N[:] = styles.index(move.source)
        moved = list(map(drafts.unreadable, ids, np.exp(chances_NxS[:, target]).tolist()))
        for origin in np.unique(origins_N[readable_N]):
            rows = np.flatnonzero((origins_N == origin) & readable_N).tolist()
            way = Way(self, move, styles[origin], options)
            own = way.moved([texts[row] for row in rows], read.take(rows), chances_NxS[rows])
            for row, each in zip(rows, own, strict=True):
                moved[row] = each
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
