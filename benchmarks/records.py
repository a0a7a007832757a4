"""A benchmark's result file, with the machine that it ran on, and the rows to renew in it."""

import json
import os
import pathlib
import platform
import re
from collections.abc import Iterable, Iterator
from importlib import metadata
from typing import Any, TypeVar

import jax

from experiments import binary

Row = dict[str, Any]
C = TypeVar("C", bound=tuple[Any, ...])  # A row's name and size, then how to run it.


def needed(cases: Iterable[C], pattern: str) -> Iterator[tuple[C, bool]]:
    """The cases up to the last whose "NAME SIZE" has the pattern, and whether each has it.

    Those before it leave it their results and compiled programs, as they do in a whole run.
    """
    waiting: list[tuple[C, bool]] = []
    for case in cases:
        named = bool(re.search(pattern, f"{case[0].replace('`', '')} {case[1]}"))
        waiting.append((case, named))
        if named:
            yield from waiting
            waiting = []


def merged(old: list[Row], new: list[Row]) -> list[Row]:
    """A new row takes the place of the old one of its name and size, or else comes last."""
    return list({(row["case"], row["size"]): row for row in (*old, *new)}.values())


def write(path: os.PathLike[str] | str, results: dict[str, Any]) -> str:
    info = pathlib.Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    installed: dict[str, str] = {each.name: each.version for each in metadata.distributions()}
    machine: dict[str, Any] = {
        "processor": name[1] if name else platform.processor(),
        "cores": os.cpu_count(),
        "device": jax.devices()[0].device_kind,
        **{name: installed[name] for name in ("jax", "numpy", "torch") if name in installed},
    }
    exact = json.dumps({"machine": machine, **results})
    text = json.dumps(json.loads(exact, parse_float=lambda x: round(float(x), 4)), indent=2) + "\n"
    binary.write(path, text)
    return text
