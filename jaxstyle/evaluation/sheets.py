"""Blind sheets for a reading, and for the three tasks of Jafaritazehjani et al., section 6.4."""

import collections
import csv
import hashlib
import io
import itertools
import json
import random
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jaxstyle.evaluation import reading
from jaxstyle.evaluation.task import Direction, Outputs, Task, digest_of, is_tokenised, prose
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
PAPERS_TASKS, READING = ("style", "content", "fluency"), "reading"

_QUESTIONS = {
    "style": "Which style does the sentence have?",
    "content": "Leaving style aside, which rewrite keeps the content of the source better?",
    "fluency": "Is the sentence well formed?",
}
_INSTRUCTIONS = """\
Open each sheet in a spreadsheet program. In every row, type one of the choices in the answer
column. Work alone, and leave the id column as it is. Then save the sheet as CSV in UTF-8.
"""
_TOKENISED = """\
All text is in lower case with spaces around punctuation, and _num_ stands for a number. Hold none
of that against a sentence.
"""
_READING = f"""\
{READING}: Each rewrite was to put its source into the target style. Give it one letter, as a strict
user would.
{reading.RULES}
"""
_RESPELT = 'Names may have lost their capitals, and "5" stands for any number.\n'
_FIGURES = re.compile(r"\W*\d[\W\d]*")

_Texts = Mapping[Direction, list[str]]
_Drawn = Sequence[tuple[Direction, int]]


class Item(NamedTuple):
    """One row: the cells that a rater sees, and what only the key knows."""

    task: str
    cells: dict[str, str]
    choices: tuple[str, ...]
    hidden: dict[str, Any]
    group: tuple[str, ...] = ()  # Rows that share one stand together.


def write_sheets(
    task: Task,
    systems: Mapping[str, Outputs],
    folder: Path,
    key: Path,
    samples: int = SAMPLES,
    raters: int = RATERS,
    seed: int = 0,
    tasks: Collection[str] = PAPERS_TASKS,
) -> list[Path]:
    """Writes a sheet for each task and rater into a new folder, and the key outside it.

    Every rater gets the same items in another order. Content needs two systems or more; with more
    than two, the pairs take turns.
    """
    if samples < 1 or not 1 <= raters <= MAX_RATERS:
        raise UserError(f"Ask for 1 sample or more, and for 1 to {MAX_RATERS} raters.")
    if not tasks or not set(tasks) <= {*PAPERS_TASKS, READING}:
        raise UserError(f"Choose tasks from: {', '.join(PAPERS_TASKS)}, {READING}.")
    if set(tasks) == {"content"} and len(systems) < 2:
        raise UserError("The content task compares two systems. Give another.")
    if SOURCE in systems:
        raise UserError(f"The name {SOURCE} belongs to the real sentences.")
    _require_new(folder, key)
    outputs = {name: task.read(name, each) for name, each in systems.items()}
    # Ids depend on the texts, so sheets cannot be read with the key of another study.
    study = f"{digest_of(task.sources, *outputs.values())} {list(outputs)} {samples} {seed}"
    generator = random.Random(study)
    drawn = _draw(task, samples, generator)
    found = enumerate(_papers_items(task, outputs, drawn, generator))
    marked = {str(n): item for n, item in found if item.task in tasks}
    instructions = [_INSTRUCTIONS]
    if kinds := [kind for kind in PAPERS_TASKS if any(i.task == kind for i in marked.values())]:
        instructions += [_TOKENISED, "".join(f"{kind}: {_QUESTIONS[kind]}\n" for kind in kinds)]
    if READING in tasks:
        texts, respelt = _in_one_spelling(task, systems, outputs)
        marked |= _reading_items(texts, drawn)
        kinds.append(READING)
        instructions.append(_READING + _RESPELT * respelt)
    items = {
        f"{item.task}-{hashlib.sha256(f'{study} {mark}'.encode()).hexdigest()[:10]}": item
        for mark, item in marked.items()
    }
    sheets = {
        folder / f"{kind}.rater{rater}.csv": _csv(_rows(items, kind, generator))
        for kind, rater in itertools.product(kinds, range(1, raters + 1))
    }
    files = sheets | {folder / "instructions.txt": "\n".join(instructions), key: _key(task, items)}
    storage.write({storage.path(path): content for path, content in files.items()})
    return list(sheets)


def _require_new(folder: Path, key: Path) -> None:
    if key.resolve().is_relative_to(folder.resolve()):
        raise UserError(f"Keep the key outside {folder}, which the raters will see.")
    for path in (key, folder):
        if path.exists() and (path == key or not path.is_dir() or any(path.iterdir())):
            raise UserError(f"{path} exists and may belong to ratings under way. Choose a new one.")


def _draw(task: Task, samples: int, generator: random.Random) -> _Drawn:
    """Directions take turns, so that each has an even share of the samples."""
    shuffled = [
        [(direction, row) for row in generator.sample(range(len(sources)), len(sources))]
        for direction, sources in task.sources.items()
    ]
    turns = filter(None, itertools.chain.from_iterable(itertools.zip_longest(*shuffled)))
    drawn = list(itertools.islice(turns, samples))
    generator.shuffle(drawn)
    return drawn


def _papers_items(
    task: Task, outputs: Mapping[str, _Texts], drawn: _Drawn, generator: random.Random
) -> Iterator[Item]:
    pairs = list(itertools.combinations(outputs, 2))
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


def _in_one_spelling(
    task: Task, systems: Mapping[str, Outputs], outputs: Mapping[str, _Texts]
) -> tuple[Mapping[str, _Texts], bool]:
    """The sources and rewrites, and whether they had to be respelt to give no system away."""
    texts = {name: task.read_raw(name, each) for name, each in systems.items()}
    texts[SOURCE] = task.raw_sources
    if respelt := any(is_tokenised(itertools.chain(*each.values())) for each in texts.values()):
        texts = {
            name: {direction: list(map(prose, own)) for direction, own in each.items()}
            for name, each in {**outputs, SOURCE: task.sources}.items()
        }
    return texts, respelt


def _reading_items(texts: Mapping[str, _Texts], drawn: _Drawn) -> dict[str, Item]:
    """By digest. Systems that agree share a row, and so a verdict."""
    items: dict[str, Item] = {}
    for direction, row in drawn:
        own = {name: " ".join(each[direction][row].split()) for name, each in texts.items()}
        source = own.pop(SOURCE)
        for name, rewrite in own.items():
            read = reading.Item(source, direction.target, rewrite)
            cells = {"source": source, "target style": read.to, "rewrite": read.shown}
            new = Item(READING, cells, read.letters, {"rewrites": []}, (source, read.to))
            place = {"system": name, "direction": str(direction), "line": row + 1}
            items.setdefault(read.digest, new).hidden["rewrites"].append(place)
    return items


def _rows(items: Mapping[str, Item], kind: str, generator: random.Random) -> list[dict[str, str]]:
    """One rater's rows of a task, in a new order."""
    groups = collections.defaultdict(list)
    for name, item in items.items():
        if item.task == kind:
            row = {ID: name, **item.cells, "choices": " / ".join(item.choices), ANSWER: ""}
            groups[item.group or (name,)].append(row)
    order = list(groups.values())
    generator.shuffle(order)
    for rows in order:
        generator.shuffle(rows)
    return list(itertools.chain(*order))


def _key(task: Task, items: Mapping[str, Item]) -> str:
    hidden = {
        name: {"task": item.task, "choices": item.choices, **item.hidden}
        for name, item in items.items()
    }
    return json.dumps({"format": FORMAT, "split": task.split, "items": hidden}, indent=1) + "\n"


def _cell(text: str) -> str:
    """Text that a spreadsheet takes for no formula, nor, like 9/10, for a number or a date."""
    return f"'{text}" if _FIGURES.fullmatch(text) else as_text(text)


def _csv(rows: list[dict[str, str]]) -> str:
    sheet = io.StringIO()
    writer = csv.writer(sheet, quoting=csv.QUOTE_ALL)
    writer.writerow(rows[0])
    writer.writerows(
        [_cell(cell) if cell or column == ANSWER else "(no text)" for column, cell in row.items()]
        for row in rows
    )
    return BOM + sheet.getvalue()  # The mark tells Excel that the file is UTF-8.
