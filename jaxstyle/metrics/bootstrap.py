"""Bootstrap intervals and the paired bootstrap test (Koehn 2004)."""

from collections.abc import Mapping
from typing import Any

import numpy as np

CONFIDENCE = 95
_DRAWS_AT_ONCE = 2_000_000


def resample_totals(counts_NxK: np.ndarray, resamples: int, seed: tuple[int, ...]) -> np.ndarray:
    """Returns [1 + resamples, K] column sums: of the rows as they are, then of each resample.

    The draws depend only on the seed and on N, so two systems resampled with one seed are paired.
    """
    generator = np.random.default_rng(seed)
    counts_NxK = counts_NxK.astype(np.float64)
    size = len(counts_NxK)
    step = max(1, _DRAWS_AT_ONCE // size)
    totals = [counts_NxK.sum(axis=0, keepdims=True)]
    for done in range(0, resamples, step):
        drawn_RxN = generator.integers(size, size=(min(step, resamples - done), size))
        times_RxN = np.stack([np.bincount(drawn_N, minlength=size) for drawn_N in drawn_RxN])
        totals.append(times_RxN.astype(np.float64) @ counts_NxK)
    return np.concatenate(totals)


def interval(scores_R: np.ndarray) -> tuple[float, float]:
    """The percentile interval of a score, given as the observed value and then its resamples."""
    tail = (100 - CONFIDENCE) / 2
    low, high = np.percentile(scores_R[1:], [tail, 100 - tail])
    return float(low), float(high)


def described(scores: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """Scores and their intervals for JSON, each given as the observed value and its resamples."""
    return {
        "scores": {name: float(scores_R[0]) for name, scores_R in scores.items()},
        "intervals": {
            name: list(interval(scores_R)) for name, scores_R in scores.items() if len(scores_R) > 1
        },
    }


def percentages(columns: Mapping[str, np.ndarray], resamples: int, seed: int) -> dict[str, Any]:
    """The mean of each column of N values, in percent, as `described` gives it."""
    values_NxK = np.stack(list(columns.values()), axis=1)
    means_KxR = 100 * resample_totals(values_NxK, resamples, (seed,)).T / len(values_NxK)
    return described(dict(zip(columns, means_KxR, strict=True)))


def paired_p_value(first_R: np.ndarray, second_R: np.ndarray) -> float:
    """The two-sided chance of so large a difference between two systems that are equally good.

    Each argument is the observed score and then its resamples. The resampled differences, centred
    on the observed one, stand for the null distribution.
    """
    difference_R = first_R - second_R
    observed, resampled = difference_R[0], difference_R[1:]
    as_large = np.count_nonzero(np.abs(resampled - observed) >= abs(observed))
    return float((1 + as_large) / (1 + len(resampled)))
