"""Has many systems' rewrites read blind, and adds them to readings.csv.

    python -m experiments.scoring.gather --data=CORPORA --workdir=DIR [--written=FILE.csv]

The first run writes sheets. Once they are read, the next adds their verdicts.
"""

import csv
import dataclasses
import json
import pathlib
from collections.abc import Iterator, Sequence

from experiments import binary, verdicts
from experiments.scoring import cheats, human_ratings, readings, systems, tasks
from experiments.scoring.readings import Reading
from experiments.starter.calibrate import RESULTS
from jaxstyle.evaluation.judges import Judges
from jaxstyle.evaluation.task import normalize
from jaxstyle.runtime import cache


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags:
    """Gathers verdicts for the joint score.

    Attributes:
        data: A folder of corpora, with human_ratings/.
        workdir: Keeps the rewrites, receives the sheets, and holds the answers.
        written: More rewrites of the same sources: rows of task, system, source, to and rewrite.
    """

    data: pathlib.Path
    workdir: pathlib.Path
    written: pathlib.Path | None = None


def rewrites(name: str, task: tasks.Task) -> Iterator[Reading]:
    judges, small = Judges(task.corpus), tasks.TASKS[name][0] in (tasks.OTHER, tasks.UNSEEN)
    found = [] if small else list(systems.ours(task))
    known = "people" if name in ("film", "paradetox") else "model-written"
    found += [(known, source, each) for source, own in task.known.items() for each in own[:2]]
    for direction, sources in task.sources.items():
        good = [(s, r) for system, s, r in found if system in (known, "seq2seq") and s in sources]
        found += systems.simple(task, judges, direction)
        found += systems.broken(good, cheats.style_words(judges, direction, 30))
    targets = {source: d.target for d, own in task.sources.items() for source in own}
    return (Reading(name, system, s, targets[s], r) for system, s, r in found)


def unread(found: Sequence[Reading], done: Sequence[Reading]) -> list[Reading]:
    """Each changed rewrite once, unless that very text was read for the table or the gates."""
    taken = {*verdicts.stored(RESULTS / "dev_verdicts.csv"), *(each.item.digest for each in done)}
    first = {each.item.digest: each for each in found[::-1]}
    return [
        each
        for digest, each in first.items()
        if digest not in taken and each.item.rewrite not in ("", each.item.source)
    ]


def run(flags: Flags) -> None:
    cache.enable_compilation_cache()
    loaded = {name: tasks.load(flags.data, name) for name in tasks.TASKS}
    found: list[Reading] = []
    for name, task in loaded.items():
        if not (kept := flags.workdir / f"{name}.json").exists():
            binary.write(kept, json.dumps(list(rewrites(name, task))))
        found += map(Reading._make, json.loads(kept.read_text()))
    if flags.written:
        rows = csv.reader(flags.written.read_text("utf-8").splitlines())
        found += [Reading._make([*row[:-1], normalize(row[-1]), ""]) for row in rows]
    checks = {each for task in loaded.values() for each in task.corpus.test.sentences}
    checks = checks.union(
        *(each.sources for each in human_ratings.mir(flags.data / "human_ratings"))
    )
    found = [each for each in found if each.source not in checks]
    done = readings.read(loaded) if readings.TABLE.exists() else []
    new = unread(found, done)
    letters = verdicts.of([each.item for each in new], flags.workdir / "read.csv", flags.workdir)
    readings.write([*done, *(each._replace(verdict=letters[each.item]) for each in new)], loaded)


if __name__ == "__main__":
    binary.main(run, Flags)
