"""Lines of text from files and pipes: the one place where bytes become text."""

import functools
import os
from collections.abc import Iterator
from typing import TextIO

from jaxstyle.errors import UserError

MAX_LINE_CHARACTERS = 100_000

Path = str | os.PathLike[str]


def read_lines(path: Path) -> Iterator[str]:
    """Yields the lines of a UTF-8 file, each with its line ending."""
    try:
        with open(path, encoding="utf-8-sig", newline="") as file:
            yield from checked_lines(file, os.fspath(path))
    except OSError as error:
        raise UserError(f"Cannot read {os.fspath(path)}: {error.strerror}.") from None


def checked_lines(file: TextIO, name: str) -> Iterator[str]:
    """Yields the lines of an open file, never holding more of one than the limit."""
    read = functools.partial(file.readline, MAX_LINE_CHARACTERS + len("\r\n"))
    not_utf8 = UserError(f"{name} is not UTF-8 text. Save it as UTF-8 and try again.")
    try:
        for number, line in enumerate(iter(read, ""), start=1):
            if "\0" in line:
                raise not_utf8
            if len(line) > MAX_LINE_CHARACTERS and len(line.rstrip("\r\n")) > MAX_LINE_CHARACTERS:
                raise UserError(
                    f"{name}, line {number}: longer than the limit of {MAX_LINE_CHARACTERS:,} "
                    "characters. Break it into shorter lines."
                )
            yield line
    except UnicodeDecodeError:
        raise not_utf8 from None
