"""How far apart two styles are, and how much of that is sampling error."""

import math

import numpy as np

from jaxstyle.style.operators import Style, from_covariance
from jaxstyle.style.statistics import require_same_width

_EXACT = 1e12  # The count that stands for a style with no sampling error.
_DRAWN_DIMENSIONS = 256  # A draw in few dimensions is noisy, so more are made, up to this total.


def distance(a: Style, b: Style, corrected: bool = True) -> float:
    """The 2-Wasserstein distance between two styles taken as Gaussians.

    W² = |μ_a - μ_b|² + tr(A + B - 2 (A^(1/2) B A^(1/2))^(1/2)), which is the mean squared length
    of the "ot" map's step. If `corrected`, the square of `distance_floor` is taken off.
    """
    require_same_width(len(a.mean), len(b.mean))
    floor = distance_floor(a, b) if corrected else 0.0
    return math.sqrt(max(_squared(a.mean - b.mean, a.root, b.root) - floor**2, 0.0))


def distance_floor(a: Style, b: Style) -> float:
    """The uncorrected distance to expect if both samples were of one Gaussian style.

    The pooled scatter is dealt at random between the two covariances and the gap of the means, as
    a permutation test would deal the vectors. The cost does not depend on the counts.
    """
    require_same_width(len(a.mean), len(b.mean))
    if math.isinf(a.count) and math.isinf(b.count):
        return 0.0
    a, b = sorted((a, b), key=_degrees)  # So that the draw does not depend on their order.
    m, n, gap_variance = _degrees(a), _degrees(b), 1 / a.count + 1 / b.count
    gap_D = a.mean - b.mean
    scatter_DxD = m * a.covariance + n * b.covariance + np.outer(gap_D, gap_D) / gap_variance
    values_D = from_covariance(gap_D, scatter_DxD).eigenvalues
    scales_Rx1 = np.sqrt(values_D[values_D > 0, None])
    if not (rank := len(scales_Rx1)):
        return 0.0
    rng = np.random.default_rng(0)

    def dealt() -> float:
        parts = [_wishart_factor(rng, rank, degrees) for degrees in (1, m, n)]
        left, _, right = np.linalg.svd(np.hstack(parts), full_matrices=False)
        gap, first, second = np.hsplit(scales_Rx1 * left @ right, [1, 1 + parts[1].shape[1]])
        return _squared(gap * gap_variance**0.5, first / m**0.5, second / n**0.5)

    return math.sqrt(np.mean([dealt() for _ in range(math.ceil(_DRAWN_DIMENSIONS / rank))]))


def _squared(gap: np.ndarray, first: np.ndarray, second: np.ndarray) -> float:
    """W², from the gap of the means and a factor F of each covariance F Fᵀ."""
    shared = np.linalg.norm(first.T @ second, "nuc")
    spread = np.square(first).sum() + np.square(second).sum() - 2 * shared
    return float(np.square(gap).sum() + max(spread, 0.0))


def _degrees(style: Style) -> float:
    """The degrees of freedom of a sample covariance that is as noisy as this style's."""
    noise = (1 - float(style.shrinkage)) ** 2
    return min((float(style.count) - 1) / noise, _EXACT) if noise else _EXACT


def _wishart_factor(rng: np.random.Generator, width: int, degrees: float) -> np.ndarray:
    """Bartlett's L, where L Lᵀ is the scatter of that many standard normal vectors."""
    columns = min(width, round(degrees))
    factor = np.tril(rng.standard_normal((width, columns)), -1)
    np.fill_diagonal(factor, np.sqrt(rng.chisquare(degrees - np.arange(columns))))
    return factor
