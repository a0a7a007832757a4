"""Fits the joint score's weights, which `jaxstyle.metrics.joint` holds as constants.

python -m experiments.fit_joint --data=YELP --ratings=HUMAN_RATINGS

Only the Yelp dev split and the fitting half of Mir et al.'s ratings are read.
"""

import dataclasses
import json
import pathlib
from collections.abc import Sequence

import numpy as np
import scipy.optimize

from experiments import binary
from experiments.scoring import cheats, human_ratings
from jaxstyle.evaluation.judges import Judges
from jaxstyle.evaluation.measures import Measurer
from jaxstyle.metrics import joint
from jaxstyle.text.corpus import read_corpus

_DEV_SENTENCES = 300
_STYLE_WORDS = 30
_NATURAL, _UNNATURAL = 4, 3  # Mean ratings from the first up, and below the second.


@dataclasses.dataclass(frozen=True)
class Flags:
    """Fits the joint score's weights.

    Attributes:
        data: The Yelp corpus folder.
        ratings: The folder that holds mir2019.tsv.
        out: Where the weights go.
    """

    data: str
    ratings: str
    out: str = "experiments/results/joint.json"


def fit_content(changes_Nx2: np.ndarray, ratings_N: np.ndarray) -> np.ndarray:
    """Least squares, with the ratings' offset and scale free."""

    def errors(x: np.ndarray) -> np.ndarray:
        return x[2] + x[3] * joint.similarity(changes_Nx2, x[:2].tolist()) - ratings_N

    return scipy.optimize.least_squares(errors, [1, 1, 1, 4]).x[:2]


def fit_fluency(good: Sequence[np.ndarray], bad: Sequence[np.ndarray]) -> np.ndarray:
    """Logistic regression on groups of [N, 4] source and output fits; each group weighs alike."""

    def loss(x: np.ndarray) -> float:
        def chance(fits_Nx4: np.ndarray) -> np.ndarray:
            return joint.naturalness(fits_Nx4[:, :2], fits_Nx4[:, 2:], x.tolist())

        return -sum(np.log(chance(each) + 1e-12).mean() for each in good) - sum(
            np.log(1 - chance(each) + 1e-12).mean() for each in bad
        )

    return scipy.optimize.minimize(loss, np.zeros(5)).x


def _fits(measurer: Measurer, outputs: Sequence[str]) -> np.ndarray:
    return np.hstack([measurer.source_fluency[1], measurer.fluency(outputs)[1]])


def main(flags: Flags) -> None:
    judges = Judges(read_corpus([flags.data]))
    changes, content, unrelated = [], [], []
    natural, unnatural, real, broken = [], [], [], []
    for rated in human_ratings.mir(pathlib.Path(flags.ratings), held_out=False):
        measurer = Measurer(judges, rated.direction, rated.sources)
        changes.append(measurer.content_changes(rated.outputs))
        content.append(rated.ratings["content"])
        fits_Nx4 = _fits(measurer, rated.outputs)
        natural.append(fits_Nx4[rated.ratings["fluency"] >= _NATURAL])
        unnatural.append(fits_Nx4[rated.ratings["fluency"] < _UNNATURAL])

        sources = judges.corpus.sentences("dev", rated.direction.source)[:_DEV_SENTENCES]
        measurer = Measurer(judges, rated.direction, sources)
        words = cheats.style_words(judges, rated.direction, _STYLE_WORDS)
        others = judges.corpus.sentences("dev", rated.direction.target)[-_DEV_SENTENCES:]
        unrelated.append(measurer.content_changes(others))
        real.append(_fits(measurer, sources))
        broken += [_fits(measurer, each) for each in cheats.corrupted(sources, words).values()]

    groups = {"natural": natural, "real": real, "unnatural": unnatural, "broken": broken}
    fits = [np.concatenate(group) for group in groups.values()]
    ratings_N = np.concatenate(content)
    weights = fit_content(np.concatenate(changes), ratings_N).round(2).tolist()
    results = {
        "content_weights": weights,
        "content_by_chance": joint.similarity(np.concatenate(unrelated), weights).mean().round(2),
        "fluency_weights": fit_fluency(fits[:2], fits[2:]).round(2).tolist(),
        "content_examples": len(ratings_N),
        "fluency_examples": dict(zip(groups, map(len, fits), strict=True)),
        "judges": judges.digest,
    }
    text = json.dumps(results, indent=2) + "\n"
    binary.write(flags.out, text)
    print(text, end="")


if __name__ == "__main__":
    binary.main(main, Flags)
