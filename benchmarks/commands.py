"""What the suite times through the command line. Each group has a compilation cache of its own."""

import csv
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import processes, records
from benchmarks.inputs import LONG_LINE, Inputs
from jaxstyle.evaluation.sheets import ANSWER


class Command(NamedTuple):
    """Arguments of `jaxstyle`, with any settings and any untimed work that must come first."""

    name: str
    size: int
    arguments: list[str]
    environment: Mapping[str, str] = {}
    before: Callable[[], None] = lambda: None


def starting(inputs: Inputs) -> Iterator[Command]:
    yield Command("`--help`", 0, ["--help"])


def transfer(inputs: Inputs, method: str, most: int = 1) -> Iterator[Command]:
    """In sizes up to a `most`th of the largest."""
    name = "transfer" if method == "edit" else f"transfer --method={method}"
    plain = ["transfer", f"--method={method}"]
    rewrite = [*plain, "--to=positive"]
    yield Command(f"`{name}`, the first time", 1, [*rewrite, "The soup was cold."])
    for size in inputs.sizes(most=inputs.largest // most):
        yield Command(f"`{name}`", size, [*rewrite, f"--input={inputs.file(size)}"])
    for size in inputs.sizes(LONG_LINE)[:1]:
        long = [*rewrite, f"--input={inputs.file(size, long=True)}"]
        if method == "ns":
            yield Command(f"`{name} --beam=8`", size, [*long, "--beam=8"])
        else:
            yield Command(f"`{name}`, long lines", size, long)
        flip = [*plain, "--flip=sentiment", f"--input={inputs.mixed_file(size)}"]
        yield Command(f"`{name} --flip`", size, flip)


def styles(inputs: Inputs) -> Iterator[Command]:
    for size in inputs.sizes(10)[::2]:
        style, out = f"--style=new={inputs.file(size)}", f"--out={inputs.folder}/added-{size}"
        yield Command("`add-style`", size, ["add-style", style, out])
    yield Command("`inspect --report`", 0, ["inspect", f"--report={inputs.folder}/styles.html"])


def _scored(inputs: Inputs) -> list[str]:
    return [f"--data={inputs.data}", f"--outputs={inputs.outputs()}"]


def evaluation(inputs: Inputs) -> Iterator[Command]:
    arguments = ["evaluate", *_scored(inputs), f"--report={inputs.folder}/report.html"]
    for name in ("`evaluate --report`, the first time", "`evaluate --report`"):
        yield Command(name, len(inputs.corpus.test), arguments)


def paired_evaluation(inputs: Inputs) -> Iterator[Command]:
    """Without judges, and with judges that no cache holds."""
    size = inputs.largest // 100
    (table, outputs), (train, _) = inputs.pairs(size), inputs.pairs(10 * size)
    arguments = ["evaluate", f"--pairs={table}", f"--outputs={outputs}"]
    yield Command("`evaluate --pairs`", size, arguments)
    judged, cache = [*arguments, f"--train_pairs={train}"], str(inputs.folder / "judges")
    yield Command("`evaluate --pairs --train_pairs`", size, judged, {"JAXSTYLE_CACHE": cache})


def _fill(folder: Path) -> None:
    """Answers each row with one of its choices, in turn."""
    for sheet in folder.glob("*.csv"):
        with open(sheet, encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        for n, row in enumerate(rows):
            choices = row["choices"].split(" / ")
            row[ANSWER] = choices[n % len(choices)]
        with open(sheet, "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([list(rows[0]), *(row.values() for row in rows)])


def sheets(inputs: Inputs) -> Iterator[Command]:
    size = len(inputs.corpus.test)
    for kind, task in (("tasks", []), ("reading", ["--task=reading"])):
        folder, key = inputs.folder / f"sheets-{kind}", f"--key={inputs.folder}/key-{kind}.json"
        write, read = ["sheets", "write", *task], ["sheets", "read", key, str(folder)]
        arguments = [*write, *_scored(inputs), f"--out={folder}", key]
        yield Command(f"`{' '.join(write)}`", size, arguments)
        name = "`sheets read`" + ", a reading" * bool(task)
        yield Command(name, 0, read, before=partial(_fill, folder))


def training(inputs: Inputs, paired: bool) -> Iterator[Command]:
    size = inputs.largest // 10
    data = f"--pairs={inputs.pairs(size)[0]}" if paired else f"--data={inputs.corpus_folder(size)}"
    arguments = ["train", data, f"--out={inputs.folder}/trained{'-pairs' * paired}"]
    yield Command(
        f"`train{' --pairs' * paired} --minutes=0.5`", size, [*arguments, "--minutes=0.5"]
    )


GROUPS: tuple[Callable[[Inputs], Iterator[Command]], ...] = (
    starting,
    partial(transfer, method="seq2seq", most=10),  # benchmarks.seq2seq.memory has the largest.
    partial(transfer, method="edit"),
    partial(transfer, method="ns"),
    styles,
    evaluation,
    paired_evaluation,
    sheets,
    partial(training, paired=False),
    partial(training, paired=True),
)


def measure(inputs: Inputs, pattern: str = "") -> list[records.Row]:
    """A row for each command that has the pattern."""
    rows = []
    for n, group in enumerate(GROUPS):
        cache = {"JAX_COMPILATION_CACHE_DIR": str(inputs.folder / f"compiled-{n}")}
        cache["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
        for command, named in records.needed(group(inputs), pattern):
            command.before()
            arguments = ["-m", "jaxstyle", *command.arguments]
            figures = processes.measure(arguments, {**cache, **command.environment})
            if named:
                rows.append({"case": command.name, "size": command.size, **figures})
    return rows
