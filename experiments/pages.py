"""Rewrites the tables and the plot in docs/ from the result files.

python -m experiments.pages
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from experiments import binary, speed_page
from experiments.style_matrix import page as style_matrix
from experiments.style_versus_content import page as style_versus_content
from jaxstyle.evaluation.scores import SCORES
from jaxstyle.evaluation.tables import grid

ROOT = Path(__file__).parent.parent
_CORPORA = ("yelp", "amazon", "yelp_tense")
_PAPER = {"accuracy": 80.33, "bleu": 13.43, "g_score": 32.85, "mean": 46.88}  # Table 2, NS-GRU.


def _result(name: str) -> Any:
    return json.loads((ROOT / "experiments" / "results" / f"{name}.json").read_text("utf-8"))


def _table(heading: str, rows: Mapping[str, Mapping[str, float]], *keys: str) -> str:
    def cells(row: Mapping[str, float]) -> dict[str, str]:
        return {
            SCORES[k].heading if k in SCORES else k: f"{row[k]:.{1 + (k == 'length')}f}"
            if k in row
            else ""
            for k in keys
        }

    return grid([{heading: name, **cells(row)} for name, row in rows.items()], markdown=True)


def tables() -> dict[tuple[str, str], str]:
    """Each table by its page and its name."""
    ns, added = _result("ns_yelp_gru"), _result("add_style")
    edit = {corpus: _result(f"edit_{corpus}") for corpus in _CORPORA}
    settings = {f"Drop rate {ns['drop_rate']}, scale {ns['scale']}": ns}
    usual = ("joint", "accuracy", "bleu", "g_score", "perplexity", "stale", "unchanged")
    strengths = {
        f"{corpus}, {strength}": scores
        for corpus in ("yelp", "yelp_tense")
        for strength, scores in edit[corpus]["by_strength"].items()
    }
    ablation = {
        part: {corpus: edit[corpus]["dev_without"][part]["joint"] for corpus in _CORPORA}
        for part in edit["yelp"]["dev_without"]
    }
    by_examples = {
        f"{method}, {mode}": {n: scores["g_score"] for n, scores in added[method][mode].items()}
        for method in ("edit", "ns")
        for mode in ("together", "alone")
    }
    outside = ("acc", "self", "ref", "g_self", "g_ref", "ppl", "stale", "length")
    return {
        **speed_page.tables(),
        **style_versus_content.tables(),
        **style_matrix.tables(),
        ("ns", "results"): _table("", settings | {"The paper": _PAPER}, *_PAPER),
        ("editing", "outside"): _table("", _result("outside_judges"), *outside).replace(
            "Stale", "stale"
        ),
        ("editing", "results"): _table("Corpus", edit, *usual),
        ("editing", "strengths"): _table("Corpus, strength", strengths, *usual),
        ("editing", "ablation"): _table("Without", ablation, *_CORPORA),
        ("training", "added"): _table("Examples a style", by_examples, *by_examples["edit, alone"]),
    }


def plot(path: Path) -> None:
    """The strength curve among the published systems, all by our own Yelp judge."""
    import matplotlib
    from matplotlib.figure import Figure

    board, curve = _result("leaderboard_yelp"), _result("edit_yelp")["by_strength"]
    published = {name: board["systems"][name]["scores"] for name in board["papers"]}
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    for scores, style, label in (
        (published, "o", "Published systems"),
        (curve, "o-", "Edit, by strength"),
    ):
        points = {name: (each["bleu"], each["accuracy"]) for name, each in scores.items()}
        axes.plot(*zip(*points.values(), strict=True), style, markersize=4, label=label)
        for name, point in points.items():
            if scores is curve or name in ("DiRR", "BSRR", "DualRL", "LEWIS", "UnsuperMT", "B-GST"):
                axes.annotate(name, point, xytext=(4, 3), textcoords="offset points", fontsize=8)
    axes.set(xlabel="BLEU against the source", ylabel="Accuracy (%)", xlim=(30, 90), ylim=(60, 102))
    axes.legend(loc="lower left")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "jaxstyle"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


if __name__ == "__main__":
    for (page, name), text in tables().items():
        binary.fill(ROOT / "docs" / f"{page}.md", name, text)
    plot(ROOT / "docs" / "strength.svg")
