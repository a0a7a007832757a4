"""Measures how each automatic score follows human ratings, and puts the table in the docs.

python -m experiments.correlations --data=YELP --ratings=HUMAN_RATINGS --lexicon=LEXICON_FOLDER
"""

import dataclasses
import json
import pathlib
from collections.abc import Mapping, Set
from typing import Any

import numpy as np
import scipy.stats

from experiments import binary
from experiments.scoring import human_ratings
from jaxstyle.evaluation import tables
from jaxstyle.evaluation.judges import Judges
from jaxstyle.evaluation.measures import Measurer, Measures
from jaxstyle.evaluation.scores import SCORES, scores_of
from jaxstyle.metrics.content import content_cosine
from jaxstyle.metrics.lexicon import read_lexicon
from jaxstyle.text.corpus import read_corpus

_UNINFORMATIVE = ("content_floor", "empty")
_LISTED = "content_with_listed_lexicon"
_SIMILARITIES = ("bleu", "chrf", "content", _LISTED, "joint_content")


@dataclasses.dataclass(frozen=True)
class Flags:
    """Correlates scores with human ratings.

    Attributes:
        data: The Yelp corpus folder.
        ratings: The folder of Mir et al.'s and Yamshchikov et al.'s ratings.
        lexicon: The folder of Hu and Liu's word lists.
        out: Where the figures go.
        page: The page whose table is replaced.
    """

    data: str
    ratings: str
    lexicon: str
    out: str = "experiments/results/correlations.json"
    page: str = "docs/results/joint-score.md"


def _measures(measurer: Measurer, outputs: list[str], lexicon: Set[str]) -> Measures:
    listed = content_cosine(measurer.sources, outputs, measurer.judges.vectors, lexicon)
    found = measurer.full(outputs) | measurer.joint(outputs, measurer.judges.joint)
    found[_LISTED] = listed
    return {name: values.reshape(len(outputs), -1).astype(float) for name, values in found.items()}


def _scores(totals: Measures) -> dict[str, np.ndarray]:
    found = scores_of(totals) | {_LISTED: (totals[_LISTED] / totals["sentences"])[:, 0]}
    return {name: values for name, values in found.items() if name not in _UNINFORMATIVE}


def _joined(parts: list[Measures]) -> Measures:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _spearman(scores: Mapping[str, np.ndarray], ratings_N: np.ndarray) -> dict[str, float]:
    return {
        name: round(float(scipy.stats.spearmanr(each, ratings_N, nan_policy="omit").statistic), 2)
        for name, each in scores.items()
    }


def measure(judges: Judges, folder: pathlib.Path, lexicon: Set[str]) -> dict[str, Any]:
    rated = list(human_ratings.mir(folder, half=True))
    measures = _joined(
        [_measures(Measurer(judges, r.direction, r.sources), r.outputs, lexicon) for r in rated]
    )
    ratings = _joined([each.ratings for each in rated])
    scores = _scores(measures)
    columns = {aspect.capitalize(): _spearman(scores, each) for aspect, each in ratings.items()}
    counts = {aspect: int(np.isfinite(each).sum()) for aspect, each in ratings.items()}

    systems_N = np.concatenate([each.systems for each in rated])
    complete_N = np.isfinite(ratings["all three"])
    members_SxN = (np.unique(systems_N[complete_N])[:, None] == systems_N) & complete_N
    by_system = _scores({name: members_SxN @ values for name, values in measures.items()})
    means_S = np.array([ratings["all three"][each].mean() for each in members_SxN])
    columns["By system"], counts["systems"] = _spearman(by_system, means_S), len(means_S)

    agreement: dict[str, float] = {}
    for heading, name in (("Rewrites", "yamshchikov_yelp"), ("Random", "yamshchikov_yelp_random")):
        first, second, votes_Nx3 = human_ratings.yamshchikov(folder / f"{name}.csv")
        similarity_N = votes_Nx3.mean(axis=1)
        agreement |= _spearman({name: votes_Nx3[:, 0]}, votes_Nx3[:, 1:].mean(axis=1))
        # These pairs have no style labels, so the classifier says which way each goes.
        guessed_N = judges.style_probabilities(first, 0).argmax(axis=1)
        parts = []
        for label, direction in enumerate(human_ratings.DIRECTIONS):
            rows = np.flatnonzero(guessed_N == label)
            measurer = Measurer(judges, direction, [first[row] for row in rows])
            part = _measures(measurer, [second[row] for row in rows], lexicon)
            parts.append(part | {"rating": similarity_N[rows]})
        joined = _joined(parts)
        similarities = {key: each for key, each in _scores(joined).items() if key in _SIMILARITIES}
        columns[heading], counts[name] = _spearman(similarities, joined["rating"]), len(first)
    return {
        "judges": judges.digest,
        "adapter": judges.joint.digest,
        "rated": counts,
        "first_rater_with_others": agreement,
        "spearman": columns,
    }


def table(result: dict[str, Any]) -> str:
    columns = result["spearman"]
    rows = [
        {"Score": SCORES[name].heading if name in SCORES else "Content, Hu and Liu's lexicon"}
        | {head: f"{each[name]:.2f}" if name in each else "" for head, each in columns.items()}
        for name in columns["Style"]
    ]
    return tables.grid(rows, markdown=True) + "\n"


def main(flags: Flags) -> None:
    lexicon = read_lexicon(sorted(pathlib.Path(flags.lexicon).glob("*.txt")))
    result = measure(Judges(read_corpus([flags.data])), pathlib.Path(flags.ratings), lexicon)
    binary.write(flags.out, json.dumps(result, indent=2) + "\n")
    page = pathlib.Path(flags.page)
    binary.fill(page, "correlations", table(result))
    print(table(result), end="")


if __name__ == "__main__":
    binary.main(main, Flags)
