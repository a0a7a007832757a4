"""Filled rating sheets, read back with their key into proportions and agreement."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jaxstyle.evaluation.sheets import ANSWER, COMPARISONS, FORMAT, GRADES, ID, NEUTRAL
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
_DECIDED = "correct, of the decided"
_CORRECT, _PARTLY, _INCORRECT = GRADES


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
    for task in (task for task in _OUTCOMES if raters[task]):
        own = {name: given for name, given in answers.items() if items[name]["task"] == task}
        units = {name: list(filter(None, given)) for name, given in own.items()}
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for name, given in units.items():
            for answer in given:
                system, outcome = _outcome(items[name], answer)
                counts[system][outcome] += 1
        result[task] = {
            "raters": raters[task],
            "unanswered": sum(given.count(None) for given in own.values()),
            "alpha": krippendorff_alpha(units.values()),
            "systems": {system: _shares(task, counts[system]) for system in sorted(counts)},
        }
        if task == "fluency":
            decided = ([a for a in given if a != _PARTLY] for given in units.values())
            result[task]["alpha_of_decided"] = krippendorff_alpha(decided)
    return result


def ratings_text(ratings: Mapping[str, Any]) -> str:
    """The result of `read_ratings`, for a terminal."""

    def figure(value: float | None, digits: int) -> str:
        return "undefined" if value is None else f"{value:.{digits}f}"

    parts = []
    for task, found in ratings.items():
        title = f"{task}: {found['raters']} raters, {found['unanswered']} rows unanswered, "
        title += f"Krippendorff's alpha {figure(found['alpha'], 3)}"
        if "alpha_of_decided" in found:
            title += f" ({figure(found['alpha_of_decided'], 3)} without {_PARTLY!r})"
        rows = [
            {"System": system, "Answers": str(each["answers"])}
            | {f"% {name}": figure(share, 1) for name, share in each["percent"].items()}
            for system, each in found["systems"].items()
        ]
        parts.append(f"{title}\n{grid(rows)}")
    return "\n\n".join(parts)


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
            if not typed and not name.startswith(tuple(f"{task}-" for task in _OUTCOMES)):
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
