"""Word vectors, and a reader of GloVe and word2vec files that keeps only the words asked for."""

import dataclasses
import functools
import gzip
import itertools
import zlib
from collections.abc import Callable, Iterator, Set
from pathlib import Path
from typing import IO, Any

import numpy as np

from jaxstyle.runtime.errors import UserError

MAX_DIMENSIONS = 10_000
_MAX_LINE = 32 * MAX_DIMENSIONS

# A word, and a function that parses its vector: most of a large file is never needed.
_Entry = tuple[bytes, Callable[[], np.ndarray]]


@dataclasses.dataclass(frozen=True)
class WordVectors:
    """`rows` gives each word's row of `table_VxD`; `name` says where the vectors came from."""

    name: str
    rows: dict[str, int]
    table_VxD: np.ndarray


def read_vectors(path: Path, wanted: Set[str]) -> WordVectors:
    """Reads the vectors of the `wanted` lower-case words, in one pass.

    A name ending in .bin is word2vec's binary format. Any other is text: GloVe, or word2vec and
    fastText with their header line. Either may end in .gz. A word that the file has only with
    capitals takes the first such spelling's vector.
    """
    found: dict[str, np.ndarray] = {}
    entries = _binary_entries if path.name.removesuffix(".gz").endswith(".bin") else _text_entries
    opener: Any = gzip.open if path.suffix == ".gz" else open
    count = 0
    try:
        with opener(path, "rb") as file:
            for spelling, parse in entries(file):
                count += 1
                word = spelling.decode("utf-8", errors="replace")
                lower = word.lower()
                if lower in wanted and (word == lower or lower not in found):
                    found[lower] = parse()
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"Cannot read the word vectors in {path}: {error}") from error
    except ValueError as error:
        raise UserError(
            f"{path} is not a GloVe or word2vec file in UTF-8 (a binary one must be named .bin): "
            f"{error}."
        ) from error
    if not found:
        raise UserError(f"None of the {count:,} words in {path} occurs in the text to score.")
    table_VxD = np.stack(list(found.values()))
    if not np.isfinite(table_VxD).all():
        raise UserError(f"{path} holds a vector with NaN or infinity in it.")
    name = f"{path.name} ({count} x {table_VxD.shape[1]})"
    return WordVectors(name, {word: row for row, word in enumerate(found)}, table_VxD)


def _header(line: bytes) -> tuple[int, int] | None:
    """The word count and the dimensions, if this is word2vec's first line."""
    fields = line.split()
    if len(fields) != 2 or not all(field.isdigit() for field in fields):
        return None
    count, dimensions = map(int, fields)
    if not 0 < dimensions <= MAX_DIMENSIONS:
        raise ValueError(f"it has {dimensions} dimensions, and the limit is {MAX_DIMENSIONS:,}")
    return count, dimensions


def _text_entries(file: IO[bytes]) -> Iterator[_Entry]:
    lines = filter(bytes.strip, iter(lambda: file.readline(_MAX_LINE), b""))
    first = next(lines, b"").removeprefix(b"\xef\xbb\xbf")
    if header := _header(first):
        promised, dimensions = header
    else:
        promised, dimensions = 0, len(first.split()) - 1
        lines = filter(None, itertools.chain([first], lines))
    if dimensions < 1:
        raise ValueError("it does not start with a word and its numbers")
    count = 0
    for count, line in enumerate(lines, 1):
        # Split from the right: a few of GloVe's words hold spaces.
        word, *numbers = line.rsplit(maxsplit=dimensions)
        if len(numbers) != dimensions:
            raise ValueError(f"vector {count} has {len(numbers)} numbers, not {dimensions}")
        yield word.strip(), functools.partial(np.array, numbers, np.float32)
    if count < promised:
        raise ValueError(f"it ends after {count} of its {promised} vectors")


def _binary_entries(file: IO[bytes]) -> Iterator[_Entry]:
    header = _header(file.readline(_MAX_LINE))
    if header is None:
        raise ValueError("its first line is not a word count and a size")
    promised, dimensions = header
    for count in range(promised):
        letters = itertools.islice(iter(lambda: file.read(1), b" "), _MAX_LINE)
        word, numbers = b"".join(letters), file.read(4 * dimensions)
        if len(numbers) < 4 * dimensions:
            raise ValueError(f"it ends after {count} of its {promised} vectors")
        yield word.strip(), functools.partial(np.frombuffer, numbers, "<f4")
