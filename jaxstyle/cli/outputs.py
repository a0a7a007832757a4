"""The files that commands write. Each replaces only an earlier output of its own kind."""

import json
import os
import stat
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from jaxstyle.runtime.errors import UserError

_HEAD_BYTES = 1024
_MAX_JSON_BYTES = 50_000_000  # No file of scores comes near it.


class Kind(NamedTuple):
    """What a flag writes, and how to know an earlier one, from any version."""

    name: str
    recognises: Callable[[Path], bool]


def _page(title: str) -> Callable[[Path], bool]:
    def recognises(path: Path) -> bool:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
        marks = (f"<title>{title}</title>".encode(), b"default-src 'none'")
        return head.startswith(b"<!doctype html>") and all(mark in head for mark in marks)

    return recognises


def _object(path: Path) -> dict[str, object]:
    """The JSON object that is all of a file, or an empty one."""
    try:
        found = json.loads(path.read_bytes()) if path.stat().st_size <= _MAX_JSON_BYTES else None
    except (ValueError, RecursionError):
        found = None
    return found if isinstance(found, dict) else {}


def _is_scores(path: Path) -> bool:
    return _object(path).keys() >= {"split", "judges", "bootstrap", "signatures", "systems"}


def _is_ratings(path: Path) -> bool:
    tasks, fields = _object(path).values(), {"raters", "unanswered", "alpha", "systems"}
    return bool(tasks) and all(isinstance(task, dict) and task.keys() >= fields for task in tasks)


SCORES = Kind("the JSON of `jaxstyle evaluate`", _is_scores)
SCORES_PAGE = Kind("a report of `jaxstyle evaluate`", _page("Style transfer evaluation"))
RATINGS = Kind("the JSON of `jaxstyle sheets read`", _is_ratings)
MODEL_PAGE = Kind("a report of `jaxstyle inspect`", _page("A model's styles"))


def same_as(content: str) -> Kind:
    """The kind of a plain file, which nothing but its content marks."""
    return Kind("what would be written", lambda path: path.read_bytes() == content.encode())


def check(*outputs: tuple[Path | None, Kind]) -> None:
    """Refuses a path that would lose something. Call it before the work, as well as `write`."""
    given = [(path, kind) for path, kind in outputs if path]
    if len({os.path.realpath(path) for path, _ in given}) < len(given):
        raise UserError(f"{given[0][0]} is named for two results. Give each its own file.")
    for path, kind in given:
        if path.is_dir():
            raise UserError(f"{path} is a folder. Give the name of a file to write.")
        if path.is_file() and path.stat().st_size and not kind.recognises(path):
            raise UserError(
                f"{path} is not {kind.name}, so it is not overwritten. Choose another name."
            )
        place = next(each for each in (path, *path.parents) if each.exists())
        if not (os.access(place, os.W_OK) and (place == path or place.is_dir())):
            raise UserError(f"Cannot write {path}: {place} is read-only or is not a folder.")


def write(path: Path, kind: Kind, content: str) -> None:
    from jaxstyle.runtime import storage

    check((path, kind))
    if path.exists() and not path.is_file():  # A pipe or a device, such as /dev/stdout.
        path.write_text(content, "utf-8")
    else:
        storage.write({storage.resolved(path): content})


def write_json(path: Path, kind: Kind, values: object) -> None:
    write(path, kind, json.dumps(values, indent=2) + "\n")


def check_not_printing_to(source: Path | int) -> None:
    """Refuses to print into a file that is being read, which would never end."""
    try:
        read, written = os.stat(source), os.fstat(sys.stdout.fileno())
    except OSError:
        return
    if stat.S_ISREG(read.st_mode) and os.path.samestat(read, written):
        emptied = "" if read.st_size else ", and a shell's > empties it before anything is read"
        raise UserError(f"The output goes to the input file{emptied}. Send it to another file.")
