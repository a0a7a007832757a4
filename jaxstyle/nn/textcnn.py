"""The convolutions and max-over-time pooling of Kim (2014), over packed rows."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.nn import packed
from jaxstyle.nn.linear import Dense


class TextCNN(nn.Module):
    """One feature for each filter and sentence. No window reaches into another sentence."""

    widths: tuple[int, ...] = (1, 2, 3, 4, 5)
    filters: int = 100
    slope: float = 0.0  # Of the activation below zero.

    @nn.compact
    def __call__(self, x_TxBxE: Array, starts_TxB: Array, ends_BxK: Array) -> Array:
        """Returns [B, K, widths x filters], given where sentences start and where each ends."""
        earlier = [x_TxBxE]
        for _ in range(max(self.widths) - 1):
            shifted = jnp.roll(earlier[-1], 1, axis=0)
            earlier.append(jnp.where(starts_TxB[..., None], 0.0, shifted))
        responses = [
            Dense(self.filters, name=f"width_{width}")(jnp.concatenate(earlier[:width], axis=-1))
            for width in self.widths
        ]

        def keep_largest(largest: Array, now: tuple[Array, Array]) -> tuple[Array, Array]:
            response, starts = now
            largest = jnp.where(starts[:, None] | (response > largest), response, largest)
            return largest, largest

        responses_TxBxF = jnp.concatenate(responses, axis=-1)
        _, running = jax.lax.scan(keep_largest, responses_TxBxF[0], (responses_TxBxF, starts_TxB))
        return nn.leaky_relu(packed.at(running, ends_BxK), self.slope)
