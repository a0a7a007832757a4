"""Readers of two public sets of human ratings of Yelp rewrites."""

import csv
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jaxstyle.evaluation.task import Direction, normalize

DIRECTIONS = (Direction("negative", "positive"), Direction("positive", "negative"))


class Rated(NamedTuple):
    """Rewrites in one direction, with mean ratings from 1 to 5 by aspect (NaN where none)."""

    direction: Direction
    systems: list[str]
    sources: list[str]
    outputs: list[str]
    ratings: dict[str, np.ndarray]


def mir(folder: Path, *, held_out: bool) -> Iterator[Rated]:
    """Mir et al. (2019). Half of their sources are for fitting, and the other half held out."""
    columns = {
        "style": "style_intensity",
        "content": "content_preservation",
        "fluency": "naturalness_output",
    }
    rows = [
        row
        for row in _rows(folder / "mir2019.tsv", delimiter="\t", quoting=csv.QUOTE_NONE)
        if zlib.crc32(row["source"].encode()) % 2 == held_out
    ]
    for label, direction in enumerate(DIRECTIONS):
        own = [row for row in rows if row["source_label"] == str(label)]
        yield Rated(
            direction,
            [f"{row['model']} {row['setting']}" for row in own],
            [normalize(row["source"]) for row in own],
            [normalize(row["output"]) for row in own],
            {name: np.array([float(r[c] or "nan") for r in own]) for name, c in columns.items()},
        )


def yamshchikov(path: Path) -> tuple[list[str], list[str], np.ndarray]:
    """Yamshchikov et al. (2021): pairs of sentences and their [N, 3] ratings of similarity."""
    rows = _rows(path)
    first, second = ([normalize(row[column]) for row in rows] for column in ("text_1", "text_2"))
    return first, second, np.array([[float(row[f"label_{n}"]) for n in "123"] for row in rows])


def _rows(path: Path, **dialect: object) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **dialect))  # type: ignore[call-overload]
