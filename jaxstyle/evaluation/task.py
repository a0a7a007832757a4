"""What is being scored: directions of transfer, their sources, and rewrites lined up with them."""

import dataclasses
import functools
import hashlib
import itertools
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jaxstyle.runtime.errors import UserError
from jaxstyle.text import tokens
from jaxstyle.text.corpus import Corpus
from jaxstyle.text.files import lines
from jaxstyle.text.pairs import Pair

MAX_WORDS = 1000
SPLITS = ("dev", "test")
_NEIGHBOURS, _FEWEST_STRAYS = 3, 5

# A file prefix; or rewrites by source style, or by (source, target) where there are more than two.
Outputs = str | os.PathLike[str] | Mapping[Any, Sequence[str]]

# Pieces that other systems' tokenisers leave, and the corpus's spelling of each.
_REPAIRS = [
    (re.compile(r"n ' t\b"), " n't"),
    (re.compile(r" ' (s|m|d|re|ve|ll)\b"), r" '\1"),
    (re.compile(r"\bnum _ (num|extend)\b"), r"num_\1"),  # The Amazon corpus's numbers.
    (re.compile(r"_ num _"), tokens.NUMBER),
]
_MARK = re.compile(r"[.,!?]|n't")
_MARK_APART = re.compile(r" ([.,!?]|n't)(?!\S)")
_JOINS_LEFT = re.compile(rf"{'|'.join(sorted(tokens.CLITICS))}|[.,!?;:%)]+|''")
_JOINS_RIGHT = ("(", "$", tokens.OPENING_QUOTE)
_WRITTEN = {tokens.OPENING_QUOTE: '"', tokens.CLOSING_QUOTE: '"'}
_I = re.compile(r"\bi\b")
_NUMBER = re.compile(f"{tokens.NUMBER}|num_num")  # The second is the Amazon corpus's.


def normalize(line: str) -> str:
    """Spells raw or tokenised text as the corpus does, so that scores compare words."""
    for pieces, whole in _REPAIRS:
        line = pieces.sub(whole, line)
    return " ".join(tokens.words(line.strip()))


def spelt(words: Sequence[str]) -> list[str]:
    """Each token as people write it, after its space if it has one."""
    found = [
        " " * (before not in _JOINS_RIGHT and not _JOINS_LEFT.fullmatch(word))
        + _WRITTEN.get(word, _I.sub("I", _NUMBER.sub("5", word)))
        for before, word in zip([_JOINS_RIGHT[0], *words], words, strict=False)
    ]
    return [each[:1].upper() + each[1:] for each in found[:1]] + found[1:]


def prose(sentence: str) -> str:
    """A tokenised sentence as people write it, which is what pretrained models have read."""
    return "".join(spelt(sentence.split()))


def is_tokenised(texts: Iterable[str]) -> bool:
    """Whether a system or corpus writes as a tokeniser does, by most of the texts that can tell."""
    telling = [text for text in texts if _MARK.search(text)]
    return 2 * sum(bool(_MARK_APART.search(text)) for text in telling) > len(telling)


class Direction(NamedTuple):
    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source} to {self.target}"


@dataclasses.dataclass(frozen=True)
class Task:
    """Some directions of transfer on one split.

    Attributes:
        limit: Keeps each direction's first sources.
        pairs: Whether the sources are the distinct ones of the split's pairs, whose rewrites are
            then references. Otherwise they are all of its sentences.
    """

    corpus: Corpus
    split: str
    directions: tuple[Direction, ...]
    limit: int | None = None
    pairs: bool = False

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        systems: Mapping[str, Outputs],
        split: str = "test",
        limit: int | None = None,
        directions: Iterable[tuple[str, str]] | None = None,
        pairs: bool = False,
    ) -> "Task":
        """Unless told, takes every direction of each attribute for which there is any output."""
        if split not in SPLITS:
            raise UserError(f"The split to score is dev or test, not {split!r}.")
        if limit is not None and limit < 1:
            raise UserError(f"The limit must be 1 sentence or more, not {limit}.")
        if not systems:
            raise UserError("There is no system to score.")
        possible = _possible(corpus, split, pairs)
        task = cls(corpus, split, possible, limit, pairs)
        if directions is not None:
            asked = {Direction(*pair) for pair in directions}
            if not asked or not asked <= set(possible):
                raise UserError(f"Choose directions from: {', '.join(map(str, possible))}.")
            return dataclasses.replace(task, directions=tuple(d for d in possible if d in asked))
        given = {
            task.attribute(direction)
            for direction, outputs in itertools.product(possible, systems.values())
            if task._find(outputs, direction) is not None
        }
        chosen = tuple(d for d in possible if task.attribute(d) in given)
        return dataclasses.replace(task, directions=chosen or possible)

    def attribute(self, direction: Direction) -> int:
        """The place, among the corpus's attributes, of the one that a direction changes."""
        attributes = self.corpus.attributes.values()
        return next(n for n, styles in enumerate(attributes) if direction.source in styles)

    def styles(self, direction: Direction) -> tuple[str, ...]:
        return list(self.corpus.attributes.values())[self.attribute(direction)]

    @functools.cached_property
    def sources(self) -> dict[Direction, list[str]]:
        """In the corpus's spelling."""
        if self.pairs:
            where = f"The {self.split} pairs' sources"
            return {d: self._checked(map(normalize, raw), where) for d, raw in self._whole.items()}
        return {
            d: self._checked(
                self.corpus.sentences(self.split, d.source), f"{self.split}.{d.source}.txt"
            )
            for d in self.directions
        }

    @property
    def raw_sources(self) -> dict[Direction, list[str]]:
        """The same, as they were written."""
        return {direction: raw[: self.limit] for direction, raw in self._whole.items()}

    @functools.cached_property
    def references(self) -> list[dict[Direction, list[str]]]:
        """The pairs' rewrites. A source with fewer repeats its own, which changes no score."""
        found: dict[tuple[Direction, str], list[str]] = {
            (d, source): [] for d, raw in self.raw_sources.items() for source in raw
        }
        for direction, rows in self._rows.items():
            for row in rows:
                found.get((direction, row.source), []).append(normalize(row.target))
        most = max(map(len, found.values()))
        return [
            {
                d: [found[d, source][n % len(found[d, source])] for source in raw]
                for d, raw in self.raw_sources.items()
            }
            for n in range(most)
        ]

    @functools.cached_property
    def digest(self) -> str:
        return digest_of(self.sources)

    def read(self, name: str, outputs: Outputs) -> dict[Direction, list[str]]:
        """A system's rewrites in the corpus's spelling, one for each source."""
        found = {direction: self._read(name, outputs, direction) for direction in self.directions}
        return {d: self._checked(map(normalize, own), where) for d, (own, where) in found.items()}

    def read_raw(self, name: str, outputs: Outputs) -> dict[Direction, list[str]]:
        """The same, as they were written."""
        return {d: self._read(name, outputs, d)[0][: self.limit] for d in self.directions}

    def path(self, prefix: str | os.PathLike[str], direction: Direction) -> Path:
        """The usual name of a direction's file."""
        return _path(prefix, self._keys(direction)[0])

    @functools.cached_property
    def _rows(self) -> dict[Direction, list[Pair]]:
        pairs = self.corpus.pairs[self.split] if self.pairs else []
        return {
            d: [pair for pair in pairs if (pair.source_style, pair.target_style) == d]
            for d in self.directions
        }

    @functools.cached_property
    def _whole(self) -> dict[Direction, list[str]]:
        if self.pairs:
            return {d: list(dict.fromkeys(p.source for p in own)) for d, own in self._rows.items()}
        return {d: self.corpus.raw_sentences(self.split, d.source) for d in self.directions}

    def _keys(self, direction: Direction) -> list[tuple[str, ...]]:
        """The names that a direction goes by, the usual one first."""
        short = [(direction.source,)] if len(self.styles(direction)) == 2 else []
        return [*short, direction]

    def _find(self, outputs: Outputs, direction: Direction) -> Path | Sequence[str] | None:
        for key in self._keys(direction):
            if isinstance(outputs, Mapping):
                if (found := outputs.get(key if len(key) > 1 else key[0])) is not None:
                    return found
            elif _path(outputs, key).exists():
                return _path(outputs, key)
        return None

    def _read(self, name: str, outputs: Outputs, direction: Direction) -> tuple[list[str], str]:
        """A direction's rewrites, and what messages call them."""
        found, key = self._find(outputs, direction), self._keys(direction)[0]
        if found is None:
            if isinstance(outputs, Mapping):
                missing = f"key {tuple(key) if len(key) > 1 else key[0]!r}"
            else:
                missing = f"file {_path(outputs, key)}"
            raise UserError(f"{name} has no rewrites from {direction}: there is no {missing}.")
        where = str(found) if isinstance(found, Path) else f"{name} ({direction})"
        if isinstance(found, str):
            raise UserError(f"{where} must be a list of sentences, not one string.")
        rewrites = _lines(found) if isinstance(found, Path) else list(found)
        return self._lined_up(rewrites, direction, where), where

    def _lined_up(self, rewrites: list[str], direction: Direction, where: str) -> list[str]:
        """One for each source. Where each row of pairs has one, a source's first row counts."""
        whole, scored = len(self._whole[direction]), len(self.sources[direction])
        rows = self._rows[direction]
        past = [n for n, each in enumerate(rewrites) if n >= whole and each.strip()]
        if past and past[-1] < len(rows) <= len(rewrites):
            first: dict[str, str] = {}
            for row, rewrite in zip(rows, rewrites, strict=False):
                first.setdefault(row.source, rewrite)
            return list(first.values())
        # Blank lines after the last rewrite are an editor's, not outputs.
        while len(rewrites) > whole and not rewrites[-1].strip():
            rewrites.pop()
        if len(rewrites) not in (whole, scored):
            raise UserError(
                f"{where} has {len(rewrites)} lines, but the {self.split} split has {whole} "
                f"{'distinct ' * self.pairs}{direction.source} sentences"
                + (f" and the first {scored} are scored" if scored < whole else "")
                + ". Give one line for each, with an empty line where there is no output."
                + " `jaxstyle evaluate --write_sources=PREFIX` lists them." * self.pairs
            )
        return rewrites

    def _checked(self, sentences: Iterable[str], where: str) -> list[str]:
        kept = list(itertools.islice(sentences, self.limit))
        for number, sentence in enumerate(kept, 1):
            if sentence.count(" ") >= MAX_WORDS:
                raise UserError(
                    f"{where}, line {number}: longer than the limit of {MAX_WORDS:,} words."
                )
        return kept


def _possible(corpus: Corpus, split: str, pairs: bool) -> tuple[Direction, ...]:
    """The directions for which a split has sources."""
    every = [
        Direction(*pair)
        for styles in corpus.attributes.values()
        for pair in itertools.permutations(styles, 2)
    ]
    if pairs:
        given = {(pair.source_style, pair.target_style) for pair in corpus.pairs[split]}
        if not given:
            raise UserError(f"The corpus has no {split} pairs.")
        return tuple(direction for direction in every if direction in given)
    found = tuple(direction for direction in every if corpus.sentences(split, direction.source))
    if not found:
        raise UserError(f"The corpus has no {split} sentences: add {split}.STYLE.txt files.")
    return found


def digest_of(*texts: Mapping[Direction, list[str]]) -> str:
    """A short hash of sentences, for a signature."""
    digest = hashlib.sha256()
    for text in texts:
        digest.update(repr(list(text.items())).encode())
    return digest.hexdigest()[:8]


def lines_up(sources: Sequence[str], rewrites: Sequence[str]) -> bool:
    """Whether most rewrites share more words with their own source than with those near it."""
    words = [set(source.split()) for source in sources]
    own = other = 0
    for row, rewrite in enumerate(set(each.split()) for each in rewrites):
        near = range(max(row - _NEIGHBOURS, 0), min(row + _NEIGHBOURS + 1, len(words)))
        shared = {n: len(rewrite & words[n]) / max(len(rewrite | words[n]), 1) for n in near}
        lead = shared.pop(row) - max(shared.values(), default=0)
        own, other = own + (lead > 0), other + (lead < 0)
    return other < _FEWEST_STRAYS or own >= 2 * other


def _lines(path: Path) -> list[str]:
    try:
        return list(lines.read_lines(path))
    except lines.EncodingError as error:
        raise UserError(f"{error.problem} Save outputs and references as UTF-8.") from None


def _path(prefix: str | os.PathLike[str], key: tuple[str, ...]) -> Path:
    return Path(".".join([os.fspath(prefix), *key, "txt"]))
