"""Fits a method's gate on blind verdicts of dev sentences, and checks it on tasks left out.

    python -m experiments.starter.calibrate --data=CORPORA --workdir=DIR --method=seq2seq

It writes sheets for the rewrites that have no verdict yet. Once they are read, the same command
updates jaxstyle/methods/gates.json and experiments/results/starter/.
"""

import dataclasses
import json
import pathlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special

import jaxstyle
from experiments import binary, verdicts
from experiments.starter import tasks
from jaxstyle.evaluation.reading import RIGHT, WRONG, Item
from jaxstyle.methods import gate, guard, moves
from jaxstyle.methods.interface import Evidence, Options
from jaxstyle.metrics import calibration
from jaxstyle.text.edits import apply_edits

RESULTS = pathlib.Path(__file__).parents[1] / "results/starter"
GATES = pathlib.Path(gate.__file__).with_name("gates.json")
SOURCES = {
    "seq2seq": {"yelp": 1200, "product": 500, "film": 400, "formal": 200, "informal": 100}
    | {"nontoxic": 400, "tense": 400},
    "edit": {"yelp": 2000, "product": 300, "film": 200, "tense": 500},
    "ns": {"yelp": 500, "product": 200, "tense": 100},
}
_BARS = np.arange(0, 19) / 20


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags:
    """A method's gate.

    Attributes:
        data: A folder of corpora, as docs/starter.md lays it out.
        workdir: Receives the sheets, and holds the answers.
        method: The starter's method whose gate is fitted.
        model: A folder to use in the starter's place.
    """

    data: pathlib.Path
    workdir: pathlib.Path
    method: str
    model: str | None = None


class Trial(NamedTuple):
    """A method's best for one sentence, with no gate. It has no evidence where it gave up."""

    task: str
    item: Item
    evidence: Evidence | None

    @property
    def unchanged(self) -> Item:
        return self.item._replace(rewrite=self.item.source)


def trials(model: jaxstyle.Model, name: str, task: str, cases: Sequence[tasks.Case]) -> list[Trial]:
    """Of the cases that the method takes in one piece."""
    method, found = model.methods[name], []
    for to in dict.fromkeys(case.to for case in cases):
        cut = {c.text: guard.pieces(c.text, method.max_tokens, ()) for c in cases if c.to == to}
        whole = {text: own[0] for text, own in cut.items() if len(own) == 1}
        wanted = moves.between(model.attributes, None, to)
        outcomes = guard.rewrite(method, list(whole.values()), wanted, Options())
        for text, (versions, source, already) in zip(whole, outcomes, strict=True):
            best = versions[0] if versions and versions[0].edits else source
            evidence = best.evidence[0] if best.edits or already else None
            found.append(Trial(task, Item(text, to, apply_edits(text, best.edits)), evidence))
    return found


def given_back(
    model: jaxstyle.Model, name: str, found: Sequence[Trial], letters: dict[Item, str]
) -> tuple[list[Trial], dict[Item, str]]:
    """Trials of leaving a sentence, which sources that all need a change hardly give.

    A rewrite that was read as right is rightly left, and one of mixed style is not.
    """
    left = {
        trial.item._replace(source=trial.item.rewrite): letter
        for trial in found
        if (letter := {"G": "N", "S": "U"}.get(letters[trial.item]))
    }
    again = trials(
        model, name, "given back", [tasks.Case(each.source, each.to, 0) for each in left]
    )
    return [trial for trial in again if trial.evidence and trial.item in left], left


def fitted(evidence: Sequence[Evidence], right: Sequence[bool]) -> dict[str, float]:
    """Logistic regression, with a standard normal prior on each weight."""
    names = sorted({name for each in evidence for name in each})
    x_NxF = np.array([[each.get(name, 0.0) for name in names] for each in evidence])

    def loss(weights_F: np.ndarray) -> tuple[float, np.ndarray]:
        logits = x_NxF @ weights_F
        value = (np.logaddexp(0, logits) - logits * right).sum() + weights_F @ weights_F / 2
        return value, (special.expit(logits) - right) @ x_NxF + weights_F

    best = optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, best.round(4).tolist(), strict=True))


def report(found: Sequence[Trial], letters: dict[Item, str]) -> dict[str, Any]:
    """The weights, and for each task how they do when they are fitted without it."""

    def weights(some: Sequence[Trial]) -> dict[str, float]:
        judged = [(t.evidence, letters[t.item] in RIGHT) for t in some if t.evidence]
        return fitted(*zip(*judged, strict=True))

    def checked(own: Sequence[Trial], weights: dict[str, float]) -> dict[str, float]:
        judged = [(t.evidence, letters[t.item] in RIGHT) for t in own if t.evidence]
        chances = [gate.Gate(weights, 0).quality([evidence]) for evidence, _ in judged]
        right = [each for _, each in judged]
        return {"auc": calibration.auc(chances, right), "error": calibration.error(chances, right)}

    def shares(own: Sequence[Trial], bar: float) -> list[float]:
        passed = (t.evidence and gate.Gate(whole, 0).quality([t.evidence]) >= bar for t in own)
        shown = [letters[t.item if ok else t.unchanged] for t, ok in zip(own, passed, strict=True)]
        return [round(100 * sum(x in kind for x in shown) / len(own), 1) for kind in (RIGHT, WRONG)]

    whole, by_task = weights(found), {}
    for task in dict.fromkeys(each.task for each in found):
        own = [t for t in found if t.task == task]
        others = [t for t in found if t.task != task]
        by_task[task] = {
            "sources": len(own),
            "fitted": checked(own, whole),
            "left out": checked(own, weights(others)),
            "right and wrong by min_quality": {f"{bar:.2f}": shares(own, bar) for bar in _BARS},
        }
    return {"weights": whole, "tasks": by_task}


def run(flags: Flags) -> None:
    model = jaxstyle.load(flags.model)
    found = [
        trial
        for task, count in SOURCES[flags.method].items()
        for trial in trials(model, flags.method, task, tasks.cases(flags.data, task, "dev", count))
    ]
    items = {item for trial in found for item in (trial.item, trial.unchanged)}
    letters = verdicts.of(items, RESULTS / "dev_verdicts.csv", flags.workdir)
    again, implied = given_back(model, flags.method, found, letters)
    results = report(found + again, implied | letters)
    gates = json.loads(GATES.read_text())
    gates[flags.method]["weights"] = results.pop("weights")
    binary.write(GATES, json.dumps(gates, indent=1) + "\n")
    binary.write(RESULTS / f"gate.{flags.method}.json", json.dumps(results) + "\n")
    for task, figures in results["tasks"].items():
        print(task, *figures.items(), sep="\n  ")


if __name__ == "__main__":
    binary.main(run, Flags)
