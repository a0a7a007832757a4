"""What a corpus is: sentences in three splits, with their labels, and pairs."""

import collections
import dataclasses
import functools
import hashlib
import itertools
import json
from collections.abc import Mapping, Set

import numpy as np

from jaxstyle.runtime.errors import UserError
from jaxstyle.text.pairs import Pair

SPLITS = ("train", "dev", "test")
UNLABELLED = -1
DEFAULT_ATTRIBUTE = "style"


@dataclasses.dataclass(frozen=True, eq=False)
class Split:
    """Sentences (tokens joined by one space) and their style's index in each attribute, or -1.

    `raw` has the same sentences as they were written. It defaults to `sentences`.
    """

    sentences: list[str]
    labels_NxA: np.ndarray
    raw: list[str] = dataclasses.field(default_factory=list)

    def __post_init__(self) -> None:
        if not self.raw:
            object.__setattr__(self, "raw", self.sentences)

    def __len__(self) -> int:
        return len(self.sentences)

    def __add__(self, other: "Split") -> "Split":
        labels_NxA = np.vstack([self.labels_NxA, other.labels_NxA])
        return Split(self.sentences + other.sentences, labels_NxA, self.raw + other.raw)

    def select(self, keep_N: np.ndarray) -> "Split":
        """The rows where a boolean mask is true."""
        keep = keep_N.tolist()
        sentences, raw = (list(itertools.compress(s, keep)) for s in (self.sentences, self.raw))
        return Split(sentences, self.labels_NxA[keep_N], raw)


@dataclasses.dataclass
class Audit:
    """What was set aside while a corpus was read."""

    duplicates: int = 0  # Repeats of a training sentence; one is kept.
    conflicts: int = 0  # Training sentences under two styles of one attribute; left out.
    leaks: int = 0  # Training sentences that dev or test holds too; left out.
    skipped: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)
    pair_duplicates: int = 0  # Repeats of a pair; one is kept.
    pair_leaks: int = 0  # Training pairs with a side that dev or test holds too; left out.
    unaligned: int = 0  # Sentences of paired documents that have no counterpart; left out.
    # For each source of pairs, the rows whose rewrite belongs to another row; left out of train.
    misaligned: dict[str, list[int]] = dataclasses.field(default_factory=dict)
    unrelated: int = 0  # Other rows whose two sides have next to no word in common; kept.


@dataclasses.dataclass(frozen=True, eq=False)
class Corpus:
    """Three splits, labelled by attributes that each have two or more styles.

    Attributes:
        pairs: Raw sentences with their rewrites, in "train", "dev" and "test". The sides of those
            that change something are labelled sentences of the same split too.
        paired: For each style, the tokenised training sentences that a pair holds.
    """

    attributes: dict[str, tuple[str, ...]]
    train: Split
    dev: Split
    test: Split
    audit: Audit = dataclasses.field(default_factory=Audit)
    pairs: Mapping[str, list[Pair]] = dataclasses.field(
        default_factory=lambda: {name: [] for name in SPLITS}
    )
    paired: Mapping[str, Set[str]] = dataclasses.field(default_factory=dict)

    @functools.cached_property
    def digest(self) -> str:
        """A hash of the styles, tokenised sentences and labels, wherever they were read from."""
        digest = hashlib.sha256(json.dumps(self.attributes).encode())
        for split in (self.train, self.dev, self.test):
            digest.update(f"{len(split)}\n".encode())
            for sentence in split.sentences:
                digest.update(f"{sentence}\n".encode())
            digest.update(split.labels_NxA.astype("<i4").tobytes())
        return digest.hexdigest()

    @functools.cached_property
    def raw_digest(self) -> str:
        """A hash of all that `digest` covers, and of the raw text and the pairs."""
        digest = hashlib.sha256(self.digest.encode())
        for name in SPLITS:
            digest.update(json.dumps([getattr(self, name).raw, self.pairs[name]]).encode())
        return digest.hexdigest()

    @property
    def final_split(self) -> str:
        """Where results are scored: test, or dev for a corpus that has none."""
        return "test" if len(self.test) else "dev"

    def sentences(self, split_name: str, style: str) -> list[str]:
        """The sentences of one style in "train", "dev" or "test", in the order of their file."""
        return self._rows(split_name, style).sentences

    def raw_sentences(self, split_name: str, style: str) -> list[str]:
        """The same rows as `sentences`, as they were written."""
        return self._rows(split_name, style).raw

    def unpaired(self, style: str) -> list[str]:
        """The raw training sentences of one style that no pair holds."""
        rows, paired = self._rows("train", style), self.paired.get(style, ())
        return [raw for s, raw in zip(rows.sentences, rows.raw, strict=True) if s not in paired]

    def _rows(self, split_name: str, style: str) -> Split:
        split: Split = getattr(self, split_name)
        for column, styles in enumerate(self.attributes.values()):
            if style in styles:
                return split.select(split.labels_NxA[:, column] == styles.index(style))
        known = ", ".join(itertools.chain.from_iterable(self.attributes.values()))
        raise UserError(f"The corpus has no style {style!r}. Its styles are: {known}.")
