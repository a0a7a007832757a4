"""The tables of docs/results/joint-score.md that experiments.scoring.check measures."""

import json
from typing import Any

from experiments.scoring.check import RESULTS
from jaxstyle.evaluation.tables import grid

_CHECKS = {
    "published": "Published systems and people, {} test",
    "unseen": "A style that it never saw: {}",
    "left_out": "Fitted with no {}, on that",
    "held_out": "Held-out sources, {}",
}


def tables() -> dict[tuple[str, str], str]:
    found = json.loads((RESULTS / "check.json").read_text("utf-8"))
    checks = [
        {
            "Verdicts": label.format(name.title() if key == "published" else name),
            "Rewrites": f"{each['rewrites']:,}",
            "AUC": f"{each['auc']:.2f}",
            "Calibration error": f"{each['error']:.3f}",
        }
        for key, label in _CHECKS.items()
        for name, each in found[key].items()
    ]
    counts = [
        {"": "Verdicts"} | {k.capitalize(): f"{n:,}" for k, n in sorted(found["verdicts"].items())}
    ]
    made = {"checks": checks, "verdicts": counts, "systems": _systems(found["systems"])}
    made["readers"] = _readers(found["readers"])
    return {("joint-score", name): grid(rows, markdown=True) for name, rows in made.items()}


def _systems(corpora: dict[str, dict[str, dict[str, float]]]) -> list[dict[str, str]]:
    return [
        {"System": system}
        | {
            f"{corpus.title()}, {key}": f"{own[system][key]:.0f}" if system in own else ""
            for corpus, own in corpora.items()
            for key in ("read", "joint")
        }
        for system in sorted(corpora["yelp"], key=lambda name: -corpora["yelp"][name]["read"])
    ]


def _readers(found: dict[str, Any]) -> list[dict[str, str]]:
    again, rated = f"{found['read_again']} read twice", f"{found['rated']} of Mir et al.'s"
    rows = {
        f"{again}: both right or both wrong": f"{found['same_verdict']:.0f}%",
        f"{again}: Krippendorff's alpha of that": f"{found['alpha']:.2f}",
        f"{again}: alpha of the letters": f"{found['letters_alpha']:.2f}",
        f"{rated}: AUC of people's ratings for a G": f"{found['auc_of_ratings']:.2f}",
        f"{rated}: Spearman's correlation of the two": f"{found['spearman']:.2f}",
    }
    return [{"Rewrites": name, "Agreement": figure} for name, figure in rows.items()]
