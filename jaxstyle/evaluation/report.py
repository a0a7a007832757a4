"""One self-contained HTML page: the plot, the table, and the sentences with their edits."""

import difflib
import json
from collections.abc import Mapping
from importlib import resources
from typing import Any

import numpy as np

from jaxstyle.evaluation import tables
from jaxstyle.evaluation.results import Evaluation
from jaxstyle.evaluation.scores import SCORES

MAX_SENTENCES = 2000  # For each system. More would make a page too heavy to send or open.
_PASS = 0.5
_PARTS = ("joint", "joint_style", "joint_content", "joint_fluency")


def failures(measures: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Which sentences fail in each way."""
    found = {
        "wrong style": ~measures["accuracy"],
        "unchanged": measures["unchanged"],
        "empty": measures["empty"],
    }
    if "joint" in measures:
        found["source style left"] = (measures["stale"] > _PASS) & measures["accuracy"]
        found["content changed"] = measures["joint_content"] < _PASS
        found["not fluent"] = measures["joint_fluency"] < _PASS
    return found


def html_report(evaluation: Evaluation) -> str:
    """The page. Users' text goes in as JSON, and the script sets it only as text."""
    summary = evaluation.summary
    total = sum(summary["sentences"].values())
    step = -(-total // MAX_SENTENCES)
    data = {
        "summary": summary,
        "ranking": tables.ranking(summary),
        "leading": tables.leading_score(summary),
        "notes": tables.notes(summary),
        "columns": [
            {"name": name, "heading": SCORES[name].heading, "digits": SCORES[name].digits}
            for name in summary["signatures"]
        ],
        "step": step,
        "sources": [
            {"direction": str(direction), "line": row + 1, "text": sources[row]}
            for direction, sources in evaluation.sources.items()
            for row in range(0, len(sources), step)
        ],
        "rewrites": [_rewrites(evaluation, name, step) for name in tables.ranking(summary)],
    }
    files = resources.files(__package__) / "page"
    page = (files / "report.html").read_text("utf-8")
    page = page.replace("/*STYLE*/", (files / "report.css").read_text("utf-8"))
    page = page.replace("/*SCRIPT*/", (files / "report.js").read_text("utf-8"))
    packed = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return page.replace("/*DATA*/", packed)


def _rewrites(evaluation: Evaluation, system: str, step: int) -> list[dict[str, Any]]:
    rows = []
    for direction, sources in evaluation.sources.items():
        outputs, measures = (
            evaluation.outputs[system][direction],
            evaluation.measures[system][direction],
        )
        failed = failures(measures)
        for row in range(0, len(sources), step):
            matcher = difflib.SequenceMatcher(None, sources[row].split(), outputs[row].split())
            rows.append(
                {
                    "text": outputs[row],
                    "edits": [spans for kind, *spans in matcher.get_opcodes() if kind != "equal"],
                    "scores": [round(100 * measures[n][row]) for n in _PARTS if n in measures],
                    "failures": [name for name, fails_N in failed.items() if fails_N[row]],
                }
            )
    return rows
