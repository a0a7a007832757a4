"""Rows of cells under a header, whichever kind of file they came from."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from jaxstyle.runtime.errors import UserError
from jaxstyle.text.files.lines import BOM
from jaxstyle.text.files.records import (
    Record,
    distinct,
    find_column,
    fold,
    is_fence,
    missing_column,
)

HEADER_SEARCH_ROWS = 30  # A title or notes may stand above the header.

Wanted = Sequence[str] | None  # The names of some columns, or None for all that have one.


class Row(NamedTuple):
    """A row's text, its cells, a way to replace one, and their values if the file has types."""

    raw: str
    cells: list[str]
    splice: Callable[[int, str], str]
    typed: Sequence[Any] | None = None


def matches(names: Sequence[str], wanted: Wanted) -> int:
    """How many of the wanted columns a row names. With none wanted, any two names will do."""
    if wanted is None:
        return min(2, sum(bool(fold(name)) for name in names))
    return len({*map(fold, names)} & {*map(fold, wanted)})


def is_header(names: Sequence[str], wanted: Wanted) -> bool:
    return matches(names, wanted) == (2 if wanted is None else len({*map(fold, wanted)}))


def no_header(tried: Sequence[Sequence[str]], wanted: Wanted, name: str) -> UserError:
    """The error for a table with no header, which shows the row that came closest."""
    if wanted is None:
        return UserError(f"There is no header that names two columns or more in {name}.")
    closest = max(tried, key=lambda row: (matches(row, wanted), matches(row, None)), default=[])
    absent = next(column for column in wanted if not matches(closest, [column]))
    return missing_column(closest, absent, name)


def records(
    head: str, names: list[str], rows: Iterable[Row], wanted: Wanted, name: str
) -> Iterator[Record]:
    """Yields the `head`, which ends in the header, then each row below it.

    If no columns are `wanted`, all that have a name are, and the first record holds their names.
    """
    if wanted is None:
        places = [i for i, column in enumerate(names) if fold(column)]
        yield Record(head, tuple(names[i].strip() for i in places))
    else:
        places = [i for column in wanted if (i := find_column(names, column, name)) is not None]
        yield Record(head)
    keys = distinct(names)
    for raw, cells, splice, typed in rows:
        if not any(map(str.strip, cells)) or _same_names(cells, names) or is_fence(raw):
            yield Record(raw)
            continue
        if len(cells) > len(keys) and any(map(str.strip, cells[len(keys) :])):
            keys = distinct(names + [""] * (len(cells) - len(names)))
        padding = [""] * (len(keys) - len(cells))
        others = dict(zip(keys, [*(typed or cells), *padding], strict=False))
        del others[keys[places[0]]]
        values = tuple(cells[i] if i < len(cells) else "" for i in places)
        yield Record(raw, values, others, functools.partial(splice, places[0]))


def _same_names(cells: list[str], names: list[str]) -> bool:
    """Files joined end to end repeat their header."""
    return len(cells) > 1 and [cells[0].lstrip(BOM), *cells[1:]] == names
