"""Reads plain text, CSV, TSV, JSON Lines, Parquet and Excel files through one interface."""

import itertools
import os
import re
from collections.abc import Iterator, Sequence

from jaxstyle.runtime.errors import UserError
from jaxstyle.text.files import binary, delimited, grid, json_lines, lines
from jaxstyle.text.files.lines import BOM
from jaxstyle.text.files.records import Record

TEXT_COLUMN, LABEL_COLUMN = "text", "label"
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_BINARY = {".parquet": binary.read_parquet, ".xlsx": binary.read_workbook}
_UNREADABLE_SUFFIXES = (".xls", ".xlsb", ".xlsm", ".ods", ".numbers")
_NAME = r'(?:"[^"]{0,40}"|\w[\w ()#/%-]{0,39})'
_TABLE_START = re.compile(rf'\{{\s*"[^"]*"\s*:.*|(?i:text)|{_NAME}?(?:[,;\t|]{_NAME})+[,;\t|]*')


def read_texts(
    source: lines.Path | int, text_column: str | None = None, encoding: str | None = None
) -> Iterator[Record]:
    """Yields a text file's lines, or a table's rows if a column is named or the suffix says so."""
    if text_column is not None or is_table(source):
        return read_table(source, [text_column or TEXT_COLUMN], encoding)
    return map(line_record, lines.read_lines(source, encoding, keep_bom=True))


def read_table(
    source: lines.Path | int, columns: Sequence[str], encoding: str | None = None
) -> Iterator[Record]:
    """Yields the rows of a table, with the values of some columns."""
    return _records(source, columns, encoding)


def read_columns(
    source: lines.Path | int, encoding: str | None = None
) -> Iterator[tuple[str, ...]]:
    """Yields the names of a table's columns, then the cells of each row that is not blank.

    The header is the first row with two names or more. Columns with no name are left out.
    """
    return (record.values for record in _records(source, None, encoding) if record.values)


def is_table(source: lines.Path | int) -> bool:
    """Whether a file's suffix is that of a table."""
    return _suffix(source) in (".csv", ".tsv", *_JSON_SUFFIXES, *_BINARY, *_UNREADABLE_SUFFIXES)


def starts_a_table(line: str) -> bool:
    """Whether a line looks like a header or a JSON object, rather than like prose."""
    return bool(_TABLE_START.fullmatch(line))


def line_record(line: str) -> Record:
    """A line of plain text, whose byte-order mark and ending are no part of its value."""
    bom = BOM if line.startswith(BOM) else ""
    text = line[len(bom) :].rstrip("\r\n")
    return Record(line, (text,), None, lambda new: bom + new + line[len(bom) + len(text) :])


def _records(
    source: lines.Path | int, wanted: grid.Wanted, encoding: str | None
) -> Iterator[Record]:
    name, suffix = lines.name_of(source), _suffix(source)
    if suffix in _UNREADABLE_SUFFIXES:
        raise UserError(f"Cannot read {name}. Save it as .xlsx, or as CSV in UTF-8.")
    if suffix in _BINARY:
        if not name.lower().endswith(suffix):
            raise UserError(f"Unpack {name} first: a {suffix} file cannot be read through gzip.")
        yield from _BINARY[suffix](name, wanted)
        return
    rest = lines.read_lines(source, encoding, keep_bom=True)
    head = []
    for line in rest:
        head.append(line)
        if opening := line.lstrip(BOM).strip():
            break
    else:
        raise UserError(f"There is nothing in {name}: it is empty.")
    if opening.startswith("{") or suffix in _JSON_SUFFIXES:
        yield from json_lines.read(itertools.chain(head, rest), wanted, name)
    else:
        usual = "\t" if suffix == ".tsv" else ","
        yield from delimited.read(itertools.chain(head, rest), wanted, name, usual)


def _suffix(source: lines.Path | int) -> str:
    name = "" if isinstance(source, int) else os.fspath(source).lower()
    return os.path.splitext(name.removesuffix(lines.GZIP))[1]
