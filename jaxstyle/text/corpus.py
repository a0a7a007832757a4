"""Labelled sentences in train, dev and test splits, and the folders that hold them."""

import collections
import dataclasses
import functools
import hashlib
import itertools
import json
import pathlib
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from jaxstyle import corpora
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import labelled, tokens
from jaxstyle.text.files import lines
from jaxstyle.text.sentences import MAX_TOKENS

SPLITS = ("train", "dev", "test")
UNLABELLED = -1
DEFAULT_ATTRIBUTE = "style"
DEV_SHARE, DEV_SENTENCES_PER_STYLE = 0.1, 1000  # Held-out dev is the smaller of the two.

_FILE_NAME = re.compile(rf"({'|'.join(SPLITS)})\.(.+)\.txt")


@dataclasses.dataclass(frozen=True, eq=False)
class Split:
    """Sentences (tokens joined by one space) and their style's index in each attribute, or -1."""

    sentences: list[str]
    labels_NxA: np.ndarray

    def __len__(self) -> int:
        return len(self.sentences)

    def select(self, keep_N: np.ndarray) -> "Split":
        """The rows where a boolean mask is true."""
        return Split(list(itertools.compress(self.sentences, keep_N)), self.labels_NxA[keep_N])


@dataclasses.dataclass
class Audit:
    """What was set aside while a corpus was read."""

    duplicates: int = 0  # Repeats of a training sentence; one is kept.
    conflicts: int = 0  # Training sentences under two styles of one attribute; left out.
    leaks: int = 0  # Training sentences that dev or test holds too; left out.
    skipped: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)


@dataclasses.dataclass(frozen=True, eq=False)
class Corpus:
    """Three splits, labelled by attributes that each have two or more styles."""

    attributes: dict[str, tuple[str, ...]]
    train: Split
    dev: Split
    test: Split
    audit: Audit = dataclasses.field(default_factory=Audit)

    @functools.cached_property
    def digest(self) -> str:
        """A hash of the styles, sentences and labels, wherever they were read from."""
        digest = hashlib.sha256(json.dumps(self.attributes).encode())
        for split in (self.train, self.dev, self.test):
            digest.update(f"{len(split)}\n".encode())
            for sentence in split.sentences:
                digest.update(f"{sentence}\n".encode())
            digest.update(split.labels_NxA.astype("<i4").tobytes())
        return digest.hexdigest()

    @property
    def final_split(self) -> str:
        """Where results are scored: test, or dev for a corpus that has none."""
        return "test" if len(self.test) else "dev"

    def sentences(self, split_name: str, style: str) -> list[str]:
        """The sentences of one style in "train", "dev" or "test", in the order of their file."""
        split: Split = getattr(self, split_name)
        for column, styles in enumerate(self.attributes.values()):
            if style in styles:
                return split.select(split.labels_NxA[:, column] == styles.index(style)).sentences
        known = ", ".join(itertools.chain.from_iterable(self.attributes.values()))
        raise UserError(f"The corpus has no style {style!r}. Its styles are: {known}.")


class CorpusBuilder:
    """Gathers tokenised sentences from any reader, then cleans and splits them."""

    def __init__(self) -> None:
        self.audit = Audit()
        # attribute -> style -> split -> sentences
        self._sentences: dict[str, dict[str, dict[str, list[str]]]] = {}

    def add(self, attribute: str, style: str, split: str, sentences: Iterable[str]) -> None:
        """Adds sentences, each of tokens joined by one space, to one style."""
        styles = self._sentences.setdefault(attribute, {})
        if style not in styles:
            self._check_name(style)
            styles[style] = {name: [] for name in SPLITS}
        styles[style][split].extend(sentences)

    def add_folder(self, attribute: str, folder: lines.Path) -> None:
        """Adds a folder of SPLIT.STYLE.txt files, one sentence a line."""
        folder = pathlib.Path(folder)
        if not folder.is_dir():
            known = ", ".join([*corpora.PUBLISHED, f"{corpora.TFDS_PREFIX}NAME"])
            raise UserError(f"There is no folder {folder}. The named corpora are: {known}.")
        names = [m for path in sorted(folder.iterdir()) if (m := _FILE_NAME.fullmatch(path.name))]
        if not names:
            raise UserError(f"{folder} holds no SPLIT.STYLE.txt files, such as train.formal.txt.")
        for name in names:
            sentences = list(_read_sentences(folder / name[0], cut=name[1] == "train"))
            if not sentences:
                raise UserError(f"{folder / name[0]} is empty.")
            self.add(attribute, name[2], name[1], sentences)

    def add_dataset(
        self,
        attribute: str,
        source: str,
        text_column: str | None = None,
        label_column: str | None = None,
        labels: labelled.Labels | None = None,
    ) -> None:
        """Adds the sentences of `tfds:NAME`, whose texts and labels are read as a table's are."""
        rows = corpora.read_rows(source, text_column, label_column)
        labels = labels or corpora.labels_of(source)
        styles = labelled.by_style(
            rows, labels, self.audit.skipped, source, label_column or "label"
        )
        for (style, split), sentences in styles.items():
            self.add(attribute, style, split, sentences)

    def build(self) -> Corpus:
        """Makes the corpus, holding dev out of train for each style that has none."""
        attributes = {name: tuple(sorted(styles)) for name, styles in self._sentences.items()}
        if not attributes:
            raise UserError("There are no labelled sentences to read.")
        for attribute, styles in attributes.items():
            if len(styles) < 2:
                raise UserError(
                    f"The attribute {attribute!r} has only the style {styles[0]!r}. "
                    "Give examples of two styles or more."
                )
        audit = dataclasses.replace(self.audit)
        dev, test = self._as_given(attributes, "dev"), self._as_given(attributes, "test")
        train = self._merged(attributes, {*dev.sentences, *test.sentences}, audit)
        held_N = _held_out(attributes, train, dev)
        if held_N.any():
            held, train = train.select(held_N), train.select(~held_N)
            dev = Split(
                dev.sentences + held.sentences, np.vstack([dev.labels_NxA, held.labels_NxA])
            )
        return Corpus(attributes, train, dev, test, audit)

    def _check_name(self, style: str) -> None:
        check_style_name(style)
        for attribute, styles in self._sentences.items():
            if style in styles:
                raise UserError(
                    f"The style {style!r} is in {attribute!r} and in another attribute. "
                    "Give each style a name of its own."
                )

    def _as_given(self, attributes: dict[str, tuple[str, ...]], split: str) -> Split:
        """Keeps order and repeats, so that rows line up with outputs and references."""
        sentences: list[str] = []
        labels = []
        for column, (attribute, styles) in enumerate(attributes.items()):
            for label, style in enumerate(styles):
                added = self._sentences[attribute][style][split]
                sentences += added
                labels.append(np.full((len(added), len(attributes)), UNLABELLED, np.int32))
                labels[-1][:, column] = label
        return Split(sentences, np.vstack(labels))

    def _merged(
        self, attributes: dict[str, tuple[str, ...]], unseen: set[str], audit: Audit
    ) -> Split:
        """One row for each distinct training sentence, with all of its labels."""
        columns = []
        for attribute, styles in attributes.items():
            label_of: dict[str, int] = {}
            conflicts = set()
            for label, style in enumerate(styles):
                added = self._sentences[attribute][style]["train"]
                conflicts.update([s for s in added if label_of.setdefault(s, label) != label])
                audit.duplicates += len(added)
            audit.duplicates -= len(label_of) + len(conflicts)
            audit.conflicts += len(conflicts)
            for sentence in conflicts:
                del label_of[sentence]
            columns.append(label_of)
        distinct = dict.fromkeys(itertools.chain.from_iterable(columns))
        sentences = [sentence for sentence in distinct if sentence not in unseen]
        audit.leaks = len(distinct) - len(sentences)
        labels_NxA = np.empty((len(sentences), len(columns)), np.int32)
        for column, label_of in enumerate(columns):
            labels_NxA[:, column] = [label_of.get(sentence, UNLABELLED) for sentence in sentences]
        return Split(sentences, labels_NxA)


def read_corpus(specs: Sequence[str]) -> Corpus:
    """Reads "SOURCE" or "ATTRIBUTE=SOURCE": a folder, a published corpus's name or `tfds:NAME`."""
    builder = CorpusBuilder()
    for attribute, source in map(split_spec, specs):
        if corpora.is_dataset(source):
            builder.add_dataset(attribute, source)
        else:
            builder.add_folder(attribute, corpora.locate(source))
    return builder.build()


def split_spec(spec: lines.Path, default: str = DEFAULT_ATTRIBUTE) -> tuple[str, str]:
    """The attribute and the source that "SOURCE" or "ATTRIBUTE=SOURCE" names."""
    attribute, equals, source = str(spec).partition("=")
    if not equals or pathlib.Path(spec).exists():
        return default, str(spec)
    return attribute, source


def check_style_name(style: str) -> None:
    """Refuses a name that could not stand in a file name or in `--to=positive,past`."""
    if not style.isprintable() or not re.fullmatch(r"[^,=/\\]{1,64}", style):
        raise UserError(
            f"{style[:80]!r} cannot name a style: use 1 to 64 characters, without , = / or \\."
        )


def _read_sentences(path: pathlib.Path, cut: bool) -> Iterator[str]:
    for line in lines.read_lines(path):
        words = tokens.words(line.strip())
        if cut and len(words) > MAX_TOKENS:
            yield from labelled.tokenized_sentences(line.strip())
        elif words:
            yield " ".join(words)


def _held_out(attributes: dict[str, tuple[str, ...]], train: Split, dev: Split) -> np.ndarray:
    """Marks the sentences with the lowest hashes in each style, whatever the order of the rows."""
    held_N = np.zeros(len(train), bool)
    for column, styles in enumerate(attributes.values()):
        for label in range(len(styles)):
            if (dev.labels_NxA[:, column] == label).any():
                continue
            rows = np.flatnonzero(train.labels_NxA[:, column] == label)
            hashes = [zlib.crc32(train.sentences[row].encode()) for row in rows]
            count = min(int(DEV_SHARE * len(rows)), DEV_SENTENCES_PER_STYLE)
            held_N[rows[np.argsort(hashes)[:count]]] = True
    return held_N
