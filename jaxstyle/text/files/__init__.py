"""Reads plain text, CSV, TSV and JSON Lines through one interface."""

import itertools
import os
import pathlib
from collections.abc import Iterator, Sequence

from jaxstyle.runtime.errors import UserError
from jaxstyle.text.files import delimited, json_lines, lines
from jaxstyle.text.files.records import BOM, Record

TEXT_COLUMN, LABEL_COLUMN = "text", "label"
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_TABLE_SUFFIXES = (".csv", ".tsv", *_JSON_SUFFIXES)
_SPREADSHEET_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers", ".parquet")


def read_texts(source: lines.Path | int, text_column: str | None = None) -> Iterator[Record]:
    """Yields a text file's lines, or a table's rows if a column is named or the suffix says so."""
    if text_column is not None or is_table(source):
        return read_table(source, [text_column or TEXT_COLUMN])
    return map(line_record, lines.read_lines(source, keep_bom=True))


def is_table(source: lines.Path | int) -> bool:
    """Whether a file's suffix is that of a table."""
    return _suffix(source) in _TABLE_SUFFIXES + _SPREADSHEET_SUFFIXES


def line_record(line: str) -> Record:
    """A line of plain text, whose byte-order mark and ending are no part of its value."""
    bom = BOM if line.startswith(BOM) else ""
    text = line[len(bom) :].rstrip("\r\n")
    return Record(line, (text,), None, lambda new: bom + new + line[len(bom) + len(text) :])


def read_table(source: lines.Path | int, columns: Sequence[str]) -> Iterator[Record]:
    """Yields the rows of a CSV, TSV or JSON Lines file, with the values of some columns."""
    name, suffix = lines.name_of(source), _suffix(source)
    if suffix in _SPREADSHEET_SUFFIXES:
        raise UserError(f"Cannot read {name}. Save it as CSV in UTF-8.")
    rest = lines.read_lines(source, keep_bom=True)
    head = []
    for line in rest:
        head.append(line)
        if opening := line.lstrip(BOM).strip():
            break
    else:
        raise UserError(f"There is nothing in {name}: it is empty.")
    if opening.startswith("{") or suffix in _JSON_SUFFIXES:
        yield from json_lines.read(itertools.chain(head, rest), columns, name)
    else:
        usual = "\t" if suffix == ".tsv" else ","
        yield from delimited.read(itertools.chain(head, rest), columns, name, usual)


def _suffix(source: lines.Path | int) -> str:
    return "" if isinstance(source, int) else pathlib.PurePath(os.fspath(source)).suffix.lower()
