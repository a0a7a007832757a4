"""First and second moments of vectors, gathered batch by batch in float64."""

import dataclasses
import functools

import jax
import numpy as np
import numpy.typing as npt

from jaxstyle.runtime.errors import UserError

_ROWS_AT_ONCE = 8192  # Bounds the float64 copy of a large input.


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
    empty = Moments(0.0, np.zeros(width), np.zeros((width, width)))
    blocks = (
        _block_moments(z_NxD[start : start + _ROWS_AT_ONCE].astype(np.float64), start)
        for start in range(0, size, _ROWS_AT_ONCE)
    )
    return functools.reduce(merge, blocks, empty)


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


def _block_moments(z_NxD: np.ndarray, first_row: int) -> Moments:
    finite_N = np.isfinite(z_NxD).all(axis=1)
    if not finite_N.all():
        raise UserError(f"Vector {first_row + finite_N.argmin()} contains NaN or infinity.")
    # Measuring from a member of the set gives a constant dimension a variance of exactly zero.
    centred_NxD = z_NxD - z_NxD[0]
    offset_D = centred_NxD.mean(axis=0)
    centred_NxD -= offset_D
    return Moments(float(len(z_NxD)), z_NxD[0] + offset_D, centred_NxD.T @ centred_NxD)
