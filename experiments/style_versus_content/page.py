"""The tables of docs/results/style-versus-content.md, from our results and the paper's."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from experiments.papers import cells
from jaxstyle.evaluation.tables import grid

RESULTS = Path(__file__).parent.parent / "results" / "style_versus_content"

Results = Mapping[str, Any]

_LABELS = {
    "base": "(a) Base",
    "frozen": "(b) {encoder}",
    "multi": "(c) Multi-generator",
    "reinforce": "(d) Base, reinforced",
    "multi_reinforce": "(e) Multi-generator, reinforced",
    "ns": "NS",
    "edit": "Edit",
}
_HEADINGS = {"accuracy": "Style shift", "perplexity": "Perplexity", "content": "Content"}
_PROBES = {"told": "Probe", "withheld": "Label withheld", "shuffled": "Shuffled labels"}

# Style shift, perplexity, content and the probe, from the paper's Tables 1 and 2.
_PAPER = {
    name: dict(zip((*_HEADINGS, "told"), figures, strict=True))
    for name, figures in {
        "base": (78.8, 43.5, 0.925, 99.97),
        "frozen": (39.3, 134.5, 0.895, 93.84),
        "multi": (94.4, 39.1, 0.910, 97.56),
        "reinforce": (66.0, 49.6, 0.930, 98.39),
        "multi_reinforce": (90.7, 83.0, 0.860, 91.85),
    }.items()
}
_PAPER_FLOOR = 0.817

# Each claim rests on the signs of some differences between a model and the one that it changes.
_CLAIMS = {
    "A trained encoder beats a frozen one": ("frozen", *_HEADINGS),
    "Several generators raise style shift and fluency": ("multi", "accuracy", "perplexity"),
    "Reinforcing z buys content at the cost of style": ("reinforce", "content", "accuracy"),
    "Reinforcing z hurts several generators": ("multi_reinforce", *_HEADINGS),
    "Several generators remove style from z": ("multi", "told"),
    "Reinforcing removes style from z": ("reinforce", "told"),
    "It does so with several generators too": ("multi_reinforce", "told"),
}


def _cell(system: Results, key: str, sign: str = "") -> str:
    form = f"{sign}.{3 if key.startswith('content') else 1}f"
    return cells.ranged(system["scores"][key], system["intervals"][key], form)


def _labels(results: Results) -> dict[str, str]:
    return {name: _LABELS[name].format(**each) for name, each in results["systems"].items()}


def _table_1(results: Results) -> list[dict[str, str]]:
    labels, systems = _labels(results), results["systems"]
    rows = [
        {"": labels[name], **{heading: _cell(system, key) for key, heading in _HEADINGS.items()}}
        | {
            "BLEU": f"{system['scores']['bleu']:.1f}",
            "The paper": " / ".join(
                f"{_PAPER[name][key]:g}" for key in _HEADINGS if name in _PAPER
            ),
            "Minutes": f"{system['training_minutes']:.1f}" if name in _PAPER else "",
        }
        for name, system in systems.items()
    ]
    floors = [each["scores"]["content_floor"] for name, each in systems.items() if name in _PAPER]
    floor = {"Content": f"{sum(floors) / len(floors):.3f}", "The paper": f"{_PAPER_FLOOR}"}
    return [*rows, dict.fromkeys(rows[0], "") | {"": "Lower bound", **floor}]


def _table_2(results: Results) -> list[dict[str, str]]:
    labels = _labels(results)
    return [
        {"": labels[name], **{heading: _cell(system, key) for key, heading in _PROBES.items()}}
        | {"The paper": f"{_PAPER[name]['told']:g}" if name in _PAPER else ""}
        for name, system in results["systems"].items()
    ]


def verdict(claimed: float, interval: list[float]) -> str:
    """Whether an interval lies on the side of zero that the paper's difference does."""
    if interval[0] <= 0 <= interval[1]:
        return "Unclear"
    return "Held" if claimed * interval[0] > 0 else "Reversed"


def _claims(first: Results, second: Results) -> list[dict[str, str]]:
    rows, labels = [], _labels(first)
    for claim, (name, *keys) in _CLAIMS.items():
        for n, key in enumerate(keys):
            change = (second if key in _PROBES else first)["differences"][name]
            claimed = _PAPER[name][key] - _PAPER[change["from"]][key]
            pair = f"{labels[name][:3]} - {labels[change['from']][:3]}"
            stand_in = ", stand-in" * ("stand-in" in labels[name])
            rows.append(
                {
                    "Claim": "" if n else claim,
                    "Difference": f"{(_HEADINGS | _PROBES)[key]}, {pair}{stand_in}",
                    "The paper": f"{claimed:+.3g}",
                    "Ours": _cell(change, key, "+"),
                    "Verdict": verdict(claimed, change["intervals"][key]),
                }
            )
    return rows


def tables(folder: Path = RESULTS) -> dict[tuple[str, str], str]:
    """Each table by its page and its name."""
    first, second = (json.loads((folder / f"table_{n}.json").read_text("utf-8")) for n in (1, 2))
    rows = {
        "table_1": _table_1(first),
        "table_2": _table_2(second),
        "claims": _claims(first, second),
    }
    texts = {name: grid(each, markdown=True) for name, each in rows.items()}
    texts["samples"] = cells.samples(first["samples"], _labels(first))
    return {("style-versus-content", name): text for name, text in texts.items()}
