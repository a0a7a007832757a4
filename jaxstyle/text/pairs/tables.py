"""Reads rows of pairs, numbered from 1, from a table or from lists."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from jaxstyle.runtime.errors import UserError
from jaxstyle.text import files, labelled
from jaxstyle.text.files import lines
from jaxstyle.text.files.records import fold
from jaxstyle.text.pairs import Pair

SOURCE_STYLE, TARGET_STYLE = "source_style", "target_style"  # Columns that give each row's styles.

_ROW_NAME = re.compile(r"unnamed: \d+|(?:.*[ _])?(?:id|idx|index)|__index_level_\d+__")
_NUMBERED = re.compile(r"[ _.-]?\d{1,2}$")
_NAME_WORDS = 3  # A header with more words than this is a row of sentences.
_LABEL_REPEATS = 10  # One-word rewrites that are repeated this often are labels.


def from_lists(columns: Mapping[str, Iterable[Any]]) -> dict[int, list[Pair]]:
    """Rows from two styles' equally long lists. An item of the second may be several rewrites."""
    if not hasattr(columns, "keys") or len(styles := list(columns.keys())) != 2:
        raise UserError(
            "Pairs are a table's path, or two styles with a list each, the sources first: "
            '{"toxic": [...], "neutral": [...]}.'
        )
    one, other = _two_styles(str(styles[0]), str(styles[1]), "the pairs")
    sources = list(labelled.checked_texts(columns[styles[0]], repr(one)))
    targets = list(labelled.checked_texts(columns[styles[1]], repr(other), nested=True))
    if len(sources) != len(targets):
        raise UserError(
            f"There are {len(sources):,} texts of {one!r} but {len(targets):,} of {other!r}. "
            "Each source needs its rewrite at the same index."
        )
    rows = {}
    for i, (source, target) in enumerate(zip(sources, targets, strict=True)):
        several = [target] if isinstance(target, str) else target
        rewrites = labelled.checked_texts(several, f"{other!r} at index {i}")
        rows[i + 1] = [Pair(source, each, one, other) for each in list(rewrites) or [""]]
    return rows


def from_table(path: lines.Path, encoding: str | None = None) -> dict[int, list[Pair]]:
    """Rows from a table whose columns of text are the source and then its rewrites."""
    name, (header, *values) = str(path), files.read_columns(path, encoding)
    if not values:
        raise UserError(f"There are no rows below the header of {name}.")
    texts, given = [], {}
    for column, *cells in zip(header, *values, strict=True):
        if fold(column) in (SOURCE_STYLE, TARGET_STYLE):
            given[fold(column)] = cells
        elif not _ROW_NAME.fullmatch(fold(column)) and _holds_text(cells):
            texts.append((" ".join(column.split()), cells))
    named = _header_styles(texts, name)
    sources, *targets = (cells for _, cells in texts)
    styles = _row_styles(given, name) if given else [named] * len(values)
    return {
        number: [Pair(source, each, *own) for each in [r for r in rewrites if r.strip()] or [""]]
        for number, (own, source, *rewrites) in enumerate(
            zip(styles, sources, *targets, strict=True), start=1
        )
    }


def _holds_text(cells: Sequence[str]) -> bool:
    """Numbers, dates and empty columns do not."""
    return any(c.isalpha() for cell in cells if not labelled.is_number(cell) for c in cell)


def _header_styles(texts: Sequence[tuple[str, Sequence[str]]], name: str) -> tuple[str, str]:
    names = [column for column, _ in texts]
    for column in names:
        if len(column.split()) > _NAME_WORDS or column.endswith(tuple(".!?。")):
            raise UserError(
                f"{name} starts with {column[:40]!r}, which is no style's name. Add a header that "
                "names the style of the sources and then that of the rewrites: toxic,neutral"
            )
    if len(names) > 2:
        names[1:] = dict.fromkeys(_NUMBERED.sub("", column) for column in names[1:])
    if len(names) != 2:
        raise UserError(
            f"Pairs need two columns of text, the source and then its rewrite, but {name} has "
            f"{len(texts)}: {', '.join(repr(c[:40]) for c, _ in texts[:30]) or 'none'}. Further "
            "rewrites go in further rows, or in numbered columns such as formal1 and formal2. "
            "Only columns of numbers, and those named id or index, are passed over."
        )
    for column, cells in texts:
        distinct = set(filter(None, cells))
        repeated = _LABEL_REPEATS * len(distinct) <= sum(map(bool, cells))
        if repeated and all(cell.strip().isascii() and " " not in cell for cell in distinct):
            raise UserError(
                f"The column {column!r} of {name} holds labels, not one side of a pair. "
                "Give a table of texts and labels as --data."
            )
    return _two_styles(names[0], names[1], name)


def _row_styles(given: Mapping[str, Sequence[str]], name: str) -> list[tuple[str, str]]:
    """Where a table has just two styles, one of the two columns is enough."""
    columns = {column: [cell.strip() for cell in cells] for column, cells in given.items()}
    for column, cells in columns.items():
        if "" in cells:
            raise UserError(f"Row {cells.index('') + 1} of {name} has no {column}.")
    if len(columns) == 1:
        ((column, cells),) = columns.items()
        styles = list({fold(cell): cell for cell in cells}.values())
        missing = TARGET_STYLE if column == SOURCE_STYLE else SOURCE_STYLE
        if len(styles) != 2:
            raise UserError(f"{name} needs a column {missing}, as {column} has not just 2 values.")
        columns[missing] = [styles[fold(cell) == fold(styles[0])] for cell in cells]
    both = zip(columns[SOURCE_STYLE], columns[TARGET_STYLE], strict=True)
    return [_two_styles(*each, f"row {i} of {name}") for i, each in enumerate(both, start=1)]


def _two_styles(source: str, target: str, where: str) -> tuple[str, str]:
    if fold(source) == fold(target):
        raise UserError(f"Both sides of {where} are {source!r}. Name two different styles.")
    return source, target
