"""Affine maps that carry vectors from one style to another."""

import dataclasses
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike

from jaxstyle.runtime.errors import UserError
from jaxstyle.style import precision
from jaxstyle.style.operators import Style
from jaxstyle.style.statistics import require_same_width


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True, eq=False)
class Map:
    """z ↦ (z - source_mean) @ matrix + target_mean, with shapes `[D]`, `[D, D]` and `[D]`."""

    source_mean: np.ndarray
    matrix: np.ndarray
    target_mean: np.ndarray
    needs_float64: bool = dataclasses.field(default=False, metadata={"static": True})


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
    wide = source.needs_float64 or target.needs_float64
    return Map(source.mean, _MATRICES[kind](source, target), target.mean, wide)


def apply(map: Map, z_NxD: ArrayLike, strength: ArrayLike = 1.0) -> precision.Vectors:
    """Moves vectors along a map: (1 - s) z + s map(z).

    Strength 0 returns them as they are, 1 is the map itself, and more than 1 overshoots. An array
    of shape `[N]` or `[N, 1]` gives each vector its own strength.
    """
    z_NxD = precision.vectors(z_NxD, map, strength, wide=map.needs_float64)
    mapped_NxD = precision.affine(z_NxD, map.matrix, map.source_mean, map.target_mean)
    return z_NxD + (mapped_NxD - z_NxD) * _by_vector(strength, z_NxD)


def _by_vector(strength: ArrayLike, z_NxD: precision.Vectors) -> precision.Vectors:
    """The strength with a last axis of 1, so that it never spreads over the dimensions."""
    given = np.asarray(strength) if isinstance(z_NxD, np.ndarray) else jnp.asarray(strength)
    if given.shape == z_NxD.shape[:-1]:
        return given[..., None]
    sizes = zip(given.shape[::-1], (1, *z_NxD.shape[-2::-1]), strict=False)
    if any(own not in (1, theirs) for own, theirs in sizes):
        raise UserError(
            f"Expected one strength, or one for each vector in shape {z_NxD.shape[:-1]}, "
            f"but got shape {given.shape}."
        )
    return given
