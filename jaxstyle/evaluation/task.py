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


def normalize(line: str) -> str:
    """Spells raw or tokenised text as the corpus does, so that scores compare words."""
    for pieces, whole in _REPAIRS:
        line = pieces.sub(whole, line)
    return " ".join(tokens.words(line.strip()))


class Direction(NamedTuple):
    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source} to {self.target}"


@dataclasses.dataclass(frozen=True)
class Task:
    """Some directions of transfer on one split. `limit` keeps each style's first sentences."""

    corpus: Corpus
    split: str
    directions: tuple[Direction, ...]
    limit: int | None = None

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        systems: Mapping[str, Outputs],
        split: str = "test",
        limit: int | None = None,
        directions: Iterable[tuple[str, str]] | None = None,
    ) -> "Task":
        """Unless told, takes every direction of each attribute for which there is any output."""
        if split not in SPLITS:
            raise UserError(f"The split to score is dev or test, not {split!r}.")
        if limit is not None and limit < 1:
            raise UserError(f"The limit must be 1 sentence or more, not {limit}.")
        if not systems:
            raise UserError("There is no system to score.")
        possible = tuple(
            Direction(*pair)
            for styles in corpus.attributes.values()
            for pair in itertools.permutations(styles, 2)
            if corpus.sentences(split, pair[0])
        )
        if not possible:
            raise UserError(f"The corpus has no {split} sentences: add {split}.STYLE.txt files.")
        task = cls(corpus, split, possible, limit)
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
        return {
            direction: self._checked(self._whole[direction], f"{self.split}.{direction.source}.txt")
            for direction in self.directions
        }

    @functools.cached_property
    def digest(self) -> str:
        return digest_of(self.sources)

    def read(self, name: str, outputs: Outputs) -> dict[Direction, list[str]]:
        """A system's rewrites in the corpus's spelling, one for each source."""
        return {direction: self._read(name, outputs, direction) for direction in self.directions}

    @functools.cached_property
    def _whole(self) -> dict[Direction, list[str]]:
        return {d: self.corpus.sentences(self.split, d.source) for d in self.directions}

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

    def _read(self, name: str, outputs: Outputs, direction: Direction) -> list[str]:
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
        whole, scored = len(self._whole[direction]), len(self.sources[direction])
        # Blank lines after the last rewrite are an editor's, not outputs.
        while len(rewrites) > whole and not rewrites[-1].strip():
            rewrites.pop()
        if len(rewrites) not in (whole, scored):
            raise UserError(
                f"{where} has {len(rewrites)} lines, but the {self.split} split has {whole} "
                f"{direction.source} sentences"
                + (f" and the first {scored} are scored" if scored < whole else "")
                + ". Give one line for each, with an empty line where there is no output."
            )
        return self._checked(map(normalize, rewrites), where)

    def _checked(self, sentences: Iterable[str], where: str) -> list[str]:
        kept = list(itertools.islice(sentences, self.limit))
        for number, sentence in enumerate(kept, 1):
            if sentence.count(" ") >= MAX_WORDS:
                raise UserError(
                    f"{where}, line {number}: longer than the limit of {MAX_WORDS:,} words."
                )
        return kept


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
