"""Random numbers for each place of packed rows, from a key for each row."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import Array


def split(keys_B: Array, count: int) -> list[Array]:
    """`count` new keys for each row."""
    return list(jax.vmap(lambda key: jax.random.split(key, count), out_axes=1)(keys_B))


def windows(draw: Callable[..., Array], keys_B: Array, steps: int, width: int) -> Array:
    """[steps, B, width] draws. Random bits are dear on a CPU, so a row's steps share one line.

    Step t reads it from place t: the numbers of a step are independent of each other, and so are
    those that one unit sees over time.
    """
    line_BxL = jax.vmap(lambda key: draw(key, shape=(width + steps,)))(keys_B)
    return jax.lax.map(
        lambda t: jax.lax.dynamic_slice_in_dim(line_BxL, t, width, axis=1), jnp.arange(steps)
    )


def dropout_scales(rate: float, keys_B: Array, steps: int, width: int) -> Array:
    """[steps, B, width] factors with a mean of 1, of which a share `rate` is zero."""
    if not rate:
        return jnp.ones((steps, len(keys_B), width))

    def draw(key: Array, shape: tuple[int]) -> Array:
        return jax.random.bernoulli(key, 1 - rate, shape) / (1 - rate)

    return windows(draw, keys_B, steps, width)
