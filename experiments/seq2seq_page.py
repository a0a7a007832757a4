"""The tables of docs/results/seq2seq.md."""

import json
from pathlib import Path
from typing import Any

from experiments.papers.cells import right_and_wrong
from jaxstyle.evaluation.tables import grid

_READINGS = {"detox": "ParaDetox dev", "yelp": "Yelp dev"}


def _result(name: str) -> Any:
    path = Path(__file__).parent / "results" / "seq2seq" / f"{name}.json"
    return json.loads(path.read_text("utf-8"))


def _readings() -> list[dict[str, str]]:
    return [
        {"Sources": title, "Rewritten by": system}
        | right_and_wrong(own)
        | {"BLEU": f"{bleu[system]:.1f}" if system in bleu else ""}
        for name, title in _READINGS.items()
        for bleu in [_result(name).get("bleu", {})]
        for system, own in _result(name)["reading"].items()
    ]


def _rates(rates: dict[str, dict[str, float]], heading: str) -> list[dict[str, str]]:
    ours = rates["jaxstyle, bfloat16"]
    return [
        {heading: name}
        | {kind.capitalize(): f"{n:.0f} ({ours[kind] / n:.1f}x)" for kind, n in own.items()}
        for name, own in sorted(rates.items(), key=lambda each: -max(each[1].values()))
    ]


def tables() -> dict[tuple[str, str], str]:
    speed = _result("speed")
    training = {name: {"rate": n} for name, n in speed["pairs_a_second"].items()}
    same, bulk = speed["same_as_plain_greedy"], _result("memory")
    seconds, count = speed["one_sentence_seconds"], bulk["sentences"]
    others = {
        "One sentence from a new process, with a warm cache": f"{seconds:.1f} s",
        f"Peak memory of the command on {count:,} sentences": f"{bulk['peak_mib']:,} MiB",
    }
    for name in ("float32", "bfloat16"):
        share = f"{same[name]:.1f}% of {same['sentences']:.0f}"
        others[f"Rewrites in {name} that are plain greedy decoding's in float32"] = share
    found = {
        "reading": _readings(),
        "rewriting": _rates(speed["sentences_a_second"], "Sentences a second"),
        "training": _rates(training, "Pairs a second"),
        "others": [{"": name, "Measured": value} for name, value in others.items()],
    }
    return {("seq2seq", name): grid(rows, markdown=True) for name, rows in found.items()}
