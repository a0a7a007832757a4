"""Blind rating sheets for the three tasks of Jafaritazehjani et al., section 6.4."""

import csv
import hashlib
import io
import itertools
import json
import random
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from jaxstyle.evaluation.task import Direction, Outputs, Task, digest_of
from jaxstyle.runtime import storage
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.files.lines import BOM
from jaxstyle.text.files.records import as_text

FORMAT = 1
SAMPLES, RATERS, MAX_RATERS = 150, 3, 200
SOURCE = "(source)"  # Real sentences go among the rewrites, as a control.
ID, ANSWER = "id", "answer"
NEUTRAL = "neutral"
COMPARISONS = ("first", "second", "equally good", "equally bad")
GRADES = ("correct", "partly correct", "incorrect")

_QUESTIONS = {
    "style": "Which style does the sentence have?",
    "content": "Leaving style aside, which rewrite keeps the content of the source better?",
    "fluency": "Is the sentence well formed?",
}
_INSTRUCTIONS = """\
Open each sheet in a spreadsheet program. In every row, type one of the choices in the answer
column. Work alone, and leave the id column as it is. Then save the sheet as CSV in UTF-8.

All text is in lower case with spaces around punctuation, and _num_ stands for a number. Hold none
of that against a sentence.

"""


class Item(NamedTuple):
    """One row: the cells that a rater sees, and what only the key knows."""

    task: str
    cells: dict[str, str]
    choices: tuple[str, ...]
    hidden: dict[str, Any]


def write_sheets(
    task: Task,
    systems: Mapping[str, Outputs],
    folder: Path,
    key: Path,
    samples: int = SAMPLES,
    raters: int = RATERS,
    seed: int = 0,
) -> list[Path]:
    """Writes a sheet for each task and rater into a new folder, and the key outside it.

    Every rater gets the same items in another order. Content needs two systems or more; with more
    than two, the pairs take turns.
    """
    if samples < 1 or not 1 <= raters <= MAX_RATERS:
        raise UserError(f"Ask for 1 sample or more, and for 1 to {MAX_RATERS} raters.")
    if SOURCE in systems:
        raise UserError(f"The name {SOURCE} belongs to the real sentences.")
    if key.resolve().is_relative_to(folder.resolve()):
        raise UserError(f"Keep the key outside {folder}, which the raters will see.")
    for path in (key, folder):
        if path.exists() and (path == key or not path.is_dir() or any(path.iterdir())):
            raise UserError(f"{path} exists and may belong to ratings under way. Choose a new one.")
    outputs = {name: task.read(name, each) for name, each in systems.items()}
    # Ids depend on the texts, so sheets cannot be read with the key of another study.
    study = f"{digest_of(task.sources, *outputs.values())} {list(outputs)} {samples} {seed}"
    generator = random.Random(study)
    items = {
        f"{item.task}-{hashlib.sha256(f'{study} {n}'.encode()).hexdigest()[:10]}": item
        for n, item in enumerate(_items(task, outputs, samples, generator))
    }
    hidden = {
        name: {"task": item.task, "choices": item.choices, **item.hidden}
        for name, item in items.items()
    }
    record = {"format": FORMAT, "split": task.split, "items": hidden}
    kinds = [kind for kind in _QUESTIONS if any(item.task == kind for item in items.values())]
    questions = "".join(f"{kind}: {_QUESTIONS[kind]}\n" for kind in kinds)
    sheets = {}
    for kind, rater in itertools.product(kinds, range(1, raters + 1)):
        rows = [
            {ID: name, **item.cells, "choices": " / ".join(item.choices), ANSWER: ""}
            for name, item in items.items()
            if item.task == kind
        ]
        generator.shuffle(rows)
        sheets[folder / f"{kind}.rater{rater}.csv"] = _csv(rows)
    files = sheets | {folder / "instructions.txt": _INSTRUCTIONS + questions}
    files[key] = json.dumps(record, indent=1) + "\n"
    storage.write({storage.path(path): content for path, content in files.items()})
    return list(sheets)


def _items(
    task: Task,
    outputs: Mapping[str, Mapping[Direction, list[str]]],
    samples: int,
    generator: random.Random,
) -> Iterator[Item]:
    # Directions take turns, so that each has an even share of the samples.
    shuffled = [
        [(direction, row) for row in generator.sample(range(len(sources)), len(sources))]
        for direction, sources in task.sources.items()
    ]
    turns = filter(None, itertools.chain.from_iterable(itertools.zip_longest(*shuffled)))
    pairs = list(itertools.combinations(outputs, 2))
    drawn = list(itertools.islice(turns, samples))
    generator.shuffle(drawn)
    for n, (direction, row) in enumerate(drawn):
        place = {"direction": str(direction), "line": row + 1}
        texts = {name: each[direction][row] for name, each in outputs.items()}
        texts[SOURCE] = task.sources[direction][row]
        styles = tuple(dict.fromkeys([*task.styles(direction), NEUTRAL]))
        for name, text in texts.items():
            cells, hidden = {"sentence": text}, {"system": name, **place}
            wanted = direction.source if name == SOURCE else direction.target
            yield Item("style", cells, styles, hidden | {"wanted": wanted})
            yield Item("fluency", cells, GRADES, hidden)
        if pairs:
            first, second = generator.sample(pairs[n % len(pairs)], 2)
            cells = {"source": texts[SOURCE], "first": texts[first], "second": texts[second]}
            yield Item("content", cells, COMPARISONS, {"first": first, "second": second, **place})


def _csv(rows: list[dict[str, str]]) -> str:
    sheet = io.StringIO()
    writer = csv.writer(sheet, quoting=csv.QUOTE_ALL)
    writer.writerow(rows[0])
    writer.writerows(
        [as_text(cell) if cell or column == ANSWER else "(no text)" for column, cell in row.items()]
        for row in rows
    )
    return BOM + sheet.getvalue()  # The mark tells Excel that the file is UTF-8.
