"""The model-labelled verdicts in readings.csv, which holds no sentence of any corpus.

A sentence stands as the start of its SHA-256. A row's `rewrite` lists edits of its source, or of
the sentence whose hash comes first. In the new text, `#HASH` is a whole sentence.
"""

import csv
import pathlib
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from experiments.scoring.tasks import Task
from experiments.starter.sentences import written_out
from experiments.starter.written import digest, edited, edits
from jaxstyle.evaluation.reading import Item
from jaxstyle.evaluation.task import prose

TABLE = pathlib.Path(__file__).parent / "readings.csv"


class Reading(NamedTuple):
    """A rewrite in its corpus's spelling, and its letter."""

    task: str
    system: str
    source: str
    to: str
    rewrite: str
    verdict: str = ""

    @property
    def item(self) -> Item:
        """As a reader sees it."""
        source, rewrite = (
            written_out(each, "li_amazon") if self.task == "amazon" else each
            for each in (self.source, self.rewrite)
        )
        return Item(prose(source), self.to, prose(rewrite))

    @property
    def held_out(self) -> bool:
        """Whether its source is among the one in sixteen that only calibrate the score."""
        return digest(self.source).startswith("0")


def write(readings: Iterable[Reading], tasks: Mapping[str, Task]) -> None:
    known = {name: set(_sentences(task)) for name, task in tasks.items()}
    rows = sorted(
        _hidden(each, known[each.task], tasks[each.task].known.get(each.source, ()))
        for each in readings
    )
    with TABLE.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([Reading._fields, *rows])


def read(tasks: Mapping[str, Task]) -> list[Reading]:
    """Those of these tasks."""
    known = {name: {digest(s): s for s in _sentences(task)} for name, task in tasks.items()}
    with TABLE.open(encoding="utf-8", newline="") as file:
        rows = [Reading(**row) for row in csv.DictReader(file)]
    return [_shown(row, known[row.task]) for row in rows if row.task in tasks]


def _sentences(task: Task) -> list[str]:
    return task.corpus.train.sentences + task.corpus.dev.sentences


def _hidden(row: Reading, sentences: Set[str], others: Sequence[str]) -> Reading:
    """`others` are the corpus's own rewrites of the source."""
    words, new = row.rewrite.split(), row.rewrite
    ends = (" ".join(part) for n in range(len(words), 2, -1) for part in (words[:n], words[-n:]))
    if whole := next((e for e in ends if e in sentences and e not in (row.source, *others)), None):
        new = new.replace(whole, f"#{digest(whole)}", 1)
    old = min((row.source, *others), key=lambda each: len(edits(each, new)))
    listed = digest(old) * (old != row.source) + edits(old, new)
    return row._replace(source=digest(row.source), rewrite=listed)


def _shown(row: Reading, sentences: Mapping[str, str]) -> Reading:
    old, bracket, listed = row.rewrite.partition("[")
    new = edited(sentences[old or row.source], bracket + listed)
    rewrite = re.sub(r"#([0-9a-f]{12})", lambda found: sentences[found[1]], new)
    return row._replace(source=sentences[row.source], rewrite=rewrite)
