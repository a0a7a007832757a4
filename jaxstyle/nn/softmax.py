"""The output layer, with a full or a sampled softmax."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.nn.linear import product, project, transposed
from jaxstyle.text.batches import Candidates


@jax.custom_vjp
def _sampled_losses(x_SxNxD: Array, rows_SxCxD: Array, bias_SxC: Array, targets: Array) -> Array:
    return _sampled_forward(x_SxNxD, rows_SxCxD, bias_SxC, targets)[0]


def _sampled_forward(
    x: Array, rows: Array, bias: Array, targets: Array
) -> tuple[Array, tuple[Array, ...]]:
    logits = product(x, rows.mT) + bias[:, None]
    total = nn.logsumexp(logits, axis=-1)
    return total - pick(logits, targets), (x, rows, logits, total, targets)


def _sampled_backward(saved: tuple[Array, ...], gradient: Array) -> tuple[Array | None, ...]:
    x, rows, logits, total, targets = saved
    hits = jnp.arange(logits.shape[-1]) == targets[..., None]
    d_logits = (jnp.exp(logits - total[..., None]) - hits) * gradient[..., None]
    d_rows = product(transposed(x), d_logits).mT
    return product(d_logits, rows), d_rows, d_logits.sum(1), None


_sampled_losses.defvjp(_sampled_forward, _sampled_backward)


def pick(values: Array, indices: Array) -> Array:
    """One value from the last axis for each index."""
    return jnp.take_along_axis(values, indices[..., None], axis=-1)[..., 0]


def argmax(x_BxV: Array, block: int = 64) -> Array:
    """`x.argmax(-1)`, by way of block maxima: twenty times as fast on a CPU."""
    padded = jnp.pad(x_BxV, ((0, 0), (0, -x_BxV.shape[1] % block)), constant_values=-jnp.inf)
    blocks = padded.reshape(len(x_BxV), -1, block)
    best = blocks.max(-1).argmax(-1)
    return best * block + blocks[jnp.arange(len(blocks)), best].argmax(-1)


class Readout(nn.Module):
    """softmax(W x + b) over `size` classes."""

    size: int
    inputs: int

    def setup(self) -> None:
        normal = nn.initializers.normal(0.3 * self.inputs**-0.5)
        self.rows = self.param("rows", normal, (self.size, self.inputs))
        self.bias = self.param("bias", nn.initializers.zeros, (self.size,))

    def __call__(self, x: Array) -> Array:
        """The logits of every class."""
        return project(x, self.rows.T) + self.bias

    def losses(self, x_BxTxD: Array, targets_BxT: Array, sample: Candidates | None) -> Array:
        """Cross-entropy at each place: among each shard's candidates, or all classes for None."""
        if sample is None:
            logits = self(x_BxTxD)
            return nn.logsumexp(logits, axis=-1) - pick(logits, targets_BxT)
        shards = len(sample.ids_SxC)
        return _sampled_losses(
            x_BxTxD.reshape(shards, -1, self.inputs),
            self.rows[sample.ids_SxC],
            self.bias[sample.ids_SxC] - sample.log_chance_SxC,
            sample.targets_BxT.reshape(shards, -1),
        ).reshape(targets_BxT.shape)
