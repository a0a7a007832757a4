"""Where an operator computes, so that float32 never rounds a style away.

Float32 holds seven digits, so at an offset of 1e9 a spread of 1 is gone before any arithmetic.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike

from jaxstyle.runtime.errors import UserError
from jaxstyle.style.statistics import require_real, require_same_width

Vectors = jax.Array | np.ndarray

_COARSE = 0.1  # In standard deviations: a float32 step of this size drowns a dimension.


def needs_float64(mean_D: np.ndarray, variances_D: np.ndarray) -> bool:
    """Whether float32's steps are coarse in some dimension that varies."""
    steps_D = np.abs(mean_D) * np.finfo(np.float32).eps
    return bool(np.any((variances_D > 0) & (steps_D**2 > _COARSE**2 * variances_D)))


def vectors(z_NxD: ArrayLike, *operands: Any, wide: bool) -> Vectors:
    """The vectors as NumPy float64 if they or the operator are `wide`, and else as a JAX array."""
    x64 = jax.dtypes.canonicalize_dtype(np.float64) == np.float64
    if any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves((z_NxD, operands))):
        if wide and not x64:
            raise UserError(
                "This style's mean is too large beside its spread for float32. Subtract an offset "
                "from the vectors, enable jax_enable_x64, or call this outside jit, vmap and grad."
            )
        return jnp.asarray(z_NxD)
    z_NxD = z_NxD if isinstance(z_NxD, jax.Array) else np.asarray(z_NxD)
    require_real(z_NxD)
    if x64:
        return jnp.asarray(z_NxD)
    if wide or not np.can_cast(z_NxD.dtype, np.float32):
        return np.asarray(z_NxD, np.float64)
    return jnp.asarray(z_NxD)


def affine(
    z_NxD: Vectors, matrix_DxD: np.ndarray, origin_D: Any = 0.0, destination_D: Any = 0.0
) -> Vectors:
    """(z - origin) @ matrix + destination over the last axis, at full precision on any device."""
    require_same_width(z_NxD.shape[-1] if z_NxD.ndim else 0, len(matrix_DxD))
    if isinstance(z_NxD, np.ndarray):
        return (z_NxD - np.asarray(origin_D)) @ np.asarray(matrix_DxD) + np.asarray(destination_D)
    return jnp.matmul(z_NxD - origin_D, matrix_DxD, precision="highest") + destination_D
