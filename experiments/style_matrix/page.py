"""The tables of docs/results/style-matrix.md, from the result files and the paper's figures."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from experiments.papers.cells import right_and_wrong, samples
from experiments.papers.samples import SOURCE
from experiments.style_matrix import pretrained, tuning
from experiments.style_matrix.pictures import MAPS
from experiments.style_matrix.study import COPY, RECONSTRUCTION
from jaxstyle.evaluation.scores import SCORES
from jaxstyle.evaluation.tables import grid
from jaxstyle.runtime.errors import UserError

RESULTS = Path(__file__).parent.parent / "results" / "style_matrix"

Results = Mapping[str, Any]
Row = dict[str, str]

_SCORES = ("accuracy", "bleu", "g_score", "mean")
_CELLS = {"gru": "NS-GRU", "lstm": "NS-LSTM", "bigru": "NS-BiGRU"}
_BESIDE = {tuning.BEST_G: "best G", tuning.SCALED: "scaled", RECONSTRUCTION: "no operator"}
_COMPARED = {
    "first": "First eigenvector",
    "second": "Second eigenvector",
    "leading": "Mean of the first 50",
    "matrix": "Whole matrix",
}
_TASKS = {"tense": "Yelp, tense", "attitude": "Amazon, attitude"}
_READ = {pretrained.ADD_STYLE: "`add-style`", pretrained.UNGATED: "`add-style`, no gate"}

# The paper's figures, in the order of _SCORES.
_TABLE_1 = {
    "R1, R5": (39.48, 36.97),
    "R1 ∪ R2, R4 ∪ R5": (35.84, 39.44),
    "R2, R4": (32.82, 41.08),
    COPY: (2.67,),
}
_TABLE_2 = {
    "yelp": {
        "Cross-Aligned": (83.78, 12.69, 32.37, 46.73),
        "Style-Embedding": (6.34, 85.14, 23.23, 45.74),
        "NS-GRU": (80.33, 13.43, 32.85, 46.88),
        "NS-LSTM": (78.07, 12.38, 31.10, 45.23),
        "NS-BiGRU": (72.02, 12.60, 30.12, 42.31),
    },
    "amazon": {
        "Cross-Aligned": (60.84, 8.56, 22.82, 34.70),
        "Style-Embedding": (29.21, 68.14, 44.61, 48.68),
        "NS-GRU": (79.50, 12.97, 32.11, 46.23),
        "NS-LSTM": (74.30, 15.90, 34.37, 45.10),
        "NS-BiGRU": (74.04, 25.23, 43.22, 49.64),
    },
}
_TABLE_3 = {
    "attitude": {"NS": (29.56, 62.04), COPY: (2.67,)},
    "tense": {"NS": (65.94, 52.28), COPY: (2.73,)},
}
_TABLE_5 = {"tense": (86.35, 32.64, 53.09, 59.49), "attitude": (87.94, 22.05, 44.03, 55.00)}
_TABLE_6 = {
    "yelp": {"negative": "263K / 24,849 / 50,278", "positive": "173K / 37,614 / 76,392"},
    "yelp_tense": {"past": "82K / 10,682 / 22,499", "present": "117K / 13,455 / 26,362"},
    "amazon": {"negative": "100K / 35,899 / 916", "positive": "100K / 38,319 / 957"},
    "amazon_tense": {"past": "63K / 5K / 1K", "present": "129K / 5K / 1K"},
}
_VOCABULARIES = {"yelp": " (9,603)", "amazon": " (33,640)"}


def _ends(interval: Sequence[float]) -> str:
    return " to ".join(f"{end:.1f}" for end in interval)


def _score(system: Results, key: str) -> str:
    low, high = interval = system["intervals"][key]
    return f"{system['scores'][key]:.1f}" + (f" ({_ends(interval)})" if low < high else "")


def _scores(system: Results, keys: Iterable[str] = _SCORES) -> Row:
    return {SCORES[key].heading: _score(system, key) for key in keys}


def _paper(figures: Iterable[float]) -> Row:
    return {"The paper": " / ".join(f"{figure:.2f}" for figure in figures)}


def _chosen(system: Results) -> Row:
    if "drop_rate" not in system:
        return {"Drop": ""}
    scale = "" if system["scale"] == 1 else f", × {system['scale']:g}"
    return {"Drop": f"{system['drop_rate']:g}{scale}"}


def _eigenvectors(results: Results) -> list[Row]:
    def row(name: str, test: Results) -> Row:
        cells = {"Compared": _COMPARED[name]}
        cells["Mean angle"] = f"{sum(test['angles']) / len(test['angles']):.1f}"
        cells["Shuffled"] = f"{test['shuffled_angle']:.1f}"
        for claim in ("polarity", "intensity"):
            cells[claim.title()] = f"{test[claim]['degrees']:.1f}, p = {test[claim]['p']:.2f}"
            cells[f"{claim.title()}, shuffled"] = _ends(test[claim]["shuffled"])
        return cells

    return [row(*each) for each in results["tests"].items()]


def _table_1(results: Results) -> list[Row]:
    return [
        {"Operators from": name, **_scores(system, _SCORES[:2]), **_paper(_TABLE_1.get(name, ()))}
        for name, system in results["systems"].items()
    ]


def _table_3(results: Results) -> list[Row]:
    return [
        {"": f"{attribute.title()}, {name}", **_scores(system, _SCORES[:2])}
        | {"Other kept": _score(system, "other_kept"), **_paper(paper.get(name, ()))}
        for attribute, paper in _TABLE_3.items()
        for name, system in results[attribute].items()
    ]


def _figure_3(results: Results) -> list[Row]:
    def row(rate: Results) -> Row:
        cells, matched = {"Drop rate": f"{rate['drop_rate']:g}"}, rate["mean_shift_bleu"]
        for name, label in MAPS.items():
            cells[label] = "{accuracy:.1f} / {bleu:.1f}".format(**rate["systems"][name]["scores"])
        return cells | {"Longer mean shift": "" if matched is None else f"{matched:.1f}"}

    return list(map(row, results["rates"]))


def _pretrained_dev(results: Results) -> list[Row]:
    rows = []
    for attribute in _TASKS:
        by_scale: dict[float, Row] = {}
        for kind, curve in results[attribute]["dev"].items():
            for point in curve:
                empty = {MAPS[each]: "" for each in results[attribute]["dev"]}
                cell = "{accuracy:.1f} / {bleu:.1f}".format(**point)
                by_scale.setdefault(point["scale"], empty)[MAPS[kind]] = cell
        rows += [{"": f"{attribute.title()}, × {n:g}", **by_scale[n]} for n in sorted(by_scale)]
    return rows


def _pretrained_test(results: Results) -> list[Row]:
    def row(attribute: str, name: str, system: Results) -> Row:
        cells = {"": f"{attribute.title()}, {MAPS.get(name, name)}", "Scale": "", "Dev": ""}
        if curve := results[attribute]["dev"].get(name):
            scales, *scores = ([p[key] for p in curve] for key in ("scale", *_SCORES[:2]))
            cells["Scale"] = f"{system['scale']:g}"
            cells["Dev"] = " / ".join(
                f"{np.interp(system['scale'], scales, y):.0f}" for y in scores
            )
        lead = _score(system["lead"], "g_score") if "lead" in system else ""
        empty = f"{system['scores']['empty']:.1f}"
        return cells | _scores(system, _SCORES[:3]) | {"G, less mean shift's": lead, "Empty": empty}

    return [row(key, *each) for key in _TASKS for each in results[key]["systems"].items()]


def _pretrained_read(results: Results) -> list[Row]:
    """Right and wrong are there once the sheets have been read."""

    def row(attribute: str, name: str, read: Results) -> Row:
        label = _READ.get(name) or f"{MAPS[read['kind']]} × {read['scale']:g}"
        cells = {"": f"{attribute.title()}, {label}", "Unchanged, %": f"{read['unchanged']:.1f}"}
        return cells | (right_and_wrong(read) if "right" in read else {})

    return [row(key, *each) for key in _TASKS for each in results[key]["read"].items()]


def _table_2(results: Results, baselines: Results, paper: Results) -> list[Row]:
    def row(label: str, system: Results, figures: Iterable[float] = ()) -> Row:
        return {"": label, **_chosen(system), **_scores(system), **_paper(figures)}

    cells = {_CELLS[cell]: each["systems"] for cell, each in results["cells"].items()}
    rows = [row(COPY, next(iter(cells.values()))[COPY])]
    rows += [row(name, each, paper[name]) for name, each in baselines.get("systems", {}).items()]
    for name, systems in cells.items():
        rows.append(row(f"**{name}**", systems[tuning.AT_ACCURACY], paper[name]))
        rows += [row(label, systems[rule]) for rule, label in _BESIDE.items()]
    return rows


def _table_5(results: Results) -> list[Row]:
    rows = []
    for attribute, task in _TASKS.items():
        systems, at_home = (
            results[attribute][judge]["systems"]
            | {"own": results[attribute][judge]["own_operators"]}
            for judge in ("labelled_domain", "in_domain")
        )
        names = {tuning.AT_ACCURACY: f"**{task}**", **_BESIDE, COPY: "copy", "own": "own operators"}
        for name, label in names.items():
            home = _scores(at_home[name], ("accuracy", "g_score"))
            rows.append(
                {"": label, **_chosen(systems[name]), **_scores(systems[name])}
                | _paper(_TABLE_5[attribute] if name == tuning.AT_ACCURACY else ())
                | {f"{heading}, own judge": cell for heading, cell in home.items()}
            )
    return rows


def _table_6(results: Results) -> list[Row]:
    return [
        {
            "Corpus": "" if n else f"`--{name}`",
            "Words": "" if n else f"{corpus['vocabulary']:,}{_VOCABULARIES.get(name, '')}",
            "Style": style,
            **{split.title(): f"{count:,}" for split, count in counts.items()},
            "The paper": _TABLE_6.get(name, {}).get(style, ""),
        }
        for name, corpus in results["corpora"].items()
        for n, (style, counts) in enumerate(corpus["sentences"].items())
    ]


def _appendix(results: Results, baselines: Results) -> str:
    by_style = {}
    for style, own in results["samples"].items():
        others = baselines.get("samples", {}).get(style, {SOURCE: own[SOURCE]})
        if others[SOURCE] != own[SOURCE]:
            raise UserError("The baselines' samples and the appendix's are of other sentences.")
        by_style[style] = others | own
    return samples(by_style, _CELLS)


def tables(folder: Path = RESULTS) -> dict[tuple[str, str], str]:
    """Each table by its page and its name. The baselines' rows need their result files."""
    found = {path.stem: json.loads(path.read_text("utf-8")) for path in folder.glob("*.json")}
    rows = {
        "eigenvectors": _eigenvectors(found["figures_1_2"]),
        "table_1": _table_1(found["table_1"]),
        "ratings": [
            {"Rating": "Judged positive, %"}
            | {f"R{r}": f"{share:.1f}" for r, share in found["table_1"]["judged_positive"].items()}
        ],
        "table_3": _table_3(found["table_3"]),
        "figure_3": _figure_3(found["figure_3"]),
        "pretrained_dev": _pretrained_dev(found["pretrained"]),
        "pretrained_test": _pretrained_test(found["pretrained"]),
        "pretrained_read": _pretrained_read(found["pretrained"]),
        "table_5": _table_5(found["table_5"]),
        "table_6": _table_6(found["table_6"]),
        "minutes": [
            {
                "Result file": f"`{name}.json`",
                "Minutes": f"{results['minutes']:.1f}",
                "Of which training": f"{results['training_minutes']:.1f}",
                "Peak GiB": f"{results['peak_gib']:.1f}",
            }
            for name, results in sorted(found.items())
            if "training_minutes" in results
        ],
    }
    texts = {
        f"table_4_{name}": samples(each, _CELLS)
        for name, each in found["table_4"]["samples"].items()
    }
    for corpus, paper in _TABLE_2.items():
        baselines = found.get(f"baselines_{corpus}", {})
        rows[f"table_2_{corpus}"] = _table_2(found[f"table_2_{corpus}"], baselines, paper)
        texts[f"appendix_{corpus}"] = _appendix(found[f"appendix_{corpus}"], baselines)
    texts |= {name: grid(each, markdown=True) for name, each in rows.items()}
    return {("style-matrix", name): text for name, text in texts.items()}
