"""Affine maps that carry vectors from one style to another."""

import dataclasses
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike

from jaxstyle.runtime.errors import UserError
from jaxstyle.style.operators import Style, affine
from jaxstyle.style.statistics import require_same_width


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True, eq=False)
class Map:
    """z ↦ (z - source_mean) @ matrix + target_mean, with shapes `[D]`, `[D, D]` and `[D]`."""

    source_mean: np.ndarray
    matrix: np.ndarray
    target_mean: np.ndarray


def _neutralize_then_stylize(source: Style, target: Style) -> np.ndarray:
    """S^(-1/2) T^(1/2): both operators in one product (Huang et al., eq. 8)."""
    return source.inverse_root @ target.root


def _mean_shift(source: Style, target: Style) -> np.ndarray:
    return np.eye(len(source.mean))


def _optimal_transport(source: Style, target: Style) -> np.ndarray:
    """S^(-1/2) (S^(1/2) T S^(1/2))^(1/2) S^(-1/2), the Monge map between Gaussians.

    It equals S^(-1/2) U Vᵀ T^(1/2), where S^(1/2) T^(1/2) = U Σ Vᵀ. That form does not square the
    condition number.
    """
    left_DxD, _, right_DxD = np.linalg.svd(source.root @ target.root)
    return source.inverse_root @ left_DxD @ right_DxD @ target.root


_MATRICES: dict[str, Callable[[Style, Style], np.ndarray]] = {
    "ns": _neutralize_then_stylize,
    "mean": _mean_shift,
    "ot": _optimal_transport,
}
MAP_KINDS = tuple(_MATRICES)


def fit_map(source: Style, target: Style, kind: str = "ns") -> Map:
    """Builds the map from `source` to `target`, in float64 on the host.

    Args:
        source: The style that the vectors have.
        target: The style to give them.
        kind: "ns" and "ot" both match the target's mean and covariance, and "ot" moves the
            vectors least in doing so. "mean" matches the mean alone.
    """
    if kind not in _MATRICES:
        raise UserError(f"There is no map {kind!r}. Choose from: {', '.join(MAP_KINDS)}.")
    require_same_width(len(source.mean), len(target.mean))
    return Map(source.mean, _MATRICES[kind](source, target), target.mean)


def apply(map: Map, z_NxD: ArrayLike, strength: ArrayLike = 1.0) -> jax.Array:
    """Moves vectors along a map: (1 - s) z + s map(z).

    Strength 0 returns them as they are, 1 is the map itself, and more than 1 overshoots. An array
    of shape `[N, 1]` gives each vector its own strength.
    """
    mapped_NxD = affine(z_NxD, map.matrix, map.source_mean, map.target_mean)
    z_NxD = jnp.asarray(z_NxD)
    return z_NxD + (mapped_NxD - z_NxD) * strength


def distance(a: Style, b: Style) -> float:
    """The 2-Wasserstein distance between two styles taken as Gaussians.

    W² = |μ_a - μ_b|² + tr(A + B - 2 (A^(1/2) B A^(1/2))^(1/2)), which is the mean squared length
    of the "ot" map's step.
    """
    require_same_width(len(a.mean), len(b.mean))
    shared = np.linalg.norm(a.root @ b.root, "nuc")
    spread = a.eigenvalues.sum() + b.eigenvalues.sum() - 2 * shared
    return float(np.sqrt(np.square(a.mean - b.mean).sum() + max(spread, 0.0)))
