"""Reads CSV and TSV files by the names of their columns."""

import csv
import functools
import itertools
from collections.abc import Iterator, Sequence

from jaxstyle.runtime.errors import UserError
from jaxstyle.text.files.lines import MAX_LINE_CHARACTERS
from jaxstyle.text.files.records import BOM, Record, find_column, fold, missing_column

DELIMITERS = ",\t;|"
HEADER_SEARCH_LINES = 30  # A title or notes may stand above the header.

_FORMULA_STARTS = ("=", "+", "-", "@")


def read(
    lines: Iterator[str], wanted: Sequence[str], name: str, delimiter: str
) -> Iterator[Record]:
    """Yields every row. The header is the first line with the wanted columns.

    The delimiter is the one that splits that line best, and `delimiter` among equals.
    """
    above, names, delimiter = _find_header(lines, wanted, name, delimiter)
    places = [i for column in wanted if (i := find_column(names, column, name)) is not None]
    yield Record("".join(above))
    for number, raw, cells in _rows(lines, len(above) + 1, name, delimiter):
        if not any(map(str.strip, cells)) or _same_names(cells, names):
            yield Record(raw)
            continue
        if any(map(str.strip, cells[len(names) :])):
            raise UserError(
                f"Line {number} of {name} has {len(cells)} cells, but the header has {len(names)}. "
                f"Put double quotes around any text that holds {delimiter!r}."
            )
        padded = cells + [""] * (len(names) - len(cells))
        others = {column: padded[i] for i, column in enumerate(names) if i != places[0]}
        splice = functools.partial(_splice, raw, cells, places[0], delimiter)
        yield Record(raw, tuple(padded[i] for i in places), others, splice)


def _find_header(
    lines: Iterator[str], wanted: Sequence[str], name: str, usual: str
) -> tuple[list[str], list[str], str]:
    """Reads up to the header. Returns those lines, the column names and the delimiter."""
    above: list[str] = []
    closest: list[str] = []

    def found(names: list[str]) -> int:
        return len({*map(fold, names)} & {*map(fold, wanted)})

    for line in itertools.islice(lines, HEADER_SEARCH_LINES):
        above.append(line)
        splits = {
            delimiter: next(
                csv.reader([line.lstrip(BOM)], delimiter=delimiter, skipinitialspace=True)
            )
            for delimiter in usual + DELIMITERS
        }
        delimiter = max(splits, key=lambda d: (found(splits[d]), len(splits[d])))
        names = splits[delimiter]
        if found(names) == len({*map(fold, wanted)}):
            return above, names, delimiter
        if (found(names), len(names) > 1) > (found(closest), len(closest) > 1) or not closest:
            closest = names
    absent = next(column for column in wanted if fold(column) not in map(fold, closest))
    raise missing_column(closest, absent, name)


def _rows(
    lines: Iterator[str], number: int, name: str, delimiter: str
) -> Iterator[tuple[int, str, list[str]]]:
    """Yields each row's first line number, raw text and cells."""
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

    reader = csv.reader(taking(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            if delimiter != "\t" or len(taken) > 1:
                raise UserError(
                    f"The row at line {number} of {name} has a stray or unclosed double quote. "
                    'Close each quoted cell, and write a quote inside one as "".'
                ) from None
            # Many TSV files quote nothing, so a cell may open with a quotation.
            cells = [cell.lstrip(" ") for cell in taken[0].rstrip("\r\n").split("\t")]
        yield number, "".join(taken), cells
        number, size = number + len(taken), 0
        taken.clear()


def _same_names(cells: list[str], names: list[str]) -> bool:
    """Files joined end to end repeat their header."""
    return len(cells) > 1 and [cells[0].lstrip(BOM), *cells[1:]] == names


def _splice(raw: str, cells: list[str], place: int, delimiter: str, text: str) -> str:
    """Replaces one cell of a raw row, and leaves the others as they were written."""
    start = end = -1
    for cell in cells[: place + 1]:
        start = end + 1
        while raw.startswith(" ", start):
            start += 1
        was_quoted = raw.startswith(_quoted(cell), start)
        end = start + len(_quoted(cell) if was_quoted else cell)
    if text.lstrip().startswith(_FORMULA_STARTS) and text.lstrip()[:1] != cell.lstrip()[:1]:
        text = f"'{text}"  # An edit must not turn a cell into a formula.
    needs_quotes = any(c in text and c not in cell for c in f'{delimiter}"\r\n') or (
        text.startswith('"') and not cell.startswith('"')
    )
    return raw[:start] + (_quoted(text) if was_quoted or needs_quotes else text) + raw[end:]


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'
