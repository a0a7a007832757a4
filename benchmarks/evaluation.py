"""Times `jaxstyle evaluate` and takes its peak memory, each run in a new process.

python -m benchmarks.evaluation --data=CORPUS_FOLDER --outputs=PREFIX
"""

import dataclasses
import json
import os
import pathlib
import statistics
import tempfile
from typing import Any

from benchmarks.processes import measure
from experiments import binary
from jaxstyle.evaluation import tables
from jaxstyle.text.corpus import read_corpus

_REPEATS = 3
_RUNS = {
    "first_run_with_training": "First run, which trains the judges",
    "judges_cached": f"Judges cached, nothing compiled (median of {_REPEATS})",
    "many": "Judges cached, from Python",
}


@dataclasses.dataclass(frozen=True)
class Flags:
    """Measures evaluation.

    Attributes:
        data: A corpus folder with two styles.
        outputs: A system's prefix for its test split.
        many: The number of sentences in the large run.
        train: Starts from an empty cache, and so times the training of the judges too.
        out: Where the measurements go.
        page: The page whose table is replaced.
    """

    data: str
    outputs: str
    many: int = 100_000
    train: bool = True
    out: str = "experiments/results/evaluation_speed.json"
    page: str = "docs/evaluation.md"


def score_many(data: str, count: int) -> None:
    """Scores distinct training sentences as if they were the test split, with the cached judges.

    Each is "rewritten" as an unrelated one of the other style, the most work for the joint score.
    """
    import numpy as np

    from jaxstyle.evaluation import Judges, evaluate, report

    corpus = read_corpus([data])
    drawn_N = np.random.default_rng(0).permutation(len(corpus.train)) < count
    large = dataclasses.replace(corpus, test=corpus.train.select(drawn_N))
    (styles,) = corpus.attributes.values()
    outputs = {}
    for source, target in (styles, styles[::-1]):
        others, size = corpus.sentences("train", target), len(large.sentences("test", source))
        outputs[source] = [others[row % len(others)] for row in range(size)]
    report.html_report(evaluate(large, {"unrelated": outputs}, judges=Judges(corpus)))


def table(results: dict[str, Any]) -> str:
    rows = [
        {
            "Run": title,
            "Sentences": f"{results[name]['sentences']:,}",
            "Seconds": f"{results[name]['seconds']:.1f}",
            "CPU seconds": f"{results[name]['cpu_seconds']:.1f}",
            "Peak MiB": f"{results[name]['peak_mib']:,}",
        }
        for name, title in _RUNS.items()
        if name in results
    ]
    return tables.grid(rows, markdown=True) + "\n"


def main(flags: Flags) -> None:
    corpus = read_corpus([flags.data])
    results: dict[str, Any] = {"cores": os.cpu_count(), "train_sentences": len(corpus.train)}
    with tempfile.TemporaryDirectory() as folder:
        environment = {"JAXSTYLE_CACHE": folder} if flags.train else {}
        command = ["-m", "jaxstyle", "evaluate", f"--data={flags.data}"]
        command += [f"--outputs={flags.outputs}", f"--report={folder}/report.html"]
        if flags.train:
            first = measure(command, environment)
            results["first_run_with_training"] = {"sentences": len(corpus.test), **first}
        # An empty folder for compiled code each time makes every start a cold one.
        runs = [
            measure(command, environment | {"JAX_COMPILATION_CACHE_DIR": f"{folder}/compiled{n}"})
            for n in range(_REPEATS)
        ]
        medians = {name: statistics.median(run[name] for run in runs) for name in runs[0]}
        results["judges_cached"] = {"sentences": len(corpus.test), **medians}
        count = min(flags.many, len(corpus.train))
        code = f"from benchmarks.evaluation import score_many; score_many({flags.data!r}, {count})"
        results["many"] = {"sentences": count, **measure(["-c", code], environment)}
    text = json.dumps(results, indent=2) + "\n"
    pathlib.Path(flags.out).write_text(text, encoding="utf-8")
    page = pathlib.Path(flags.page)
    binary.fill(page, "speed", table(results))
    print(text, end="")


if __name__ == "__main__":
    binary.main(main, Flags)
