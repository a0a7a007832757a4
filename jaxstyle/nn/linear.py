"""Matrix products at the fastest precision that the hardware has.

Weights and sums are always float32. The factors are rounded to bfloat16 where instructions for it
exist, which doubles the rate; elsewhere it would be slower. $JAXSTYLE_PRECISION overrides that.
"""

import functools
import os
from pathlib import Path

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.runtime.errors import UserError


def _asked_precision() -> str | None:
    """Unless told not to, an accelerator rounds even float32 factors. A CPU ignores this."""
    return "highest" if os.environ.get("JAXSTYLE_PRECISION") == "float32" else None


if _asked_precision():  # For the products outside this module, such as attention's.
    jax.config.update("jax_default_matmul_precision", _asked_precision())


@functools.cache
def _has_bfloat16() -> bool:
    device = jax.local_devices()[0]
    if device.platform != "cpu":
        major = getattr(device, "compute_capability", "").partition(".")[0]  # NVIDIA's is "8.0".
        return device.platform == "tpu" or (major.isdecimal() and int(major) >= 8)
    info = Path("/proc/cpuinfo")
    return info.exists() and "avx512_bf16" in info.read_text()


def compute_dtype() -> jnp.dtype:
    """The type that the factors of a product are rounded to."""
    name = os.environ.get("JAXSTYLE_PRECISION") or ("bfloat16" if _has_bfloat16() else "float32")
    if name not in ("bfloat16", "float32"):
        raise UserError(f"JAXSTYLE_PRECISION is {name!r}; it must be bfloat16 or float32.")
    return jnp.dtype(name)


def rounded(x: Array) -> Array:
    return x.astype(compute_dtype())


def transposed(x: Array) -> Array:
    """A rounded copy of xᵀ. XLA's CPU products fall back to float32 on a mere transposed view."""
    return jax.lax.optimization_barrier(rounded(x).T.ravel()).reshape(x.shape[::-1])


def product(a: Array, b: Array) -> Array:
    """a @ b, for code that is not differentiated."""
    return jnp.matmul(
        rounded(a), rounded(b), precision=_asked_precision(), preferred_element_type=jnp.float32
    )


@jax.custom_vjp
def matmul(a: Array, b: Array) -> Array:
    """a @ b for float32 matrices, with the gradient's products as fast as its own."""
    return product(a, b)


def _matmul_forward(a: Array, b: Array) -> tuple[Array, tuple[Array, Array]]:
    return product(a, b), (a, b)


def _matmul_backward(factors: tuple[Array, Array], gradient: Array) -> tuple[Array, Array]:
    a, b = factors
    return product(gradient, transposed(b)), product(transposed(a), gradient)


matmul.defvjp(_matmul_forward, _matmul_backward)


def project(x: Array, kernel_IxO: Array) -> Array:
    """Multiplies the last axis of `x` by a kernel."""
    return matmul(x.reshape(-1, x.shape[-1]), kernel_IxO).reshape(*x.shape[:-1], -1)


class Dense(nn.Module):
    """`nn.Dense` on the fast product."""

    features: int

    @nn.compact
    def __call__(self, x: Array) -> Array:
        kernel = self.param("kernel", nn.initializers.lecun_normal(), (x.shape[-1], self.features))
        return project(x, kernel) + self.param("bias", nn.initializers.zeros, (self.features,))
