"""Every score: its name, its heading, how summed measures give it, and what it depends on."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from jaxstyle.metrics.overlap import BLEU, CHRF

# Summed measures, each [R, K], and the scores [R] found so far. R counts resamples.
Arrays = Mapping[str, np.ndarray]


class Score(NamedTuple):
    """A score is given when its `measure` was taken. `depends` names the parts of its signature."""

    heading: str
    measure: str
    compute: Callable[[Arrays, Arrays], np.ndarray]
    depends: tuple[str, ...]
    digits: int = 1
    scores: tuple[str, ...] = ()  # Those that it is made of.


def _mean(heading: str, name: str, *depends: str, scale: int = 100, digits: int = 1) -> Score:
    def compute(totals: Arrays, _: Arrays) -> np.ndarray:
        return scale * totals[name][:, 0] / totals["sentences"][:, 0]

    return Score(heading, name, compute, depends, digits)


def _perplexity(heading: str, name: str, *depends: str) -> Score:
    def compute(totals: Arrays, _: Arrays) -> np.ndarray:
        return np.exp(totals[name][:, 0] / totals[name][:, 1])

    return Score(heading, name, compute, depends)


def _overlap(heading: str, name: str, score: Callable[[np.ndarray], np.ndarray]) -> Score:
    return Score(heading, name, lambda totals, _: score(totals[name]), (name,))


def _with_accuracy(
    heading: str, name: str, compute: Callable[[Arrays, Arrays], np.ndarray]
) -> Score:
    return Score(heading, name, compute, ("judges", name), scores=("accuracy", name))


def _geometric(heading: str, name: str) -> Score:
    return _with_accuracy(heading, name, lambda _, s: np.sqrt(s["accuracy"] * s[name]))


def _arithmetic(heading: str, name: str) -> Score:
    return _with_accuracy(heading, name, lambda _, s: (s["accuracy"] + s[name]) / 2)


SCORES = {
    "joint": _mean("Joint", "joint", "judges", "joint"),
    "accuracy": _mean("Acc", "accuracy", "judges"),
    "bleu": _overlap("BLEU", "bleu", BLEU.score),
    "g_score": _geometric("G", "bleu"),
    "mean": _arithmetic("Mean", "bleu"),
    "reference_bleu": _overlap("Ref BLEU", "reference_bleu", BLEU.score),
    "reference_g_score": _geometric("Ref G", "reference_bleu"),
    "chrf": _overlap("chrF", "chrf", CHRF.score),
    "reference_chrf": _overlap("Ref chrF", "reference_chrf", CHRF.score),
    "content": _mean("Content", "content", "content", scale=1, digits=3),
    "content_floor": _mean("Floor", "content_floor", "content", scale=1, digits=3),
    "perplexity": _perplexity("PPL", "perplexity", "judges", "end"),
    "joint_style": _mean("J style", "joint_style", "judges", "joint"),
    "joint_content": _mean("J content", "joint_content", "judges", "joint"),
    "joint_fluency": _mean("J fluency", "joint_fluency", "judges", "joint"),
    "stale": _mean("Stale", "stale", "judges"),
    "unchanged": _mean("Unchanged", "unchanged"),
    "empty": _mean("Empty", "empty"),
    "outside_accuracy": _mean("Outside acc", "outside_accuracy", "outside_classifier"),
    "outside_perplexity": _perplexity("Outside PPL", "outside_perplexity", "outside_model"),
}


def scores_of(totals: Arrays) -> dict[str, np.ndarray]:
    """Every score that the summed measures allow."""
    found: dict[str, np.ndarray] = {}
    for name, score in SCORES.items():
        if score.measure in totals and found.keys() >= set(score.scores):
            found[name] = score.compute(totals, found)
    return found
