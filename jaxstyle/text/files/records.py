"""What every reader yields: values from a file, and a way to write the file back."""

import dataclasses
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

from jaxstyle.runtime.errors import UserError
from jaxstyle.text.files.lines import BOM

_FENCE = re.compile(rf"{BOM}?```\w*\s*")
_FORMULA = re.compile(r"\s*[=+@-]")


@dataclasses.dataclass(frozen=True, slots=True)
class Record:
    """A line or row. The `raw` of a file's records, joined, is the file.

    Attributes:
        raw: The record as it was read, with its line ending.
        values: The columns asked for, the text first. Empty for a header or a blank row.
        columns: The columns of a table other than the text, by `distinct` names.
        splice: Gives `raw` with another text in place of the first value.
    """

    raw: str
    values: tuple[str, ...] = ()
    columns: dict[str, Any] | None = None
    splice: Callable[[str], str] | None = None

    def with_text(self, text: str) -> str:
        """The record as it was read, but for its text."""
        return self.raw if self.splice is None or text == self.values[0] else self.splice(text)


def is_fence(raw: str) -> bool:
    """Whether a line is the mark around a table that was copied from Markdown."""
    return bool(_FENCE.fullmatch(raw))


def fold(name: str) -> str:
    """A column name or label, without the differences that a reader would not notice."""
    return " ".join(unicodedata.normalize("NFKC", name).replace(BOM, "").casefold().split())


def find_column(names: Sequence[str], wanted: str, where: str) -> int | None:
    """The place of a column. Case and spaces count only to tell two columns apart."""
    places = [i for i, name in enumerate(names) if name == wanted]
    places = places or [i for i, name in enumerate(names) if fold(name) == fold(wanted)]
    if len(places) > 1:
        raise UserError(f"There are {len(places)} columns named {wanted!r} in {where}. Rename one.")
    return places[0] if places else None


def missing_column(names: Sequence[str], wanted: str, where: str) -> UserError:
    """The error for a column that is not there, listing those that are."""
    listed = ", ".join(repr(name[:40]) for name in names[:30]) or "none"
    return UserError(f"There is no column {wanted!r} in {where}. Its header has: {listed}.")


def distinct(names: Sequence[str]) -> list[str]:
    """A key for each column. One with no name, or an earlier one's, is told by its place."""
    taken, keys = set(names), dict[str, None]()
    for place, name in enumerate(names, start=1):
        key = name
        while not key or key in keys or (key != name and key in taken):
            key = f"{key} (column {place})".lstrip()
        keys[key] = None
    return list(keys)


def as_text(cell: str) -> str:
    """A cell that no spreadsheet takes for a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell
