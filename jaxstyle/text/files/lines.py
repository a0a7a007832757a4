"""Lines of text from files and pipes: the one place where bytes become text."""

import functools
import os
from collections.abc import Iterator
from typing import TextIO

from jaxstyle.runtime.errors import UserError

MAX_LINE_CHARACTERS = 100_000

Path = str | os.PathLike[str]


def read_lines(source: Path | int, *, keep_bom: bool = False) -> Iterator[str]:
    """Yields the lines of a UTF-8 file or open file descriptor, each with its line ending."""
    encoding = "utf-8" if keep_bom else "utf-8-sig"
    try:
        with open(source, encoding=encoding, newline="", closefd=not isinstance(source, int)) as f:
            yield from _checked(f, name_of(source))
    except OSError as error:
        raise UserError(f"Cannot read {name_of(source)}: {error.strerror}.") from None


def name_of(source: Path | int) -> str:
    """What messages call a source of lines."""
    return "the input" if isinstance(source, int) else os.fspath(source)


def _checked(file: TextIO, name: str) -> Iterator[str]:
    """Yields the lines of an open file, never holding more of one than the limit."""
    read = functools.partial(file.readline, MAX_LINE_CHARACTERS + len("\r\n"))
    try:
        for number, line in enumerate(iter(read, ""), start=1):
            if "\0" in line:
                raise UserError(
                    f"Line {number} of {name} holds a NUL character, as binary and UTF-16 files "
                    "do. Save it as UTF-8 text."
                )
            if len(line) > MAX_LINE_CHARACTERS and len(line.rstrip("\r\n")) > MAX_LINE_CHARACTERS:
                raise UserError(
                    f"Line {number} of {name} is longer than the limit of {MAX_LINE_CHARACTERS:,} "
                    "characters. Break it into shorter lines."
                )
            yield line
    except UnicodeDecodeError:
        raise UserError(f"Cannot read {name}: it is not UTF-8 text. Save it as UTF-8.") from None
