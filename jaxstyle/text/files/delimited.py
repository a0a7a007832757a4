"""Reads CSV and TSV files by the names of their columns."""

import csv
import functools
import itertools
from collections.abc import Iterator

from jaxstyle.runtime.errors import UserError
from jaxstyle.text.files import grid
from jaxstyle.text.files.lines import BOM, MAX_LINE_CHARACTERS
from jaxstyle.text.files.records import Record, as_text

DELIMITERS = ",\t;|"
_NO_DELIMITER = "\0"  # No line holds one.


def read(lines: Iterator[str], wanted: grid.Wanted, name: str, delimiter: str) -> Iterator[Record]:
    """Yields every row. The header is the first row with the wanted columns.

    The delimiter is the one that splits that row best, and `delimiter` among equals.
    """
    seen: list[str] = []
    tried: list[list[str]] = []
    start = 0
    while len(tried) < grid.HEADER_SEARCH_ROWS and next(_from(start, seen, lines), ""):
        splits = {d: _header_row(start, seen, lines, d) for d in delimiter + DELIMITERS}
        best = max(splits, key=lambda d: (grid.matches(splits[d][0], wanted), len(splits[d][0])))
        names, start = splits[best]
        if grid.is_header(names, wanted):
            rows = _rows(itertools.chain(seen[start:], lines), start + 1, name, best, len(names))
            return grid.records("".join(seen[:start]), names, rows, wanted, name)
        tried.append(names)
    raise grid.no_header(tried, wanted, name)


def _from(start: int, seen: list[str], lines: Iterator[str]) -> Iterator[str]:
    """The lines from one on. A line is read only when it is needed, and is kept in `seen`."""
    for place in range(start, start + grid.HEADER_SEARCH_ROWS):
        if place == len(seen):
            seen += itertools.islice(lines, 1)
        if place == len(seen):
            return
        yield seen[place].lstrip(BOM) or "\n"


def _header_row(
    start: int, seen: list[str], lines: Iterator[str], delimiter: str
) -> tuple[list[str], int]:
    """The cells of the row that starts at a line, and the place of the line after it."""
    parse = functools.partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
    reader = parse(_from(start, seen, lines), strict=True)
    try:
        return next(reader), start + reader.line_num
    except csv.Error:
        return next(parse([seen[start].lstrip(BOM)])), start + 1


def _rows(
    lines: Iterator[str], number: int, name: str, delimiter: str, width: int
) -> Iterator[grid.Row]:
    """Yields the rows from the line of some `number` on, under a header of `width` cells."""
    taken: list[str] = []
    size = 0

    def taking() -> Iterator[str]:
        nonlocal size
        for line in lines:
            taken.append(line)
            size += len(line)
            if len(taken) > 1 and size > MAX_LINE_CHARACTERS:
                raise UserError(
                    f"The row at line {number} of {name} is longer than the limit of "
                    f"{MAX_LINE_CHARACTERS:,} characters. Is a double quote left open?"
                )
            yield line

    divider = delimiter if width > 1 else _NO_DELIMITER
    reader = csv.reader(taking(), delimiter=divider, skipinitialspace=True, strict=True)
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            if divider not in ("\t", _NO_DELIMITER) or len(taken) > 1:
                raise UserError(
                    f"The row at line {number} of {name} has a stray or unclosed double quote. "
                    'Close each quoted cell, and write a quote inside one as "".'
                ) from None
            # Many such files quote nothing, so a cell may open with a quotation.
            cells = [cell.lstrip(" ") for cell in taken[0].rstrip("\r\n").split(divider)]
        if len(taken) > 1 and divider == "\t" and _joins_rows(taken, width):
            raise UserError(
                f"The row at line {number} of {name} has a stray double quote, which would join it "
                f"to line {number + len(taken) - 1}. Remove it, or save the table as CSV."
            )
        if any(map(str.strip, cells[width:])):
            raise UserError(
                f"Line {number} of {name} has {len(cells)} cells, but the header has {width}. "
                f"Put double quotes around any text that holds {delimiter!r}."
            )
        raw = "".join(taken)
        yield grid.Row(raw, cells, functools.partial(_splice, raw, cells, delimiter))
        number, size = number + len(taken), 0
        taken.clear()


def _joins_rows(taken: list[str], width: int) -> bool:
    """Whether the lines that quotes hold together in a TSV file are whole rows without them."""
    tabs = [line.count("\t") for line in taken]
    return tabs.count(width - 1) > 1 and max(tabs) < width


def _splice(raw: str, cells: list[str], delimiter: str, place: int, text: str) -> str:
    """Replaces one cell of a raw row, and leaves the others as they were written."""
    start = end = -1
    for cell in cells[: place + 1]:
        start = end + 1
        while raw.startswith(" ", start):
            start += 1
        was_quoted = raw.startswith(_quoted(cell), start)
        end = start + len(_quoted(cell) if was_quoted else cell)
    if text.lstrip()[:1] != cell.lstrip()[:1]:
        text = as_text(text)  # An edit must not turn a cell into a formula.
    needs_quotes = any(c in text and c not in cell for c in f'{delimiter}"\r\n') or (
        text.startswith('"') and not cell.startswith('"')
    )
    return raw[:start] + (_quoted(text) if was_quoted or needs_quotes else text) + raw[end:]


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'
