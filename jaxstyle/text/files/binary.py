"""Reads Parquet files and Excel workbooks. Their rows are written back as CSV."""

import contextlib
import csv
import datetime
import functools
import io
import itertools
import json
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from jaxstyle.runtime.errors import UserError
from jaxstyle.text.files import grid
from jaxstyle.text.files.lines import MAX_LINE_CHARACTERS
from jaxstyle.text.files.records import Record, as_text

_BATCH_ROWS = 1024


def read_parquet(path: str, wanted: grid.Wanted) -> Iterator[Record]:
    import pyarrow as pa
    from pyarrow import parquet

    def values(column: Any) -> list[Any]:
        # Python's own times have no nanoseconds.
        if pa.types.is_duration(column.type):
            counts = column.cast(pa.int64()).tolist()
            return [None if n is None else f"{n}{column.type.unit}" for n in counts]
        return (column.cast(pa.string()) if pa.types.is_temporal(column.type) else column).tolist()

    with _reading(path, "Parquet file"), open(path, "rb") as file:
        table = parquet.ParquetFile(file)
        if not grid.is_header(names := table.schema_arrow.names, wanted):
            raise grid.no_header([names], wanted, path)
        batches = table.iter_batches(_BATCH_ROWS)
        rows = (row for each in batches for row in zip(*map(values, each.columns), strict=True))
        yield from _records([names], rows, wanted, path)


def read_workbook(path: str, wanted: grid.Wanted) -> Iterator[Record]:
    """Reads the one visible sheet with the columns. A formula reads as its last saved value."""
    import openpyxl

    with _reading(path, "Excel workbook"), open(path, "rb") as file:
        with warnings.catch_warnings(action="ignore"):  # They concern styles, which are not read.
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        tried, found = [], {}
        for sheet in (each for each in book.worksheets if each.sheet_state == "visible"):
            head, rows = [], _sheet_rows(sheet)
            for row in itertools.islice(rows, grid.HEADER_SEARCH_ROWS):
                head.append(row)
                tried.append([*map(_text, row)])
                if grid.is_header(tried[-1], wanted):
                    found[sheet.title] = head, rows
                    break
        if not found:
            raise grid.no_header(tried, wanted, path)
        if len(found) > 1:
            raise UserError(
                f"{path} has such a table in several sheets: {', '.join(map(repr, found))}. "
                "Hide all but one, or save each as a file."
            )
        yield from _records(*found.popitem()[1], wanted, path)


def _sheet_rows(sheet: Any) -> Iterator[list[Any]]:
    from openpyxl.utils.escape import unescape

    def plain(value: Any) -> Any:
        if isinstance(value, datetime.datetime) and value.time() == datetime.time():
            return value.date()
        return unescape(value) if isinstance(value, str) else value

    sheet.reset_dimensions()  # Some programs save a wrong size, which would cut the table short.
    return ([*map(plain, row)] for row in sheet.iter_rows(values_only=True))


@contextlib.contextmanager
def _reading(path: str, kind: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # The libraries raise a dozen kinds for a damaged file.
        cause = getattr(error, "strerror", None) or f"it is damaged, locked or no {kind}"
        raise UserError(f"Cannot read {path}: {cause}.") from None


def _records(
    head: Sequence[Sequence[Any]], rows: Iterable[Sequence[Any]], wanted: grid.Wanted, path: str
) -> Iterator[Record]:
    def row_of(values: Sequence[Any]) -> grid.Row:
        values = [*values, *[None] * (len(names) - len(values))]
        splice = functools.partial(_splice, values)
        return grid.Row(_csv(values), [*map(_text, values)], splice, values)

    names = [*map(_text, head[-1])]
    records = grid.records("".join(map(_csv, head)), names, map(row_of, rows), wanted, path)
    for number, record in enumerate(records, start=len(head)):
        if any(len(value) > MAX_LINE_CHARACTERS for value in record.values):
            raise UserError(
                f"Row {number} of {path} has a cell longer than the limit of "
                f"{MAX_LINE_CHARACTERS:,} characters."
            )
        yield record


def _splice(values: Sequence[Any], place: int, text: str) -> str:
    return _csv([*values[:place], text, *values[place + 1 :]])


def _csv(values: Sequence[Any]) -> str:
    line = io.StringIO()
    texts = (as_text(_text(v)) if isinstance(v, str | bytes) else _text(v) for v in values)
    csv.writer(line).writerow(texts)
    return line.getvalue()


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=_text)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if value is None else str(value)
