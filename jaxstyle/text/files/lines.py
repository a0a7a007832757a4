"""Lines of text from files and pipes: the one place where bytes become text."""

import functools
import gzip
import os
import zlib
from collections.abc import Iterator
from typing import TextIO

from jaxstyle.runtime.errors import UserError

MAX_LINE_CHARACTERS = 100_000
BOM = "\ufeff"
GZIP = ".gz"

Path = str | os.PathLike[str]


class EncodingError(UserError):
    """A file is not text in the encoding that it was read in."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.problem = problem

    def __str__(self) -> str:
        return (
            f"{self.problem} Save it as UTF-8, or name its encoding, "
            "as in --encoding=windows-1252 or --encoding=utf-16."
        )


def read_lines(
    source: Path | int, encoding: str | None = None, *, keep_bom: bool = False
) -> Iterator[str]:
    """Yields the lines of a file or file descriptor, each with its ending. UTF-8 unless told."""
    name, encoding = name_of(source), encoding or "UTF-8"
    try:
        with _open(source, encoding) as file:
            for number, line in enumerate(_checked(file, name)):
                if line := line if number or keep_bom else line.removeprefix(BOM):
                    yield line
    except UnicodeError:
        raise EncodingError(f"Cannot read {name}: it is not {encoding} text.") from None
    except LookupError:
        raise UserError(f"{encoding!r} is not the name of a text encoding.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UserError(f"Cannot read {name}: it is not a whole gzip file.") from None
    except OSError as error:
        raise UserError(f"Cannot read {name}: {error.strerror}.") from None


def name_of(source: Path | int) -> str:
    """What messages call a source of lines."""
    return "the input" if isinstance(source, int) else os.fspath(source)


def _open(source: Path | int, encoding: str) -> TextIO:
    if not isinstance(source, int) and os.fspath(source).lower().endswith(GZIP):
        return gzip.open(source, "rt", encoding=encoding, newline="")
    return open(source, encoding=encoding, newline="", closefd=not isinstance(source, int))


def _checked(file: TextIO, name: str) -> Iterator[str]:
    """Yields the lines of an open file, never holding more of one than the limit."""
    read = functools.partial(file.readline, MAX_LINE_CHARACTERS + len("\r\n"))
    for number, line in enumerate(iter(read, ""), start=1):
        if "\0" in line:
            raise EncodingError(
                f"Line {number} of {name} holds a NUL character, as binary and UTF-16 files do."
            )
        if len(line) > MAX_LINE_CHARACTERS and len(line.rstrip("\r\n")) > MAX_LINE_CHARACTERS:
            raise UserError(
                f"Line {number} of {name} is longer than the limit of {MAX_LINE_CHARACTERS:,} "
                "characters. Break it into shorter lines."
            )
        yield line
