"""Rewrites the tables and the plot in docs/results/ from the result files.

python -m experiments.pages
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from experiments import binary, correlations, leaderboard, seq2seq_page, speed_page
from experiments.papers.cells import ranged
from experiments.scoring import page as scoring
from experiments.starter import page as starter
from experiments.style_matrix import page as style_matrix
from experiments.style_versus_content import page as style_versus_content
from jaxstyle.evaluation.scores import SCORES
from jaxstyle.evaluation.tables import grid

ROOT = Path(__file__).parent.parent
RESULTS, PAGES = ROOT / "experiments" / "results", ROOT / "docs" / "results"
_CORPORA = ("yelp", "amazon", "yelp_tense")
_PAPER = {"accuracy": 80.33, "bleu": 13.43, "g_score": 32.85, "mean": 46.88}  # Table 2, NS-GRU.


def _result(name: str) -> Any:
    return json.loads((RESULTS / f"{name}.json").read_text("utf-8"))


def _table(heading: str, rows: Mapping[str, Mapping[str, float]], *keys: str) -> str:
    def cells(row: Mapping[str, float]) -> dict[str, str]:
        return {
            SCORES[k].heading if k in SCORES else k: f"{row[k]:.{1 + (k == 'length')}f}"
            if k in row
            else ""
            for k in keys
        }

    return grid([{heading: name, **cells(row)} for name, row in rows.items()], markdown=True)


def _damage() -> str:
    headings = {"rewritten": "Rewritten", "tags": "A tag changed", "numbers": "A number changed"}
    rows = [
        {"": name.replace("_", ", ")} | {title: str(counts[k]) for k, title in headings.items()}
        for name, counts in _result("protection").items()
        if isinstance(counts, dict)
    ]
    return grid(rows, markdown=True)


def _tense() -> str:
    names = {"treebank_test": "EWT test", "treebank_dev": "EWT dev", "corpus_dev": "Yelp tense dev"}
    found = _result("tense")
    rows = [
        {
            "Data": name,
            "Sentences": f"{found[key]['one_tense']:,}",
            "Right, % (95% interval)": ranged(
                found[key]["accuracy"], found[key]["interval_95"], ".1f"
            ),
            "Opposite tense, %": f"{found[key]['opposite']:.1f}",
        }
        for key, name in names.items()
    ]
    return grid(rows, markdown=True)


def tables() -> dict[tuple[Path, str], str]:
    """Each table by its page and its name."""
    found = {(PAGES / f"{page}.md", name): text for (page, name), text in _results().items()}
    readme = {"headline": starter.headline(), "speed": found[PAGES / "starter.md", "speed"]}
    return found | {(ROOT / "README.md", name): text for name, text in readme.items()}


def _results() -> dict[tuple[str, str], str]:
    ns, added = _result("ns_yelp_gru"), _result("add_style")
    edit = {corpus: _result(f"edit_{corpus}") for corpus in _CORPORA}
    settings = {f"Drop rate {ns['drop_rate']}, scale {ns['scale']}": ns}
    usual = ("accuracy", "bleu", "g_score", "perplexity", "stale", "unchanged")
    strengths = {
        f"{corpus}, {strength}": scores
        for corpus in ("yelp", "yelp_tense")
        for strength, scores in edit[corpus]["by_strength"].items()
    }
    by_examples = {
        f"{method}, {mode}": {n: scores["g_score"] for n, scores in added[method][mode].items()}
        for method in ("edit", "ns")
        for mode in ("together", "alone")
    }
    outside = ("acc", "self", "ref", "g_self", "g_ref", "ppl", "stale", "length")
    return {
        **starter.tables(),
        **scoring.tables(),
        **seq2seq_page.tables(),
        **speed_page.tables(),
        **style_versus_content.tables(),
        **style_matrix.tables(),
        ("ns", "results"): _table("", settings | {"The paper": _PAPER}, *_PAPER),
        ("editing", "outside"): _table("", _result("outside_judges"), *outside).replace(
            "Stale", "stale"
        ),
        ("editing", "results"): _table("Corpus", edit, *usual),
        ("editing", "strengths"): _table("Corpus, strength", strengths, *usual),
        ("editing", "ablation"): _table("Without", edit["yelp"]["dev_without"], *usual),
        ("protection", "damage"): _damage(),
        ("tense", "accuracy"): _tense(),
        ("joint-score", "correlations"): correlations.table(_result("correlations")).rstrip(),
        ("add-style", "meaning"): grid(
            [
                {"Examples a style": name} | {key: str(count) for key, count in row.items()}
                for name, row in _result("add_style_meaning").items()
                if isinstance(row, dict)
            ],
            markdown=True,
        ),
        ("add-style", "added"): _table(
            "Examples a style", by_examples, *by_examples["edit, alone"]
        ),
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
        binary.fill(page, name, text)
    binary.write(PAGES / "leaderboard.md", leaderboard.page(RESULTS))
    plot(PAGES / "strength.svg")
