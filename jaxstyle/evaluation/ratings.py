"""Filled rating sheets, read back with their key into proportions and agreement."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jaxstyle.evaluation import reading
from jaxstyle.evaluation.sheets import ANSWER, COMPARISONS, FORMAT, GRADES, ID, NEUTRAL, READING
from jaxstyle.evaluation.tables import grid
from jaxstyle.metrics.agreement import krippendorff_alpha
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import files
from jaxstyle.text.files import lines
from jaxstyle.text.files.records import fold

_OUTCOMES = {
    "style": ("wanted style", "other style", NEUTRAL),
    "content": ("former better", "latter better", *COMPARISONS[2:]),
    "fluency": GRADES,
}
_TASKS = (*_OUTCOMES, READING)
_DECIDED = "correct, of the decided"
_CORRECT, _PARTLY, _INCORRECT = GRADES

_Units = Mapping[str, list[str]]  # The answers that each row got.


def read_ratings(key: Path, sheets: Sequence[Path], encoding: str | None = None) -> dict[str, Any]:
    """For each task: percentages by system, Krippendorff's alpha and counts, as plain data.

    A sheet holds one rater's answers. A row with no answer is counted and left out.
    """
    items = _read_key(key)
    if len({path.resolve() for path in sheets}) < len(sheets):
        raise UserError("A sheet is named twice, which would count as two raters who agree.")
    answers: dict[str, list[str | None]] = defaultdict(list)
    raters: Counter[str] = Counter()
    for path in sheets:
        found = _read_sheet(path, items, key, encoding)
        raters.update({items[name]["task"] for name, answer in found.items() if answer})
        for name, answer in found.items():
            answers[name].append(answer)
    if not raters:
        raise UserError(f"No sheet has anything in its {ANSWER} column.")

    result = {}
    for task in (task for task in _TASKS if raters[task]):
        own = {name: given for name, given in answers.items() if items[name]["task"] == task}
        units = {name: list(filter(None, given)) for name, given in own.items()}
        result[task] = {
            "raters": raters[task],
            "unanswered": sum(given.count(None) for given in own.values()),
            "alpha": krippendorff_alpha(units.values()),
        } | (_readings(items, units) if task == READING else _proportions(task, items, units))
    return result


def _proportions(task: str, items: Mapping[str, Any], units: _Units) -> dict[str, Any]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name, given in units.items():
        for answer in given:
            system, outcome = _outcome(items[name], answer)
            counts[system][outcome] += 1
    found: dict[str, Any] = {"systems": {s: _shares(task, counts[s]) for s in sorted(counts)}}
    if task == "fluency":
        decided = ([a for a in given if a != _PARTLY] for given in units.values())
        found["alpha_of_decided"] = krippendorff_alpha(decided)
    return found


def _readings(items: Mapping[str, Any], units: _Units) -> dict[str, Any]:
    letters: dict[str, list[str]] = defaultdict(list)
    for name in filter(units.get, sorted(units)):
        for place in items[name]["rewrites"]:
            letters[place["system"]].append("".join(units[name]))
    systems = {}
    for system, own in sorted(letters.items()):
        found = reading.shares(own)
        counts = Counter("".join(found.pop("verdicts")))
        systems[system] = {"sources": len(own), **found, "letters": dict(sorted(counts.items()))}
    right = ([letter in reading.RIGHT for letter in given] for given in units.values())
    return {"systems": systems, "alpha_of_right": krippendorff_alpha(right)}


def ratings_text(ratings: Mapping[str, Any]) -> str:
    """The result of `read_ratings`, for a terminal."""
    parts = []
    for task, found in ratings.items():
        title = f"{task}: {found['raters']} raters, {found['unanswered']} rows unanswered, "
        title += f"Krippendorff's alpha {_figure(found['alpha'], 3)}"
        if "alpha_of_decided" in found:
            title += f" ({_figure(found['alpha_of_decided'], 3)} without {_PARTLY!r})"
        if "alpha_of_right" in found:
            title += f" ({_figure(found['alpha_of_right'], 3)} on right or not)"
        cells = _reading_cells if task == READING else _proportion_cells
        rows = [{"System": system} | cells(each) for system, each in found["systems"].items()]
        parts.append(f"{title}\n{grid(rows)}")
    return "\n\n".join(parts)


def _proportion_cells(found: Mapping[str, Any]) -> dict[str, str]:
    shares = {f"% {name}": _figure(share, 1) for name, share in found["percent"].items()}
    return {"Answers": str(found["answers"])} | shares


def _reading_cells(found: Mapping[str, Any]) -> dict[str, str]:
    cells = {"Sources": str(found["sources"])}
    for name in ("right", "wrong"):
        low, high = found[f"{name}_interval"]
        cells[f"% {name} (95%)"] = f"{found[name]:.1f} ({low:.1f}-{high:.1f})"
    return cells | {letter: str(found["letters"].get(letter, 0)) for letter in "GNUBSM"}


def _figure(value: float | None, digits: int) -> str:
    return "undefined" if value is None else f"{value:.{digits}f}"


def _read_key(path: Path) -> dict[str, dict[str, Any]]:
    try:
        record = json.loads("".join(lines.read_lines(path)))
        version, items = record["format"], record["items"]
    except (json.JSONDecodeError, lines.EncodingError, KeyError, TypeError):
        raise UserError(f"{path} is not a key that `jaxstyle sheets write` made.") from None
    if version != FORMAT:
        raise UserError(f"{path} was written by another version of jaxstyle.")
    return items


def _read_sheet(
    path: Path, items: Mapping[str, Any], key: Path, encoding: str | None
) -> dict[str, str | None]:
    found: dict[str, str | None] = {}
    for record in files.read_table(path, [ID, ANSWER], encoding):
        name, typed = map(fold, record.values or ("", ""))
        if name not in items:
            if not typed and not name.startswith(tuple(f"{task}-" for task in _TASKS)):
                continue  # A header, a blank row or a rater's note.
            raise UserError(f"{path} has a row with the id {name[:40]!r}, which {key} lacks.")
        if name in found:
            raise UserError(f"{path} has two rows for {name}. Keep each rater's sheet apart.")
        choices = {fold(choice): choice for choice in items[name]["choices"]}
        if typed and typed not in choices:
            raise UserError(
                f"{path}, row {name}: the answer {typed[:40]!r} is not one of "
                f"{' / '.join(choices.values())}."
            )
        found[name] = choices.get(typed)
    return found


def _outcome(item: Mapping[str, Any], answer: str) -> tuple[str, str]:
    """Unblinds an answer: whom it concerns, and what it says of them."""
    if item["task"] == "content":
        former, latter = sorted([item["first"], item["second"]])
        if answer in COMPARISONS[:2]:
            answer = _OUTCOMES["content"][item[answer] == latter]
        return f"{former} v {latter}", answer
    if item["task"] == "style" and (answer != NEUTRAL or item["wanted"] == NEUTRAL):
        answer = _OUTCOMES["style"][answer != item["wanted"]]
    return item["system"], answer


def _shares(task: str, counts: Counter[str]) -> dict[str, Any]:
    percent: dict[str, float | None]
    percent = {outcome: 100 * counts[outcome] / counts.total() for outcome in _OUTCOMES[task]}
    if task == "fluency":
        decided = counts[_CORRECT] + counts[_INCORRECT]
        percent[_DECIDED] = 100 * counts[_CORRECT] / decided if decided else None
    return {"answers": counts.total(), "percent": percent}
