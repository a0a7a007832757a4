"""First and second moments of vectors, gathered batch by batch in float64."""

import dataclasses
import math
from collections.abc import Iterator

import jax
import numpy as np
import numpy.typing as npt

from jaxstyle.runtime.errors import UserError
from jaxstyle.style import products

_BLOCK_NUMBERS = 2**18  # A float64 block of this size stays in the cache.
_LEAST_ROWS = 1024  # With fewer, a wide product waits on memory.
_GUESS_ROWS = 128  # About this many vectors give a first guess at the mean.


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True, eq=False)
class Moments:
    """All that a style needs to know about a set of vectors.

    Attributes:
        count: The number of vectors.
        mean: Their mean μ, `[D]`.
        scatter: Σ (z - μ)(z - μ)ᵀ, `[D, D]`. Being centred, it stays exact under a large mean.
    """

    count: float
    mean: np.ndarray
    scatter: np.ndarray


def moments(z_NxD: npt.ArrayLike) -> Moments:
    """Summarises a batch of any size, an empty one included."""
    z_NxD = np.asarray(z_NxD)
    if z_NxD.ndim != 2 or z_NxD.shape[1] == 0:
        raise UserError(f"Expected vectors of shape [N, D], but got shape {z_NxD.shape}.")
    require_real(z_NxD)
    size, width = z_NxD.shape
    if not size:
        return Moments(0.0, np.zeros(width), np.zeros((width, width)))
    with np.errstate(invalid="ignore"):
        origin_D = _mean(z_NxD[:: math.ceil(size / _GUESS_ROWS)])
        for _ in range(2):
            offset_D, scatter_DxD = products.scatter(_blocks(z_NxD, origin_D), size, width)
            if not np.isfinite(offset_D).all():
                _require_finite(z_NxD)
            origin_D = origin_D + offset_D
            # An origin within a standard deviation of the mean costs at most one bit.
            if np.all(size * offset_D**2 <= np.diag(scatter_DxD)):
                break
    return Moments(float(size), origin_D, scatter_DxD)


def merge(a: Moments, b: Moments) -> Moments:
    """The moments of two sets taken together, by the pairwise update of Chan et al.

    M = M_a + M_b + δδᵀ n_a n_b / n, where δ = μ_b - μ_a.
    """
    require_same_width(len(a.mean), len(b.mean))
    if not a.count or not b.count:
        return a if a.count else b
    count = a.count + b.count
    delta_D = b.mean - a.mean
    between_DxD = np.outer(delta_D, delta_D) * (a.count * b.count / count)
    return Moments(count, a.mean + delta_D * (b.count / count), a.scatter + b.scatter + between_DxD)


def require_real(z: np.ndarray | jax.Array) -> None:
    """Refuses what float64 cannot hold."""
    if not np.can_cast(z.dtype, np.float64):
        raise UserError(f"Expected vectors of real numbers, but got dtype {z.dtype}.")
    if z.dtype in (np.int64, np.uint64) and z.size and max(int(z.max()), -int(z.min())) > 2**53:
        raise UserError(
            "Integers beyond 2**53 would be rounded. Subtract an offset from the vectors, "
            "or convert them to floats."
        )


def require_same_width(first: int, second: int) -> None:
    if first != second:
        raise UserError(f"Vectors of {first} and of {second} dimensions cannot be combined.")


def _blocks(z_NxD: np.ndarray, origin_D: np.ndarray) -> Iterator[np.ndarray]:
    """The vectors less an origin, in float64. Each block overwrites the one before it."""
    size, width = z_NxD.shape
    rows = min(size, max(_LEAST_ROWS, _BLOCK_NUMBERS // width))
    block_BxD = np.empty((rows, width))
    for start in range(0, size, rows):
        yield np.subtract(z_NxD[start : start + rows], origin_D, out=block_BxD[: size - start])


def _mean(z_NxD: np.ndarray) -> np.ndarray:
    """Measured from a member of the set, so that a constant dimension's is exact."""
    first_D = z_NxD[0].astype(np.float64)
    return first_D + (z_NxD - first_D).mean(axis=0)


def _require_finite(z_NxD: np.ndarray) -> None:
    finite_N = np.concatenate(
        [np.isfinite(block).all(axis=1) for block in _blocks(z_NxD, np.zeros(z_NxD.shape[1]))]
    )
    if not finite_N.all():
        raise UserError(f"Vector {finite_N.argmin()} contains NaN or infinity.")
