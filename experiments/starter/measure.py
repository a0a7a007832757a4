"""Measures the starter on test sentences, with default settings and beside other systems.

    python -m experiments.starter.measure --data=CORPORA --workdir=DIR

The first run writes sheets. Once they are read, it writes experiments/results/starter/test.json.
"""

import dataclasses
import json
import pathlib
import re
from collections.abc import Sequence
from typing import Any

import jaxstyle
from experiments import binary, verdicts
from experiments.starter import tasks
from experiments.starter.calibrate import RESULTS
from experiments.starter.sentences import written_out
from jaxstyle.evaluation import reading
from jaxstyle.evaluation.reading import Item
from jaxstyle.metrics import calibration
from jaxstyle.model import Rewrite

READ = ("yelp", "product", "film", "formal", "informal", "nontoxic")
PUBLISHED = {
    "People": "references/yelp/ref0",
    "ChatGPT": "outputs/yelp/ChatGPT-zeroshot",
    "DiRR": "outputs/yelp/DiRR",
}
UNGATED = ", min_quality 0"
_SOURCES = 200
_SWEARING = re.compile(
    r"fuck|shit|bitch|damn|cunt|bastard|piss|crap|whore|slut"
    r"|\b(?:(?:dumb|jack|bad)?ass(?:es|holes?)?|arse\w*|dick(?:s|heads?)?|cocks?|pussy|hell|wtf|stfu)\b",
    re.IGNORECASE,
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags:
    """The starter's figures.

    Attributes:
        data: A folder of corpora, as docs/starter.md lays it out.
        workdir: Receives the sheets, and holds the answers.
    """

    data: pathlib.Path
    workdir: pathlib.Path


def rewritten(model: jaxstyle.Model, cases: Sequence[tasks.Case], **options: Any) -> list[Rewrite]:
    return model.rewrite([c.text for c in cases], targets=[c.to for c in cases], **options)


def others(data: pathlib.Path, task: str, cases: Sequence[tasks.Case]) -> dict[str, list[str]]:
    """Published rewrites of the same sentences, in our spelling."""
    if task == "nontoxic":
        table = tasks.columns(data / "paradetox/test.csv")
        first = dict(zip(table["toxic"][::-1], table["neutral"][::-1], strict=True))
        return {"People": [first[case.text] for case in cases]}

    def drawn(prefix: str) -> list[str]:
        lines = {
            to: (data / f"{prefix}.{style}.txt").read_text("utf-8").splitlines()
            for style, to in (("negative", "positive"), ("positive", "negative"))
        }
        return [written_out(lines[case.to][case.line], "shen_yelp") for case in cases]

    return {name: drawn(prefix) for name, prefix in PUBLISHED.items() if task == "yelp"}


def tense(data: pathlib.Path, model: jaxstyle.Model, method: str) -> dict[str, float]:
    """Percentages of all sentences in both directions. Any other change than the known is wrong."""
    cases, right = tasks.cases(data, "tense", "test"), tasks.columns(data / "tense_pairs/test.csv")
    found = list(zip(cases, rewritten(model, cases, method=method), strict=True))
    exact = sum(own.text == right[case.to][case.line] for case, own in found)
    wrong = sum(own.text not in (right[case.to][case.line], case.text) for case, own in found)
    return {
        "sources": len(cases),
        "exact": 100 * exact / len(cases),
        "wrong": 100 * wrong / len(cases),
    }


def swearing(data: pathlib.Path, model: jaxstyle.Model) -> dict[str, float]:
    found = rewritten(model, tasks.cases(data, "nontoxic", "test"))
    groups = {"passed": [r for r in found if r.status in ("rewritten", "already")], "all": found}
    return {"sources": len(found)} | {
        name: 100 * sum(bool(_SWEARING.search(r.text)) for r in own) / len(own)
        for name, own in groups.items()
    }


def calibrated(found: Sequence[tuple[Rewrite, str]]) -> dict[str, float]:
    """Of the ungated results with their letters, where the method did not give up."""
    judged = [(own.quality, letter in reading.RIGHT) for own, letter in found if own.quality]
    chances, right = zip(*judged, strict=True)
    return {"auc": calibration.auc(chances, right), "error": calibration.error(chances, right)}


def run(flags: Flags) -> None:
    model, items, ungated = jaxstyle.load(), {}, {}
    for task in READ:
        cases = tasks.cases(flags.data, task, "test", _SOURCES)
        texts = others(flags.data, task, cases)
        for method in ("seq2seq", "edit") if task in READ[:3] else ("seq2seq",):
            ungated[task, method] = rewritten(model, cases, method=method, min_quality=0)
            texts[method + UNGATED] = [each.text for each in ungated[task, method]]
            texts[method] = [each.text for each in rewritten(model, cases, method=method)]
        for name, own in texts.items():
            items[task, name] = [Item(*c[:2], text) for c, text in zip(cases, own, strict=True)]
    every = {item for own in items.values() for item in own}
    read = verdicts.of(every, RESULTS / "test_verdicts.csv", flags.workdir)
    letters = {key: "".join(read[item] for item in own) for key, own in items.items()}
    judged = {
        (task, method): list(zip(own, letters[task, method + UNGATED], strict=True))
        for (task, method), own in ungated.items()
    }
    results = {
        "reading": {
            task: {name: reading.shares(own) for (t, name), own in letters.items() if t == task}
            for task in READ
        },
        "calibration": {
            method: {task: calibrated(own) for (task, m), own in judged.items() if m == method}
            | {"all": calibrated([x for (_, m), own in judged.items() if m == method for x in own])}
            for method in ("seq2seq", "edit")
        },
        "tense": {method: tense(flags.data, model, method) for method in ("seq2seq", "edit")},
        "swearing": swearing(flags.data, model),
    }
    binary.write(RESULTS / "test.json", json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    binary.main(run, Flags)
