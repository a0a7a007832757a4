"""A transformer's arithmetic, in the forms that XLA's CPU backend runs fast."""

from collections.abc import Callable
from typing import TypeVar

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.nn.linear import product, rounded

T = TypeVar("T")


def _by_rows(x_NxI: Array, weight_OxI: Array) -> Array:
    axes = (((1,), (1,)), ((), ()))
    return jax.lax.dot_general(
        rounded(x_NxI), rounded(weight_OxI), axes, preferred_element_type=jnp.float32
    )


@jax.custom_vjp
def frozen(x_NxI: Array, weight_OxI: Array) -> Array:
    """x Wᵀ, with no gradient for W."""
    return _by_rows(x_NxI, weight_OxI)


frozen.defvjp(lambda x, w: (_by_rows(x, w), w), lambda w, dy: (product(dy, w), None))


@jax.custom_vjp
def low_rank(x_NxI: Array, down_RxI: Array, up_RxO: Array) -> Array:
    return x_NxI @ down_RxI.T @ up_RxO


def _low_rank_forward(x: Array, down: Array, up: Array) -> tuple[Array, tuple[Array, ...]]:
    narrow = x @ down.T
    return narrow @ up, (x, narrow, down, up)


def _low_rank_backward(saved: tuple[Array, ...], dy: Array) -> tuple[Array, ...]:
    """Only narrow factors are transposed. On a CPU, a wide one takes ten times as long."""
    x, narrow, down, up = saved
    d_narrow = dy @ up.T
    return d_narrow @ down, d_narrow.T @ x, narrow.T @ dy


low_rank.defvjp(_low_rank_forward, _low_rank_backward)


@jax.custom_vjp
def standardised(x: Array) -> Array:
    """Zero mean and unit variance along the last axis."""
    return _standardised_forward(x)[0]


def _standardised_forward(x: Array) -> tuple[Array, tuple[Array, Array]]:
    y, scale = _apart(_standardise, x)
    return y, (y, scale)


def _standardise(x: Array) -> tuple[Array, Array]:
    centred = x - x.mean(-1, keepdims=True)
    scale = jax.lax.rsqrt((centred * centred).mean(-1, keepdims=True) + 1e-5)
    return centred * scale, scale


def _standardised_backward(saved: tuple[Array, Array], dy: Array) -> tuple[Array]:
    def gradient(dy: Array, y: Array, scale: Array) -> Array:
        return (dy - dy.mean(-1, keepdims=True) - y * (dy * y).mean(-1, keepdims=True)) * scale

    return (_apart(gradient, dy, *saved),)


def _apart(work: Callable[..., T], x: Array, *more: Array) -> T:
    """`work(x, *more)`, computed once.

    The CPU backend ignores barriers, and repeats the sums of a residual stream in every later
    layer, which doubles the time of a step. It cannot see into a branch, so this makes one.
    """

    def branch(x: Array, *more: Array) -> T:
        def lost(*inputs: Array) -> T:
            return jax.tree.map(lambda y: jnp.full_like(y, jnp.nan), jax.eval_shape(work, *inputs))

        return jax.lax.cond(jnp.isnan(x[(0,) * x.ndim]), lost, work, x, *more)

    return jax.lax.platform_dependent(x, *more, cpu=branch, default=work)


standardised.defvjp(_standardised_forward, _standardised_backward)


def gelu(x: Array) -> Array:
    return 0.5 * x * (1 + jax.lax.erf(x * 0.5**0.5))


def as_bits(x: Array) -> Array:
    """To move part of a bfloat16 array, XLA widens all of it. Integers it leaves alone."""
    return jax.lax.bitcast_convert_type(x, f"uint{8 * x.dtype.itemsize}")


def from_bits(bits: Array) -> Array:
    """The float32 numbers that `as_bits` was given."""
    wide = bits.astype(jnp.uint32) << (32 - 8 * bits.dtype.itemsize)
    return jax.lax.bitcast_convert_type(wide, jnp.float32)


def attend(queries: Array, keys: Array, values: Array, mask_BxQxK: Array) -> Array:
    """Attention over arrays [B, places, heads, size], where the mask is true."""
    logits = jnp.einsum("bqhd,bkhd->bhqk", queries * queries.shape[-1] ** -0.5, keys)
    weights = nn.softmax(jnp.where(mask_BxQxK[:, None], logits, -1e9))
    return jnp.einsum("bhqk,bkhd->bqhd", weights, values)
