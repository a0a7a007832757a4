"""Scores on the host: normalising them, and choosing each sentence's best."""

import numpy as np


def leaders(owner: np.ndarray, score: np.ndarray, n: int) -> np.ndarray:
    """The rows of each owner's n best scores, by owner and then best first."""
    order = np.lexsort((-score, owner))
    return order[np.arange(len(order)) - owner[order].searchsorted(owner[order]) < n]


def normalised(logits_NxS: np.ndarray) -> np.ndarray:
    return logits_NxS - np.logaddexp.reduce(logits_NxS, axis=1, keepdims=True)
