"""Checks the joint score against verdicts that it was not fitted on, and those against people's.

    python -m experiments.scoring.check --data=CORPORA --workdir=DIR [--without KIND=FILE ...]

The first run writes sheets. Once they are read, it writes experiments/results/joint/check.json.
"""

import collections
import dataclasses
import json
import pathlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import scipy.stats

from experiments import binary, verdicts
from experiments.scoring import fit, human_ratings, readings, tasks
from experiments.scoring.readings import Reading
from jaxstyle.evaluation.joint.judge import JointJudge
from jaxstyle.evaluation.measures import Measurer
from jaxstyle.evaluation.reading import RIGHT
from jaxstyle.evaluation.task import Task
from jaxstyle.metrics import agreement, calibration
from jaxstyle.runtime import cache

RESULTS = pathlib.Path(__file__).parents[1] / "results" / "joint"
_BOTH = ("ChatGPT-zeroshot", "DiRR", "BSRR", "LEWIS", "B-GST", "DeleteRetrieve", "CrossAlignment")
# The number of test sources in each direction, and the published systems that are read on them.
_PUBLISHED = {
    "yelp": (75, (*_BOTH, "DualRL", "StyleTransformer-multi", "IMaT", "TemplateBased")),
    "amazon": (50, _BOTH),
}
_READ_AGAIN, _RATED, _LEFT_OUT = 600, 600, 2000

Measurers = Mapping[tuple[str, str], Measurer]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags:
    """The joint score's figures.

    Attributes:
        data: A folder of corpora, with outputs/, references/ and human_ratings/.
        workdir: Receives the sheets, and holds the answers.
        without: Adapters that were fitted without one kind of task, each KIND=FILE.
    """

    data: pathlib.Path
    workdir: pathlib.Path
    without: tuple[str, ...] = ()


def published(data: pathlib.Path, loaded: Mapping[str, tasks.Task]) -> list[Reading]:
    found = []
    for name, (count, systems) in _PUBLISHED.items():
        prefixes = {"People": data / "references" / name / "ref0"}
        prefixes |= {system: data / "outputs" / name / system for system in systems}
        task = Task.of(loaded[name].corpus, prefixes)
        for system, prefix in prefixes.items():
            for direction, own in task.read(system, prefix).items():
                pairs = _drawn([*zip(task.sources[direction], own, strict=True)], count)
                found += [Reading(name, system, s, direction.target, r) for s, r in pairs]
    return found


def rated(data: pathlib.Path) -> list[tuple[Reading, float]]:
    """Changed rewrites that Mir et al.'s raters scored, with the product of their ratings."""
    found = [
        (Reading("yelp", system, source, each.direction.target, output), product)
        for each in human_ratings.mir(data / "human_ratings")
        for system, source, output, product in zip(
            each.systems, each.sources, each.outputs, each.ratings["all three"], strict=True
        )
        if source != output and np.isfinite(product)
    ]
    return _drawn(found, _RATED)


def joint(found: Sequence[Reading], measurers: Measurers, judge: JointJudge) -> np.ndarray:
    scores_N = np.zeros(len(found))
    for key, known in measurers.items():
        if rows := [n for n, each in enumerate(found) if (each.task, each.to) == key]:
            measurer = Measurer(known.judges, known.direction, [found[n].source for n in rows])
            scores_N[rows] = measurer.joint([found[n].rewrite for n in rows], judge)["joint"]
    return scores_N


def followed(found: Sequence[Reading], scores_N: np.ndarray) -> dict[str, float]:
    """Over changed rewrites alone, as a copy is too easy to tell."""
    rows = [n for n, each in enumerate(found) if each.verdict not in "NU" and each.rewrite]
    chances, right = scores_N[rows].tolist(), [found[n].verdict in RIGHT for n in rows]
    return {
        "rewrites": len(rows),
        "auc": calibration.auc(chances, right),
        "error": calibration.error(chances, right),
    }


def by_system(found: Sequence[Reading], scores_N: np.ndarray) -> dict[str, dict[str, float]]:
    systems_N = np.array([each.system for each in found])
    good_N = np.array([each.verdict == "G" for each in found])
    return {
        name: {"read": 100 * good_N[own].mean(), "joint": 100 * scores_N[own].mean()}
        for name in dict.fromkeys(systems_N.tolist())
        for own in [systems_N == name]
    }


def readers(
    again: Sequence[tuple[str, str]], people: Sequence[tuple[str, float]]
) -> dict[str, Any]:
    """From pairs of letters for one rewrite, and from letters with people's ratings."""
    right = [[letter in RIGHT for letter in each] for each in again]
    letters_N, products_N = map(np.array, zip(*people, strict=True))
    return {
        "read_again": len(again),
        "same_verdict": 100 * np.mean([first == second for first, second in right]),
        "alpha": agreement.krippendorff_alpha(right),
        "letters_alpha": agreement.krippendorff_alpha(again),
        "rated": len(people),
        "spearman": scipy.stats.spearmanr(letters_N == "G", products_N).statistic,
        "auc_of_ratings": calibration.auc(products_N.tolist(), (letters_N == "G").tolist()),
    }


def _drawn(items: Sequence[Any], count: int) -> list[Any]:
    return [items[n] for n in np.random.default_rng(0).permutation(len(items))[:count]]


def run(flags: Flags) -> None:
    cache.enable_compilation_cache()
    loaded = {name: tasks.load(flags.data, name) for name in tasks.TASKS}
    table, kinds = readings.read(loaded), {name: own[0] for name, own in tasks.TASKS.items()}
    tests, people, again = (
        published(flags.data, loaded),
        rated(flags.data),
        _drawn([r for r in table if kinds[r.task] not in (tasks.OTHER, tasks.UNSEEN)], _READ_AGAIN),
    )
    items = [each.item for each in (*tests, *again, *(row for row, _ in people))]
    letters = verdicts.of(items, RESULTS / "verdicts.csv", flags.workdir)
    tests = [each._replace(verdict=letters[each.item]) for each in tests]

    measurers, judge = fit.measurers(loaded), JointJudge.load()
    results: dict[str, Any] = {
        "adapter": judge.digest,
        "verdicts": collections.Counter(kinds[each.task] for each in table),
        "readers": readers(
            [(each.verdict, letters[each.item]) for each in again],
            [(letters[each.item], product) for each, product in people],
        ),
        **{key: {} for key in ("held_out", "unseen", "left_out", "published", "systems")},
    }
    for name in (name for name, kind in kinds.items() if kind == tasks.UNSEEN):
        own = [each for each in table if each.task == name]
        results["unseen"][name] = followed(own, joint(own, measurers, judge))
    for kind in sorted(results["verdicts"].keys() - {tasks.UNSEEN}):
        own = [each for each in table if each.held_out and kinds[each.task] == kind]
        results["held_out"][kind] = followed(own, joint(own, measurers, judge))
    for kind, _, path in (each.partition("=") for each in flags.without):
        own = _drawn([each for each in table if kinds[each.task] == kind], _LEFT_OUT)
        other = JointJudge.load(pathlib.Path(path).read_bytes())
        results["left_out"][kind] = followed(own, joint(own, measurers, other))
    for name in _PUBLISHED:
        own = [each for each in tests if each.task == name]
        scores_N = joint(own, measurers, judge)
        results["published"][name] = followed(own, scores_N)
        results["systems"][name] = by_system(own, scores_N)
    binary.write(RESULTS / "check.json", json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    binary.main(run, Flags)
