"""The result of an evaluation, and the statistics that turn measures into scores."""

import dataclasses
import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

from jaxstyle.evaluation.scores import scores_of
from jaxstyle.evaluation.task import Direction
from jaxstyle.metrics import bootstrap

Texts = Mapping[Direction, list[str]]
Measured = Mapping[Direction, Mapping[str, np.ndarray]]


@dataclasses.dataclass(frozen=True)
class Evaluation:
    """Scores, and the sentences behind them.

    Attributes:
        summary: Plain data that `json.dumps` takes; docs/evaluation.md gives its fields.
        sources: By direction. A direction is a (source style, target style) tuple.
        outputs: By system and direction, in the corpus's spelling.
        measures: By system, direction and name, with a row for each sentence.
    """

    summary: dict[str, Any]
    sources: Texts
    outputs: Mapping[str, Texts]
    measures: Mapping[str, Measured]

    @property
    def scores(self) -> dict[str, dict[str, float]]:
        """The scores over all directions, by system and then by name."""
        return {name: system["scores"] for name, system in self.summary["systems"].items()}


def summarize(
    measures: Mapping[str, Measured], against: str, resamples: int, seed: int
) -> dict[str, Any]:
    """Each system's scores, with intervals and paired tests against one of the systems.

    Sentences are resampled within each direction, the same ones for every system.
    """
    overall, systems = {}, {}
    for system, measured in measures.items():
        overall[system], by_direction = _resampled(measured, resamples, seed)
        directions = {str(key): bootstrap.described(each) for key, each in by_direction.items()}
        systems[system] = bootstrap.described(overall[system]) | {"directions": directions}
    for system, scores in overall.items():
        if resamples and system != against:
            systems[system]["p_values"] = {
                name: bootstrap.paired_p_value(scores_R, overall[against][name])
                for name, scores_R in scores.items()
            }
    return systems


def difference(
    first: Measured, second: Measured, resamples: int = 1000, seed: int = 0
) -> dict[str, Any]:
    """One system's scores less another's, with intervals from paired resamples."""
    ours, theirs = (_resampled(each, resamples, seed)[0] for each in (first, second))
    return bootstrap.described({name: ours[name] - theirs[name] for name in ours})


def _resampled(
    measured: Measured, resamples: int, seed: int
) -> tuple[dict[str, np.ndarray], dict[Direction, dict[str, np.ndarray]]]:
    """The scores and their resamples, over all directions and in each."""
    totals = {
        direction: _totals(each, resamples, (seed, n))
        for n, (direction, each) in enumerate(measured.items())
    }
    names = next(iter(totals.values()))
    summed = {name: np.sum([each[name] for each in totals.values()], axis=0) for name in names}
    return scores_of(summed), {direction: scores_of(each) for direction, each in totals.items()}


def _totals(
    measures: Mapping[str, np.ndarray], resamples: int, seed: tuple[int, ...]
) -> dict[str, np.ndarray]:
    columns = [values.reshape(len(values), -1) for values in measures.values()]
    totals_RxK = bootstrap.resample_totals(np.hstack(columns), resamples, seed)
    stops = list(itertools.accumulate(each.shape[1] for each in columns))
    return dict(zip(measures, np.split(totals_RxK, stops[:-1], axis=1), strict=True))
