"""An evaluation's summary as text, for a terminal or a Markdown page."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from tabulate import tabulate

from jaxstyle.evaluation.scores import SCORES
from jaxstyle.metrics.bootstrap import CONFIDENCE

Summary = Mapping[str, Any]

_MAIN = (
    "joint_style",
    "joint_content",
    "joint_fluency",
    "accuracy",
    "bleu",
    "g_score",
    "mean",
    "reference_bleu",
    "chrf",
    "content",
    "content_floor",
    "perplexity",
    "unchanged",
    "empty",
    "outside_accuracy",
    "outside_perplexity",
)


def leading_score(summary: Summary) -> str | None:
    """The score that systems are ranked by: G only where the classifier alone was asked for."""
    if "unranked" in summary["judges"]:
        return None
    return "joint" if "joint" in summary["signatures"] else "g_score"


def ranking(summary: Summary) -> list[str]:
    """With no leading score, the systems stand as they were given."""
    systems, leading = summary["systems"], leading_score(summary)
    return sorted(systems, key=lambda name: -systems[name]["scores"].get(leading, 0))


def table(
    summary: Summary,
    columns: Sequence[str] = _MAIN,
    direction: str | None = None,
    markdown: bool = False,
) -> str:
    """Systems in rank order: the leading score with its interval and test, then `columns`."""
    leading = leading_score(summary)
    columns = [name for name in columns if name in summary["signatures"] and name != leading]
    resampled = summary["bootstrap"]["resamples"] > 0
    rows = []
    for name in ranking(summary):
        system = summary["systems"][name]
        part = system["directions"][direction] if direction else system
        row = {"System": escaped(name) if markdown else name}
        if leading:
            row[SCORES[leading].heading] = _figure(leading, part["scores"][leading])
        if leading and resampled:
            ends = (_figure(leading, end) for end in part["intervals"][leading])
            row[f"{CONFIDENCE}%"] = "-".join(ends)
        if leading and resampled and not direction:
            row["p"] = f"{system['p_values'][leading]:.3f}" if "p_values" in system else "-"
        rows.append(row | {SCORES[c].heading: _figure(c, part["scores"][c]) for c in columns})
    return grid(rows, markdown)


def grid(rows: Sequence[Mapping[str, str]], markdown: bool = False) -> str:
    """Rows of formatted cells, the first column to the left and the others to the right."""
    return tabulate(
        rows,
        headers="keys",
        tablefmt="pipe" if markdown else "simple",
        colalign=["left"] + ["right"] * (len(rows[0]) - 1),
        disable_numparse=True,
    )


def escaped(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"([\\`*_\[\]<>|&~])", r"\\\1", " ".join(text.split()))


def notes(summary: Summary) -> list[str]:
    """What was scored, and by which judges, in sentences."""
    judges, bootstrap = summary["judges"], summary["bootstrap"]
    counts = ", ".join(f"{count:,} {name}" for name, count in summary["sentences"].items())
    found = [f"Rewrites of the {summary['split']} split: {counts}."]
    found += [_failures(name, each.values()) for name, each in summary.get("models", {}).items()]
    if "absent" in judges:
        found.append(judges["absent"])
    if "unranked" in judges:
        found.append(
            f"The systems are not ranked, as there is no joint score. {judges['unranked']} "
            "The other scores miss broken and half-changed sentences: read the outputs."
        )
    for attribute, accuracy in judges.get("classifier_accuracy", {}).items():
        if accuracy:
            shares = _by_split(accuracy.items(), "%")
            found.append(f"The TextCNN's accuracy on real sentences ({attribute}): {shares}.")
    if "vectors" in judges:
        real = _by_split(judges["language_model_perplexity"].items())
        found.append(f"Perplexity counts the end token. That of real sentences: {real}.")
        found.append(f"Content vectors: {judges['vectors']}. Lexicon: {judges['lexicon']}.")
    outside = [judges.get(f"outside_{kind}") for kind in ("classifier", "language_model")]
    if any(outside):
        found.append(f"Outside judges: {', '.join(filter(None, outside))}.")
    if bootstrap["resamples"] and (leading := leading_score(summary)):
        found.append(
            f"Intervals are from {bootstrap['resamples']:,} bootstrap resamples; p is the paired "
            f"test of {SCORES[leading].heading} against {bootstrap['against']}."
        )
    return found


def terminal(summary: Summary) -> str:
    """The table over all directions, one for each direction, and the notes."""
    parts = [table(summary)]
    if len(summary["sentences"]) > 1:
        parts += [f"{name}\n{table(summary, direction=name)}" for name in summary["sentences"]]
    lines = notes(summary)
    if leading := leading_score(summary):
        lines.append(f"Signature: {summary['signatures'][leading]}")
    return "\n\n".join([*parts, "\n".join(lines)])


def _failures(model: str, directions: Collection[Mapping[str, Any]]) -> str:
    failed, total = (sum(each[key] for each in directions) for key in ("failed", "sentences"))
    bars = dict.fromkeys(f"{each['min_quality']:g} ({each['method']})" for each in directions)
    return (
        f"{model}: {failed:,} of {total:,} sentences failed at a minimum quality of "
        f"{' or '.join(bars)}, and are scored unchanged."
    )


def _figure(name: str, value: float) -> str:
    return f"{value:.{SCORES[name].digits}f}"


def _by_split(figures: Iterable[tuple[str, float]], unit: str = "") -> str:
    return ", ".join(f"{value:.1f}{unit} on {split}" for split, value in figures)
