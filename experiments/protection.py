"""Counts the raw reviews in which a rewrite changes a tag, a number or a line break.

python -m experiments.protection --data=IMDB_PAIRS/dev.reviews.csv [--show=100]
"""

import csv
import dataclasses
import json
import re
from collections.abc import Sequence
from typing import Any

import jaxstyle
from experiments import binary
from jaxstyle.recipes import assembly

# Written apart from the library's own patterns, so that they can catch what those miss.
CHECKS = {"tags": r"<[^<>]*>", "numbers": r"\d+(?:[.,:/]\d+)*", "line_breaks": r"\r\n|[\r\n\t]"}
_OTHER = {"negative": "positive", "positive": "negative"}


@dataclasses.dataclass(frozen=True)
class Flags:
    """Rewrites reviews into the other sentiment with the starter, guarded and bare.

    The gate is off in both, so that they differ only in protection.

    Attributes:
        data: A CSV file with the columns text and label, which is negative or positive.
        methods: The methods to run.
        show: Print the guarded edits of this many reviews that touch a capital, to be read.
        out: Where the counts go.
    """

    data: str
    methods: tuple[str, ...] = ("edit", "ns")
    show: int = 0
    out: str = "experiments/results/protection.json"


def damage(texts: Sequence[str], outputs: Sequence[str]) -> dict[str, int]:
    """How many texts were rewritten, and in how many each kind of span differs."""
    pairs = list(zip(texts, outputs, strict=True))
    return {"rewritten": sum(a != b for a, b in pairs)} | {
        name: sum(re.findall(pattern, a) != re.findall(pattern, b) for a, b in pairs)
        for name, pattern in CHECKS.items()
    }


def show(text: str, result: jaxstyle.Rewrite) -> None:
    for start, end, new in result.edits:
        if any(map(str.isupper, text[start:end])):
            before, after = text[max(start - 20, 0) : start], text[end : end + 25]
            print(f"{before}[{text[start:end]} > {new}]{after}")


def main(flags: Flags) -> None:
    with open(flags.data, encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    model, texts = assembly.bare(jaxstyle.load()), [row["text"] for row in rows]
    results: dict[str, Any] = {"reviews": len(rows)}
    for method in flags.methods:
        for name, protect in {"guarded": None, "bare": False}.items():
            found: dict[int, jaxstyle.Rewrite] = {}
            for label, to in _OTHER.items():
                own = [n for n, row in enumerate(rows) if row["label"] == label]
                options: dict[str, Any] = {"method": method, "protect": protect}
                rewrites = model.rewrite([texts[n] for n in own], to, **options)
                found.update(zip(own, rewrites, strict=True))
            results[f"{method}_{name}"] = damage(texts, [found[n].text for n in range(len(rows))])
            for n in range(min(flags.show, len(rows)) * (protect is None)):
                show(texts[n], found[n])
    text = json.dumps(results, indent=1) + "\n"
    binary.write(flags.out, text)
    print(text, end="")


if __name__ == "__main__":
    binary.main(main, Flags)
