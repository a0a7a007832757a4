"""The style matrix and its two operators, Neutralization and Stylization.

From Huang et al., "How Sequence-to-Sequence Models Perceive Language Styles?", sections 2 and 3.
"""

import dataclasses
import math

import jax
import jax.numpy as jnp
import numpy as np
import numpy.typing as npt
from jax.typing import ArrayLike

from jaxstyle.runtime.errors import UserError
from jaxstyle.style import precision, products
from jaxstyle.style.statistics import Moments, moments, require_same_width

# An eigenvalue below this share of the largest is the rounding of float32 vectors, not variation.
_NEGLIGIBLE = 1e-11
# No rounding makes an eigenvalue negative by this share of the largest.
_INDEFINITE = 1e-3


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True, eq=False)
class Style:
    """A corpus as a mean and a style matrix S = P Λ Pᵀ (eq. 1 and 5).

    The arrays are NumPy float64, which JAX rounds to float32 on use unless x64 is enabled.

    Attributes:
        mean: μ, `[D]`.
        covariance: S, `[D, D]`.
        eigenvalues: Λ, `[D]`, largest first; zero where the corpus never varied.
        eigenvectors: P, `[D, D]`, one a column, each with its largest entry positive.
        root: P Λ^(1/2) Pᵀ.
        inverse_root: P Λ^(-1/2) Pᵀ, over the non-zero eigenvalues.
        count: How many vectors it was estimated from; infinite if it is known exactly.
        shrinkage: The α that it was fitted with.
        needs_float64: Whether the mean is so large beside the spread that float32 loses the spread.
    """

    mean: np.ndarray
    covariance: np.ndarray
    eigenvalues: np.ndarray
    eigenvectors: np.ndarray
    root: np.ndarray
    inverse_root: np.ndarray
    count: float = math.inf
    shrinkage: float = 0.0
    needs_float64: bool = dataclasses.field(default=False, metadata={"static": True})


def fit(
    z_or_moments: npt.ArrayLike | Moments, shrinkage: float = 0.0, prior: Style | None = None
) -> Style:
    """Estimates a style from `[N, D]` vectors or from their moments.

    Args:
        z_or_moments: At least two vectors, or what `moments` and `merge` made of them.
        shrinkage: α in (1 - α) S + α T, from 0 to 1. It steadies a style with few examples.
        prior: The style whose covariance is T. Without one, T is the identity times tr(S) / D.
    """
    if not 0 <= shrinkage <= 1:
        raise UserError(f"Shrinkage must be between 0 and 1, but is {shrinkage}.")
    seen = z_or_moments if isinstance(z_or_moments, Moments) else moments(z_or_moments)
    _require_samples(seen.count)
    if prior is not None:
        require_same_width(len(seen.mean), len(prior.mean))
    covariance_DxD = np.asarray(seen.scatter, np.float64) / (float(seen.count) - 1)
    if shrinkage:
        covariance_DxD = _shrunk(covariance_DxD, shrinkage, prior)
    fitted = from_covariance(seen.mean, covariance_DxD, seen.count)
    return dataclasses.replace(fitted, shrinkage=float(shrinkage))


def from_covariance(
    mean_D: npt.ArrayLike, covariance_DxD: npt.ArrayLike, count: float = math.inf
) -> Style:
    """The style with a given mean and covariance, known exactly or from `count` vectors."""
    _require_samples(count)
    mean_D, covariance_DxD = np.array(mean_D, np.float64), np.array(covariance_DxD, np.float64)
    if mean_D.ndim != 1 or covariance_DxD.shape != mean_D.shape * 2:
        raise UserError(
            "Expected a mean of shape [D] and a covariance of shape [D, D], "
            f"but got {mean_D.shape} and {covariance_DxD.shape}."
        )
    if not (np.isfinite(mean_D).all() and np.isfinite(covariance_DxD).all()):
        raise UserError("The mean or the covariance contains NaN or infinity.")
    values_D, vectors_DxD = _eigh_on_host(covariance_DxD)
    if values_D[-1] < -_INDEFINITE * values_D[0]:
        raise UserError(f"This is no covariance: it has a negative eigenvalue, {values_D[-1]:g}.")
    # A covariance that was stored in float32 shows its rounding as negative eigenvalues.
    varied_D = values_D > max(_NEGLIGIBLE * values_D[0], -2 * values_D[-1])
    values_D = np.where(varied_D, values_D, 0.0)
    scales_D = np.sqrt(values_D)
    inverse_scales_D = np.divide(1, scales_D, out=np.zeros_like(scales_D), where=varied_D)
    root, inverse_root = (
        products.gram(vectors_DxD * np.sqrt(each)) for each in (scales_D, inverse_scales_D)
    )
    variances_D = np.diag(covariance_DxD) * (np.diag(covariance_DxD) > _NEGLIGIBLE * values_D[0])
    return Style(
        mean=mean_D,
        covariance=covariance_DxD,
        eigenvalues=values_D,
        eigenvectors=vectors_DxD,
        root=root,
        inverse_root=inverse_root,
        count=float(count),
        needs_float64=precision.needs_float64(mean_D, variances_D),
    )


def neutralize(style: Style, z_NxD: ArrayLike) -> precision.Vectors:
    """Removes a style: P Λ^(-1/2) Pᵀ (z - μ) (eq. 6).

    Directions in which the corpus never varied map to zero, not to infinity.
    """
    z_NxD = precision.vectors(z_NxD, style, wide=style.needs_float64)
    return precision.affine(z_NxD, style.inverse_root, origin_D=style.mean)


def stylize(style: Style, z_NxD: ArrayLike) -> precision.Vectors:
    """Gives neutral vectors a style: P Λ^(1/2) Pᵀ z + μ (eq. 7)."""
    z_NxD = precision.vectors(z_NxD, style, wide=style.needs_float64)
    return precision.affine(z_NxD, style.root, destination_D=style.mean)


def _shrunk(sample_DxD: np.ndarray, shrinkage: float, prior: Style | None) -> np.ndarray:
    if prior is None:
        anchor_DxD = np.eye(len(sample_DxD)) * np.trace(sample_DxD) / len(sample_DxD)
    else:
        anchor_DxD = np.asarray(prior.covariance, np.float64)
    return (1 - shrinkage) * sample_DxD + shrinkage * anchor_DxD


def _require_samples(count: float) -> None:
    if not count >= 2:
        raise UserError(
            f"A style needs at least 2 samples to have a covariance, but got {count:g}."
        )


def _eigh_on_host(covariance_DxD: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Float32 loses the small eigenvalues and TPUs have no float64, so this runs on the CPU."""
    ascending: tuple[ArrayLike, ArrayLike]
    try:
        host = jax.local_devices(backend="cpu")[0]
    except RuntimeError:  # $JAX_PLATFORMS leaves the CPU out. JAX, too, symmetrises its input.
        ascending = np.linalg.eigh((covariance_DxD + covariance_DxD.T) / 2)
    else:
        with jax.enable_x64(True), jax.ensure_compile_time_eval():
            ascending = jnp.linalg.eigh(jax.device_put(covariance_DxD, host))
    values_D, vectors_DxD = (np.asarray(part)[..., ::-1] for part in ascending)
    positive_D = vectors_DxD.max(axis=0) >= -vectors_DxD.min(axis=0)
    return values_D, vectors_DxD * np.where(positive_D, 1.0, -1.0)
