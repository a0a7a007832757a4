"""The seam between a model and its methods: sentences of raw text in, edits to them out."""

import types
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, Self, TypedDict

import numpy as np

from jaxstyle.text.edits import Edit
from jaxstyle.text.tokens import Token

BACKGROUND = ""  # Stands for all of the training sentences, where a style's name is expected.
Evidence = dict[str, float]  # Named figures, which `gate` weighs. One that is absent counts as 0.


class Sentence(NamedTuple):
    """A sentence, or a piece of a long one.

    Attributes:
        raw: The passage that it stands in, without markup.
        tokens: Its words and marks, with their offsets in `raw`.
        fixed: The spans of `raw`, within the sentence and in order, that no edit may alter.
    """

    raw: str
    tokens: Sequence[Token]
    fixed: Sequence[tuple[int, int]] = ()

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def text(self) -> str:
        return self.raw[self.start : self.tokens[-1].end]


class Move(NamedTuple):
    """A change of one attribute, which has these `styles`. A source of None is inferred."""

    styles: tuple[str, ...]
    source: str | None
    target: str


class Profile(TypedDict):
    """The share of an added style's examples with a negation, and in each trained style."""

    negated: float
    shares: dict[str, dict[str, float]]  # By attribute, then by style.


class Options(NamedTuple):
    """How to rewrite. Only those that a method lists differ from their defaults.

    Every method takes `n_best`, and a strength of 0, at which it judges and changes nothing.
    """

    strength: float = 1.0
    beam: int = 1
    n_best: int = 1
    profiles: Mapping[str, Profile] = types.MappingProxyType({})  # Of the added styles.


class Version(NamedTuple):
    """A way to write a sentence.

    Attributes:
        edits: Of the sentence's `raw`.
        confidence: The probability that it is in the target styles; the lowest, over moves.
        evidence: For each move, what tells whether it was made rightly, or rightly left unmade.
    """

    edits: list[Edit]
    confidence: float
    evidence: tuple[Evidence, ...] = ()


class Outcome(NamedTuple):
    """What a method made of one sentence.

    Attributes:
        versions: Up to `n_best` rewrites, best first. There may be none.
        source: The sentence as it stands.
        already: Whether the method found that it needs no change.
    """

    versions: list[Version]
    source: Version
    already: bool


class Method(Protocol):
    """A trained way to rewrite sentences. It owns its tokeniser, and says what it cannot do."""

    options: ClassVar[frozenset[str]]  # Which of "strength" and "beam" it has.

    @property
    def max_tokens(self) -> int:
        """Longer sentences are handed to it in pieces."""

    def open(self) -> None:
        """Fetches what it needs beyond its bundle, or raises `Unavailable`."""

    def can(self, move: Move) -> bool:
        """Whether it knows the styles, and this direction between them."""

    def classify(self, sentences: Sequence[Sentence], styles: tuple[str, ...]) -> np.ndarray:
        """The log-probability that each sentence is in each of an attribute's styles, [N, S]."""

    def rewrite(
        self, sentences: Sequence[Sentence], moves: Sequence[Move], options: Options
    ) -> list[Outcome]:
        """Makes the moves in turn. A sentence that it cannot read has no version."""

    def with_style(self, name: str, examples: Sequence[Sentence]) -> Self | None:
        """A copy that knows one more style, or None if only training can teach it one."""

    def without(self, styles: tuple[str, ...]) -> Self | None:
        """A copy that `can` write none of these styles, or None if it cannot forget them."""

    def facts(self) -> dict[str, Any]:
        """What `jaxstyle inspect` says of it."""

    def stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Its part of a bundle: settings for JSON, and nested arrays."""

    @classmethod
    def restored(cls, settings: dict[str, Any], arrays: dict[str, Any]) -> Self:
        """The method that `stored` described. Raises ValueError if the two disagree."""
