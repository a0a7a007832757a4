"""How well chances foretell what turns out right."""

from collections.abc import Sequence

import numpy as np
from scipy import stats


def auc(chances: Sequence[float], right: Sequence[bool]) -> float:
    """The probability that a right item has a higher chance than a wrong one; ties count half."""
    ranks, hits = stats.rankdata(chances), np.asarray(right, bool)
    pairs = hits.sum() * (~hits).sum()
    return float((ranks[hits].sum() - hits.sum() * (hits.sum() + 1) / 2) / pairs) if pairs else 0.5


def error(chances: Sequence[float], right: Sequence[bool], bins: int = 10) -> float:
    """The expected calibration error (Naeini et al., 2015), over bins of equal width."""
    which = np.minimum(np.multiply(chances, bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(which, np.subtract(chances, right))).sum() / len(which))
