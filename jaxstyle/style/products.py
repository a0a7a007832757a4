"""Symmetric float64 products, on the BLAS that JAX's `eigh` uses, which is SciPy's.

NumPy ships a BLAS of its own, whose threads keep spinning after a product. They would take the
cores from the `eigh` that follows.
"""

from collections.abc import Iterable

import numpy as np
from scipy.linalg import blas

_STRIP = 128  # Columns to transpose at once, so that they stay in the cache.


def scatter(blocks: Iterable[np.ndarray], count: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean μ and Σ z zᵀ - n μ μᵀ of vectors that come in blocks, and lie about the origin."""
    sum_D, lower_DxD = np.zeros(width), np.zeros((width, width), order="F")
    for z_NxD in blocks:
        sum_D = blas.dgemv(1.0, z_NxD.T, np.ones(len(z_NxD)), 1.0, sum_D)
        lower_DxD = blas.dsyrk(1.0, z_NxD.T, 1.0, lower_DxD, lower=True, overwrite_c=True)
    mean_D = sum_D / count
    return mean_D, _mirrored(blas.dsyr(-count, mean_D, a=lower_DxD, lower=True, overwrite_a=True))


def gram(factor_DxR: np.ndarray) -> np.ndarray:
    """F Fᵀ, in half the work of a general product."""
    return _mirrored(blas.dsyrk(1.0, factor_DxR.T, trans=True, lower=True))


def _mirrored(lower_DxD: np.ndarray) -> np.ndarray:
    """Fills the upper triangle, which holds zeros, in place."""
    for start in range(0, len(lower_DxD), _STRIP):
        end = start + _STRIP
        lower_DxD[start:end, end:] = lower_DxD[end:, start:end].T
        corner = lower_DxD[start:end, start:end]
        corner += np.tril(corner, -1).T
    return lower_DxD.T
