"""How the docs' tables show a score with its interval, and sample sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

from tabulate import tabulate

from experiments.papers.samples import SOURCE
from jaxstyle.evaluation.tables import escaped


def ranged(value: float, interval: Sequence[float] = (), form: str = ".1f") -> str:
    ends = " to ".join(f"{end:{form}}" for end in interval)
    return f"{value:{form}}" + (f" ({ends})" if len(set(interval)) > 1 else "")


def samples(by_style: Mapping[str, Mapping[str, list[str]]], labels: Mapping[str, str]) -> str:
    """Each source in bold, and under it each system's rewrite."""
    rows = []
    for style, texts in by_style.items():
        for n, source in enumerate(texts[SOURCE]):
            rows.append([f"**{SOURCE}, {style}**", f"**{escaped(source)}**"])
            others = {name: each for name, each in texts.items() if name != SOURCE}
            rows += [[labels.get(name, name), escaped(each[n])] for name, each in others.items()]
    return str(tabulate(rows, ["", "Sentence"], "pipe", disable_numparse=True))


def right_and_wrong(shares: Mapping[str, Any]) -> dict[str, str]:
    """A blind reading's two columns."""
    return {
        f"{k.capitalize()}, %": ranged(shares[k], shares[f"{k}_interval"], ".1f")
        for k in ("right", "wrong")
    }
