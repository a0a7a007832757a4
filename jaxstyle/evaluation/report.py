"""One self-contained HTML page: the scores, and the rewrites with their edits.

The tables and the rewrites likeliest to be wrong need no script. The page's script adds sorting,
the plot, and a browser of a sample of the sentences.
"""

import difflib
import heapq
import itertools
import re
from collections.abc import Mapping, Sequence
from importlib import resources
from typing import Any, NamedTuple

import jinja2
import numpy as np

from jaxstyle.evaluation import tables
from jaxstyle.evaluation.results import Evaluation
from jaxstyle.evaluation.scores import SCORES
from jaxstyle.evaluation.task import Direction
from jaxstyle.metrics.bootstrap import CONFIDENCE

MAX_SENTENCES = 2000  # For each system. More would make a page too heavy to send or open.
MAX_SUSPECTS = 20  # For each system.
_PASS = 0.5
_PARTS = {"style": "joint_style", "content": "joint_content", "fluency": "joint_fluency"}
_CHANCES = {"joint": "joint"} | _PARTS
_STYLE_AXES = {
    "accuracy": "Style accuracy (%)",
    "joint_style": "Joint score's style",
    "outside_accuracy": "Outside classifier's accuracy (%)",
}
_CONTENT_AXES = {
    "content": "Content cosine",
    "joint_content": "Joint score's content",
    "bleu": "BLEU against the source",
    "reference_bleu": "BLEU against references",
    "chrf": "chrF against the source",
}


class Place(NamedTuple):
    """Where a sentence is: its direction, and its row there, from 0."""

    direction: Direction
    row: int


def html_report(evaluation: Evaluation) -> str:
    """The page. The template escapes users' text, and the script sets it only as text."""
    summary = evaluation.summary
    systems = tables.ranking(summary)
    judged = systems if "joint" in summary["signatures"] else []
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    page = environment.from_string(_file("report.html")).render(
        style=_file("report.css"),
        script=_file("report.js"),
        summary=summary,
        systems=systems,
        leading=tables.leading_score(summary),
        notes=tables.notes(summary),
        columns={name: SCORES[name] for name in summary["signatures"]},
        confidence=CONFIDENCE,
        parts=list(_PARTS),
        suspects={system: _suspects(evaluation, system) for system in judged},
        data={"plot": _plot(summary, systems)} | _sample(evaluation, systems),
    )
    return page.encode(errors="replace").decode()  # A system's name may be a path that is not text.


def failures(measures: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Which sentences fail in each way that was measured."""

    def low(*names: str) -> np.ndarray | None:
        return next((measures[name] < _PASS for name in names if name in measures), None)

    wrong_N = low("joint_style", "accuracy", "outside_accuracy")
    found = {
        "likely wrong": low("joint"),
        "wrong style": wrong_N,
        "content changed": low("joint_content"),
        "not fluent": low("joint_fluency"),
        "unchanged": measures["unchanged"],
        "empty": measures["empty"],
    }
    if "stale" in measures and wrong_N is not None:
        found["source style left"] = (measures["stale"] > _PASS) & ~wrong_N
    return {name: fails_N for name, fails_N in found.items() if fails_N is not None}


def likeliest_wrong(evaluation: Evaluation, system: str, count: int) -> list[Place]:
    """The rewrites with the lowest joint scores, worst first. None is unchanged or empty."""
    measured = evaluation.measures[system]
    places = (
        Place(direction, row)
        for direction, measures in measured.items()
        for row in np.flatnonzero(~(measures["unchanged"] | measures["empty"])).tolist()
    )
    return heapq.nsmallest(count, places, key=lambda at: measured[at.direction]["joint"][at.row])


def edits(source: str, output: str) -> tuple[list[str], list[str]]:
    """Each text, cut into pieces that are kept and changed by turns. The first piece is kept."""
    opcodes = difflib.SequenceMatcher(None, source.split(), output.split()).get_opcodes()
    changes = [spans for kind, *spans in opcodes if kind != "equal"]
    return _cut(source, [each[:2] for each in changes]), _cut(output, [e[2:] for e in changes])


def _cut(text: str, spans: Sequence[Sequence[int]]) -> list[str]:
    words = list(re.finditer(r"\S+", text))
    ends = [(words[start].start(), words[stop - 1].end()) for start, stop in spans if start < stop]
    return [text[a:b] for a, b in itertools.pairwise([0, *itertools.chain(*ends), len(text)])]


def _rewrite(evaluation: Evaluation, system: str, place: Place) -> dict[str, Any]:
    direction, row = place
    measures = evaluation.measures[system][direction]
    old, new = edits(evaluation.sources[direction][row], evaluation.outputs[system][direction][row])
    chances = {
        label: round(100 * float(measures[name][row]))
        for label, name in _CHANCES.items()
        if name in measures
    }
    return {"old": old, "new": new, "chances": chances}


def _location(place: Place) -> dict[str, Any]:
    return {"direction": str(place.direction), "line": place.row + 1}


def _suspects(evaluation: Evaluation, system: str) -> dict[str, Any]:
    measured = evaluation.measures[system]

    def row(place: Place) -> dict[str, Any]:
        measures = measured[place.direction]
        weakest = min(_PARTS, key=lambda part: measures[_PARTS[part]][place.row])
        return _location(place) | _rewrite(evaluation, system, place) | {"weakest": weakest}

    counts = {
        name: sum(int(measures[name].sum()) for measures in measured.values())
        for name in ("sentences", "unchanged", "empty")
    }
    return counts | {"rows": list(map(row, likeliest_wrong(evaluation, system, MAX_SUSPECTS)))}


def _sample(evaluation: Evaluation, systems: Sequence[str]) -> dict[str, Any]:
    """Evenly spaced sentences, with each system's rewrites of them."""
    step = -(-sum(map(len, evaluation.sources.values())) // MAX_SENTENCES)
    places = [
        Place(direction, row)
        for direction, sources in evaluation.sources.items()
        for row in range(0, len(sources), step)
    ]

    def rewrites(system: str) -> list[dict[str, Any]]:
        failed = {key: failures(each) for key, each in evaluation.measures[system].items()}
        return [
            _rewrite(evaluation, system, at)
            | {
                "failures": [
                    name for name, each_N in failed[at.direction].items() if each_N[at.row]
                ]
            }
            for at in places
        ]

    return {
        "step": step,
        "places": list(map(_location, places)),
        "systems": [{"name": system, "rewrites": rewrites(system)} for system in systems],
    }


def _plot(summary: tables.Summary, systems: Sequence[str]) -> dict[str, Any] | None:
    """The axes, and each system's point in each direction. None if nothing measured the style."""
    up = next((name for name in _STYLE_AXES if name in summary["signatures"]), None)
    across = {name: text for name, text in _CONTENT_AXES.items() if name in summary["signatures"]}
    if not up or not across:
        return None

    def point(figures: Mapping[str, Any]) -> dict[str, list[float]]:
        scores, intervals = figures["scores"], figures["intervals"]
        return {name: [scores[name], *intervals.get(name, [])] for name in (up, *across)}

    points = [
        {"": point(each)} | {name: point(part) for name, part in each["directions"].items()}
        for each in map(summary["systems"].get, systems)
    ]
    return {"up": up, "label": _STYLE_AXES[up], "across": across, "points": points}


def _file(name: str) -> str:
    return (resources.files(__package__) / "page" / name).read_text("utf-8")
