"""Reads JSON Lines files, one object a line, by the names of their keys."""

import functools
import json
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from jaxstyle.runtime.errors import UserError
from jaxstyle.text.files.lines import BOM
from jaxstyle.text.files.records import Record, distinct, find_column, is_fence, missing_column

_PUNCTUATION = re.compile(r"[\s,:]*")
_ESCAPE = re.compile(r"\\u[0-9a-fA-F]{4}")


class _Object(dict[str, Any]):
    """An object that keeps every value of a repeated key."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.names = [name for name, _ in pairs]
        if len(self) < len(pairs):
            self.clear()
            self.update(zip(distinct(self.names), (value for _, value in pairs), strict=True))


def _number(written: str) -> float | str:
    return number if math.isfinite(number := float(written)) else written


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_Object, parse_float=_number)


def read(lines: Iterator[str], wanted: Sequence[str] | None, name: str) -> Iterator[Record]:
    """Yields every line. A null or absent value reads as empty, but some line must have the key.

    If no columns are `wanted`, the first object's keys are, and a first record holds them.
    """
    unseen, first_keys = dict.fromkeys(wanted or ()), None
    for number, raw in enumerate(lines, start=1):
        if not raw.lstrip(BOM).strip() or is_fence(raw):
            yield Record(raw)
            continue
        where = f"line {number} of {name}"
        row = _parse(raw, where)
        names = row.names
        first_keys = first_keys or names
        if not wanted:
            wanted = names
            yield Record("", tuple(names))
        if not wanted:
            continue
        keys: list[str | None] = []
        for column in wanted:
            place = find_column(names, column, where)
            keys.append(None if place is None else names[place])
            if place is not None:
                unseen.pop(column, None)
        values = tuple("" if key is None else _as_text(row.get(key), key, where) for key in keys)
        others = {key: value for key, value in row.items() if key != keys[0]}
        yield Record(raw, values, others, functools.partial(_splice, raw, keys[0]))
    if unseen:
        raise missing_column(first_keys or [], next(iter(unseen)), name)


def _parse(raw: str, where: str) -> _Object:
    try:
        row = _DECODER.decode(raw.lstrip(BOM))
    except json.JSONDecodeError as error:
        problem = f"{error.msg}, character {error.pos + 1}"
    except (ValueError, RecursionError):
        problem = "a value is too long or too deeply nested"
    else:
        if isinstance(row, _Object):
            return row
        problem = "not an object"
    raise UserError(f"Cannot read {where} ({problem}). JSON Lines has one whole object a line.")


def _as_text(value: Any, key: str, where: str) -> str:
    if isinstance(value, list | dict):
        raise UserError(f"{key!r} at {where} holds a list or an object. It must hold one value.")
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def _splice(raw: str, wanted: str | None, text: str) -> str:
    """Replaces one value of a raw object, so that the others keep their digits and escapes."""

    def skip(position: int) -> int:
        return position + len(_PUNCTUATION.match(raw, position)[0])  # type: ignore[index]

    position, spliced = skip(raw.index("{") + 1), raw
    while raw[position] != "}":
        key, end = _DECODER.raw_decode(raw, position)
        start = skip(end)
        _, end = _DECODER.raw_decode(raw, start)
        if key == wanted:
            escaped = bool(_ESCAPE.search(raw, start, end)) and raw.isascii()
            spliced = raw[:start] + json.dumps(text, ensure_ascii=escaped) + raw[end:]
        position = skip(end)
    return spliced
