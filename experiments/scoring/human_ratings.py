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


def mir(folder: Path, *, half: bool = False) -> Iterator[Rated]:
    """Mir et al. (2019). "all three" is the product of their ratings, each scaled from 0 to 1.

    `half` keeps the sources that had no part in choosing any constant.
    """
    columns = {
        "style": "style_intensity",
        "content": "content_preservation",
        "fluency": "naturalness_output",
    }
    rows = _rows(folder / "mir2019.tsv", delimiter="\t", quoting=csv.QUOTE_NONE)
    rows = [row for row in rows if not half or zlib.crc32(row["source"].encode()) % 2]
    for label, direction in enumerate(DIRECTIONS):
        own = [row for row in rows if row["source_label"] == str(label)]
        ratings = {n: np.array([float(r[c] or "nan") for r in own]) for n, c in columns.items()}
        yield Rated(
            direction,
            [f"{row['model']} {row['setting']}" for row in own],
            [normalize(row["source"]) for row in own],
            [normalize(row["output"]) for row in own],
            ratings | {"all three": np.prod([(each - 1) / 4 for each in ratings.values()], axis=0)},
        )


def yamshchikov(path: Path) -> tuple[list[str], list[str], np.ndarray]:
    """Yamshchikov et al. (2021): pairs of sentences and their [N, 3] ratings of similarity."""
    rows = _rows(path)
    first, second = ([normalize(row[column]) for row in rows] for column in ("text_1", "text_2"))
    return first, second, np.array([[float(row[f"label_{n}"]) for n in "123"] for row in rows])


def _rows(path: Path, **dialect: object) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **dialect))  # type: ignore[call-overload]
