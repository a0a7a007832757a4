"""The convolutions and max-over-time pooling of Kim (2014), over packed rows."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.nn import packed
from jaxstyle.nn.linear import project
from jaxstyle.nn.recurrent import Initial


class _Filters(nn.Module):
    """The filters of one width: a kernel for each place of the window, latest first, and a bias."""

    width: int
    count: int

    @nn.compact
    def __call__(self, inputs: int) -> tuple[list[Array], Array]:
        normal, shape = nn.initializers.lecun_normal(), (self.width * inputs, self.count)
        kernels = jnp.split(self.param("kernel", normal, shape), self.width)
        return kernels, self.param("bias", nn.initializers.zeros, (self.count,))


class TextCNN(nn.Module):
    """One feature for each filter and sentence. No window reaches into another sentence."""

    max_width: int = 5  # Every width from 1 to this has its filters.
    filters: int = 100
    slope: float = 0.0  # Of the activation below zero.

    @nn.compact
    def __call__(
        self, x_TxBxE: Array, starts_TxB: Array, ends_BxK: Array, before: Initial | None = None
    ) -> Array:
        """Returns [B, K, widths x filters], given where sentences start and where each ends.

        A window sees zeros ahead of a sentence, but for one vector from `before`.
        """
        pooled = []
        for width in range(1, self.max_width + 1):
            kernels, bias = _Filters(width, self.filters, name=f"width_{width}")(x_TxBxE.shape[-1])
            # Shifting the responses moves far less memory than joining shifted inputs would.
            kernel = jnp.concatenate(kernels, axis=1)
            parts = jnp.split(project(x_TxBxE, kernel), width, axis=-1)
            firsts: list[Array | float] = [0.0] * width
            if before is not None:
                each = jnp.split(project(before.states_NxS, kernel), width, axis=-1)
                firsts = [part[before.index_TxB] for part in each]
            response = parts[-1]
            for back in range(width - 1, 0, -1):
                earlier = jnp.where(starts_TxB[..., None], firsts[back], jnp.roll(response, 1, 0))
                response = parts[back - 1] + earlier
            pooled.append(response + bias)

        def keep_largest(largest: Array, now: tuple[Array, Array]) -> tuple[Array, Array]:
            response, starts = now
            largest = jnp.where(starts[:, None] | (response > largest), response, largest)
            return largest, largest

        responses_TxBxF = jnp.concatenate(pooled, axis=-1)
        _, running = jax.lax.scan(keep_largest, responses_TxBxF[0], (responses_TxBxF, starts_TxB))
        return nn.leaky_relu(packed.at(running, ends_BxK), self.slope)
