"""The tables of docs/results/starter.md, and the README's headline."""

import collections
import csv
import json
from pathlib import Path
from typing import Any

from experiments.papers.cells import right_and_wrong
from experiments.starter import written
from jaxstyle.evaluation.tables import grid

_RESULTS = Path(__file__).parents[1] / "results" / "starter"
_TITLES = {
    "yelp": "Yelp, sentiment",
    "product": "Products, sentiment",
    "film": "Films, sentiment",
    "formal": "Forum posts, to formal",
    "informal": "Edited prose, to informal",
    "nontoxic": "Comments, to nontoxic",
}
_TASKS = {"negative": "Sentiment", "past": "Tense", "formal": "Formality", "nontoxic": "Toxicity"}
_SAME = {"positive": "negative", "neutral": "negative", "present": "past", "informal": "formal"}
Rows = list[dict[str, str]]


def _result(name: str) -> Any:
    return json.loads((_RESULTS / f"{name}.json").read_text("utf-8"))


def _readings() -> Rows:
    return [
        {"Sources": _TITLES[task], "Rewritten by": system} | right_and_wrong(own)
        for task, systems in _result("test")["reading"].items()
        for system, own in systems.items()
    ]


def _counted() -> Rows:
    test = _result("test")
    rows = {
        f"Tense by {method}: {title}": (own[key], own["sources"])
        for method, own in test["tense"].items()
        for key, title in {"exact": "exact", "wrong": "changed in another way"}.items()
    }
    swearing = test["swearing"]
    rows["Nontoxic: swearing in texts that passed"] = swearing["passed"], swearing["sources"]
    rows["Nontoxic: swearing in all output, failures included"] = (
        swearing["all"],
        swearing["sources"],
    )
    return [{"": k, "%": f"{share:.1f}", "Sources": f"{n:,}"} for k, (share, n) in rows.items()]


def _calibration() -> Rows:
    def cell(own: dict[str, float] | None) -> str:
        return f"{own['auc']:.2f} / {own['error']:.3f}" if own else ""

    rows = []
    for method, tested in _result("test")["calibration"].items():
        dev = _result(f"gate.{method}")["tasks"]
        rows += [
            {
                "Method": method,
                "Task": task,
                "Dev, left out of the fit": cell(dev.get(task, {}).get("left out")),
                "Test": cell(tested.get(task)),
            }
            for task in dict.fromkeys([*dev, *tested])
        ]
    return rows


def _flips() -> Rows:
    found = _result("flips")
    none, people = found["none"]["both"], found["people"]["both"]
    return [
        {"Flips added": name}
        | {key.capitalize(): f"{value:.1f}" for key, value in own.items()}
        | {"Share of people's gain, %": f"{100 * (own['both'] - none) / (people - none):.0f}"}
        for name, own in found.items()
    ]


def _speed() -> Rows:
    speed = _result("speed")
    rates = speed["sentences_a_second"]
    return [
        {"Sentences a second": name}
        | {k.capitalize(): f"{n:.0f} ({rates['jaxstyle'][k] / n:.1f}x)" for k, n in own.items()}
        for name, own in rates.items()
    ]


def _pairs() -> Rows:
    counts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    kinds = ("Of a corpus's sentence", "Invented")
    for path in sorted(written.FOLDER.glob("*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                style = row["to"] or row["style"]
                own = counts[_TASKS[_SAME.get(style, style)]]
                own[kinds[not row["corpus"]]] += 1
    return [{"": task} | {k: f"{own[k]:,}" for k in kinds} for task, own in sorted(counts.items())]


def headline() -> str:
    names = {"seq2seq": "jaxstyle", "ChatGPT": "ChatGPT", "People": "People", "DiRR": "DiRR"}
    rows = [
        {"Right / wrong, %": _TITLES[task]}
        | {
            title: f"{own[k]['right']:.1f} / {own[k]['wrong']:.1f}" if k in own else ""
            for k, title in names.items()
        }
        for task, own in _result("test")["reading"].items()
    ]
    return grid(rows, markdown=True)


def tables() -> dict[tuple[str, str], str]:
    made = {"reading": _readings, "counted": _counted, "calibration": _calibration}
    made |= {"flips": _flips, "speed": _speed, "pairs": _pairs}
    found = {("starter", name): grid(rows(), markdown=True) for name, rows in made.items()}
    seconds = _result("speed")["one_sentence_seconds"]
    return found | {("starter", "start"): f"One sentence from a new process takes {seconds:.1f} s."}
