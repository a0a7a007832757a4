"""Blind verdicts that are kept between runs, by the hash of what was read and with no text."""

import csv
import pathlib
import sys
from collections.abc import Collection

from jaxstyle.evaluation import reading
from jaxstyle.evaluation.reading import Item

_SHEET = 600  # Rewrites for one reader.


def stored(path: pathlib.Path) -> dict[str, str]:
    """The letter of each `Item.digest`."""
    return dict(csv.reader(path.read_text().splitlines()[1:])) if path.exists() else {}


def of(items: Collection[Item], path: pathlib.Path, workdir: pathlib.Path) -> dict[Item, str]:
    """Every item's letter. For those that `path` lacks, it writes sheets and exits.

    Readers answer NAME.sheet.txt in NAME.answers.txt, and the next call adds that to `path`.
    """
    known, waiting = stored(path), []
    workdir.mkdir(parents=True, exist_ok=True)
    for sheet in reading.sheets((each for each in items if each.digest not in known), size=_SHEET):
        name = workdir / Item(sheet.text, "", "").digest[:6]
        if (answers := name.with_suffix(".answers.txt")).exists():
            known |= {k.digest: v for k, v in sheet.verdicts(answers.read_text()).items()}
        else:
            waiting.append(name.with_suffix(".sheet.txt"))
            waiting[-1].write_text(sheet.text, "utf-8")
    if waiting:
        sys.exit("\n".join(["Have these read, each into NAME.answers.txt:", *map(str, waiting)]))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        "".join(f"{k},{v}\n" for k, v in [("digest", "verdict"), *sorted(known.items())])
    )
    return {item: known[item.digest] for item in items}
