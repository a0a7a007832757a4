"""Reads JSON Lines files, one object a line, by the names of their keys."""

import functools
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from jaxstyle.runtime.errors import UserError
from jaxstyle.text.files.records import BOM, Record, find_column, missing_column

_PUNCTUATION = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder(strict=False)
_ESCAPE = re.compile(r"\\u[0-9a-fA-F]{4}")


def read(lines: Iterator[str], wanted: Sequence[str], name: str) -> Iterator[Record]:
    """Yields every line. A null or absent value reads as empty, but some line must have the key."""
    unseen, first_keys = dict.fromkeys(wanted), None
    for number, raw in enumerate(lines, start=1):
        if not raw.lstrip(BOM).strip():
            yield Record(raw)
            continue
        where = f"line {number} of {name}"
        row = _parse(raw, where)
        names = list(row)
        first_keys = first_keys or names
        keys: list[str | None] = []
        for column in wanted:
            place = find_column(names, column, where)
            keys.append(None if place is None else names[place])
            if place is not None:
                unseen.pop(column, None)
        values = tuple("" if key is None else _as_text(row[key], key, where) for key in keys)
        others = {key: value for key, value in row.items() if key != keys[0]}
        yield Record(raw, values, others, functools.partial(_splice, raw, keys[0]))
    if unseen:
        raise missing_column(first_keys or [], next(iter(unseen)), name)


def _parse(raw: str, where: str) -> dict[str, Any]:
    try:
        row = _DECODER.decode(raw.lstrip(BOM))
    except json.JSONDecodeError as error:
        problem = f"{error.msg}, character {error.pos + 1}"
    except (ValueError, RecursionError):
        problem = "a value is too long or too deeply nested"
    else:
        if isinstance(row, dict):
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
