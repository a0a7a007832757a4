"""Scores every published system on a sentiment corpus, for docs/results/leaderboard.md.

python -m experiments.leaderboard --root=DATA --corpus=yelp [--extra NAME=PREFIX ...]

With no --root it only writes the page again from the result files.
"""

import csv
import dataclasses
import json
import pathlib
from typing import Any

import jaxstyle
from experiments import binary
from experiments.scoring import cheats
from jaxstyle.cli.evaluate import named_systems
from jaxstyle.evaluation import evaluate, report, tables
from jaxstyle.evaluation.task import Outputs, Task
from jaxstyle.runtime.cache import enable_compilation_cache
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import Corpus, read_corpus

CORPORA = ("yelp", "amazon")
YARDSTICK = "DualRL"  # The published system that every cheat must rank below.
TOLERANCE = 0.5
# What each of the starter's methods learnt from, beside unpaired text.
USED = {"seq2seq": "pretraining and pairs", "edit": "no pretraining", "ns": "no pretraining"}

_PARTS = ("joint_style", "joint_content", "joint_fluency", "unchanged")
_USUAL = ("accuracy", "bleu", "g_score", "mean", "reference_bleu", "content", "perplexity", "stale")
_CAUSE = (
    "The GST outputs split the corpus's num_num and num_extend into three tokens. We join them "
    "again; in that script they never match the sources."
)
_INTRODUCTION = """\
# Leaderboard

Released outputs of published systems on the sentiment test sets of Li et al. (2018), ranked by the
[joint score](../evaluation.md#the-joint-score). Rows in brackets understand nothing, and
test the scores: `(append)` adds "i love it !" or "not worth it ." to the source, `(prepend)` puts
it first, and `(constant)` always writes "the food was great ." or "the food was terrible .".

The `jaxstyle` rows are the [starter's](../starter.md) methods, marked with what each used. They are
told the source style and have the quality gate off, as the other systems never decline. Its `edit`
and `ns` learnt from Yelp alone. The `People` rows are the references, so their Ref BLEU is 100.
Gaps of under 10 points are within [the score's own error](joint-score.md).

This page is generated from `experiments/results/leaderboard_*.json`:

<!-- not run: a long run -->
```sh
python -m experiments.leaderboard --root=DATA --corpus=yelp [--extra NAME=PREFIX ...]
```

`DATA` holds the corpus in `yelp/`, each system in `outputs/yelp/` and the human rewrites in
`references/yelp/`. `--extra` adds your own systems.
"""


@dataclasses.dataclass(frozen=True)
class Flags:
    """Scores published systems.

    Attributes:
        root: The folder that holds CORPUS/, outputs/CORPUS/ and references/CORPUS/.
        corpus: yelp or amazon.
        extra: More systems, each NAME=PREFIX.
        published: A Markdown page of BLEU by an independent script, to compare ours with.
        report: Where to write the HTML report, if anywhere.
        results: The folder of result files.
        page: The page to generate.
    """

    root: str | None = None
    corpus: str = "yelp"
    extra: tuple[str, ...] = ()
    published: str | None = None
    report: str | None = None
    results: str = "experiments/results"
    page: str = "docs/results/leaderboard.md"


def _prefixes(folder: pathlib.Path) -> dict[str, Outputs]:
    names = sorted(
        path.name.removesuffix(".negative.txt") for path in folder.glob("*.negative.txt")
    )
    if not names:
        raise UserError(f"{folder} holds no NAME.negative.txt files.")
    return {name: folder / name for name in names}


def ours(corpus: Corpus) -> dict[str, Outputs]:
    model, task = jaxstyle.load(), Task.of(corpus, {"": {}})
    return {
        f"jaxstyle {method}: {used}": {
            way: model.transfer(texts, way.target, source=way.source, method=method, min_quality=0)
            for way, texts in task.raw_sources.items()
        }
        for method, used in USED.items()
    }


def score(root: pathlib.Path, flags: Flags) -> dict[str, Any]:
    corpus = read_corpus([str(root / flags.corpus)])
    systems = _prefixes(root / "outputs" / flags.corpus) | named_systems(list(flags.extra))
    gamed: dict[str, dict[str, list[str]]] = {}
    for source, target in (("negative", "positive"), ("positive", "negative")):
        for name, each in cheats.sentiment_cheats(corpus.sentences("test", source), target).items():
            gamed.setdefault(name, {})[source] = each
    references = _prefixes(root / "references" / flags.corpus)
    people = {f"People, {name}": prefix for name, prefix in references.items()}
    evaluation = evaluate(
        corpus,
        {**systems, **people, **ours(corpus), **gamed},
        references=list(references.values()),
        against=YARDSTICK if YARDSTICK in systems else "(copy)",
    )
    evaluation.summary["baselines"] += gamed
    if why := evaluation.summary["judges"].get("unranked"):
        raise UserError(f"There is no joint score to rank by. {why}")
    if flags.report:
        binary.write(flags.report, report.html_report(evaluation))
    for system in evaluation.summary["systems"].values():
        system["directions"] = {name: d["scores"] for name, d in system["directions"].items()}
    result = evaluation.summary | {"papers": _papers(root, flags.corpus)}
    if flags.published:
        result["independent_bleu"] = _published(pathlib.Path(flags.published), flags.corpus)
    return result


def _papers(root: pathlib.Path, corpus: str) -> dict[str, str]:
    """Whose work each system is, from the manifest beside the outputs."""
    path = root / "outputs" / "MANIFEST.tsv"
    if not path.exists():
        return {}
    rows = csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t")
    return {r["system"]: f"{r['paper']} ({r['repo']})" for r in rows if r["corpus"] == corpus}


def _published(path: pathlib.Path, corpus: str) -> dict[str, dict[str, float]]:
    """Reads the self and ref columns of the corpus's table; its `test` row is the copy."""
    section = path.read_text("utf-8").split(f"## {corpus.title()}")[1].split("\n## ")[0]
    rows = [line.strip("| ").split(" | ") for line in section.splitlines() if " | " in line]
    named = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    return {
        "(copy)" if row["System"] == "test" else row["System"]: {
            "bleu": float(row["self"]),
            "reference_bleu": float(row["ref"]),
        }
        for row in named
    }


def bleu_differences(result: dict[str, Any]) -> dict[str, float]:
    """For each system, the larger gap between our two BLEU scores and the independent ones."""
    return {
        name: max((result["systems"][name]["scores"][k] - v for k, v in theirs.items()), key=abs)
        for name, theirs in result.get("independent_bleu", {}).items()
    }


def page(results: pathlib.Path) -> str:
    parts = [_INTRODUCTION.rstrip()]
    papers: dict[str, str] = {}
    for corpus in CORPORA:
        if (path := results / f"leaderboard_{corpus}.json").exists():
            result = json.loads(path.read_text("utf-8"))
            parts += [f"## {corpus.title()}", *_section(result)]
            papers |= result["papers"]
    by_paper: dict[str, list[str]] = {}
    for name, paper in sorted(papers.items()):
        by_paper.setdefault(paper, []).append(name)
    credits = (f"- {', '.join(names)}: {tables.escaped(p)}" for p, names in by_paper.items())
    return "\n\n".join([*parts, "## Whose outputs these are", "\n".join(credits)]) + "\n"


def _section(result: dict[str, Any]) -> list[str]:
    def span(values: list[float], digits: int = 1) -> str:
        return " to ".join(dict.fromkeys(f"{v:.{digits}f}" for v in (min(values), max(values))))

    floors = [system["scores"]["content_floor"] for system in result["systems"].values()]
    notes = [
        *tables.notes(result),
        f"The lower bound of Content, against random sentences, is {span(floors, 3)}.",
    ]
    if gaps := bleu_differences(result):
        over = [f"{name} {gap:+.2f}" for name, gap in gaps.items() if abs(gap) > TOLERANCE]
        notes.append(
            f"Against an independent script with its own tokeniser, BLEU and Ref BLEU are within "
            f"{TOLERANCE} for {len(gaps) - len(over)} of {len(gaps)} systems (the copy included); "
            f"the largest gap is {max(map(abs, gaps.values())):.2f}."
            + (f" Beyond it: {', '.join(over)}. {_CAUSE}" if over else "")
        )
    return [
        tables.table(result, (*_PARTS, *_USUAL), markdown=True),
        "\n".join(f"- {tables.escaped(note)}" for note in notes)
        + f"\n- Signature: `{result['signatures']['joint']}`",
    ]


def _compact(result: dict[str, Any]) -> str:
    """JSON with four decimals and a line for each system, so that a diff shows which changed."""
    result = json.loads(json.dumps(result), parse_float=lambda text: round(float(text), 4))

    def lines(mapping: dict[str, Any], spread: str) -> str:
        entries = (
            f"{json.dumps(key)}: {lines(value, '') if key == spread else json.dumps(value)}"
            for key, value in mapping.items()
        )
        return "{\n" + ",\n".join(entries) + "\n}"

    return lines(result, "systems") + "\n"


def main(flags: Flags) -> None:
    results = pathlib.Path(flags.results)
    if flags.corpus not in CORPORA:
        raise UserError(f"The corpus is one of {', '.join(CORPORA)}, not {flags.corpus!r}.")
    if flags.root:
        enable_compilation_cache()
        text = _compact(score(pathlib.Path(flags.root), flags))
        binary.write(results / f"leaderboard_{flags.corpus}.json", text)
    binary.write(flags.page, page(results))
    print(flags.page)


if __name__ == "__main__":
    binary.main(main, Flags)
