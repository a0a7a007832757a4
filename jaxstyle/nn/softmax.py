"""The output layer, with a full or a sampled softmax."""

import functools

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.nn.batches import Candidates
from jaxstyle.nn.linear import product, rounded, transposed

_BLOCK = 512


@functools.partial(jax.custom_vjp, nondiff_argnums=(0,))
def _cross_entropy(
    z_weight: float, x_NxD: Array, rows_CxD: Array, bias_C: Array, targets_N: Array
) -> Array:
    """With no gradient to keep logits for, a block of classes at a time stays in the cache."""
    block = min(_BLOCK, len(bias_C))
    extra, x_NxD, rows_CxD = -len(bias_C) % block, rounded(x_NxD), rounded(rows_CxD)
    blocks = (
        jnp.pad(rows_CxD, ((0, extra), (0, 0))).reshape(-1, block, x_NxD.shape[1]),
        jnp.pad(bias_C, (0, extra), constant_values=-jnp.inf).reshape(-1, block),
    )
    parts = jax.lax.map(lambda b: nn.logsumexp(product(x_NxD, transposed(b[0])) + b[1], 1), blocks)
    log_z = nn.logsumexp(parts, axis=0)
    own = (x_NxD.astype(jnp.float32) * rows_CxD[targets_N]).sum(-1) + bias_C[targets_N]
    return log_z - own + z_weight * log_z**2


def _forward(
    z_weight: float, x_NxD: Array, rows_CxD: Array, bias_C: Array, targets_N: Array
) -> tuple[Array, tuple[Array, ...]]:
    logits = product(x_NxD, transposed(rows_CxD)) + bias_C
    log_z = nn.logsumexp(logits, axis=-1)
    losses = log_z - pick(logits, targets_N) + z_weight * log_z**2
    return losses, (x_NxD, rows_CxD, logits, log_z, targets_N)


def _backward(
    z_weight: float, saved: tuple[Array, ...], gradient: Array
) -> tuple[Array | None, ...]:
    x, rows, logits, log_z, targets = saved
    hits = jnp.arange(len(rows)) == targets[:, None]
    shares = jnp.exp(logits - log_z[:, None]) * (1 + 2 * z_weight * log_z[:, None])
    d_logits = (shares - hits) * gradient[:, None]
    d_rows = jax.lax.optimization_barrier(product(transposed(x), d_logits)).T
    return product(d_logits, rows), d_rows, d_logits.sum(0), None


_cross_entropy.defvjp(_forward, _backward)


def pick(values: Array, indices: Array) -> Array:
    """One value from the last axis for each index."""
    return jnp.take_along_axis(values, indices[..., None], axis=-1)[..., 0]


def top_k(x_BxV: Array, k: int, block: int = 64) -> tuple[Array, Array]:
    """`jax.lax.top_k`, searching only the blocks with the best maxima: far faster on a CPU."""
    rows, size = x_BxV.shape
    if size <= k * block:
        return jax.lax.top_k(x_BxV, k)
    padded = jnp.pad(x_BxV, ((0, 0), (0, -size % block)), constant_values=-jnp.inf)
    blocks = padded.reshape(rows, -1, block)
    best = jax.lax.top_k(blocks.max(-1), k)[1]
    values, places = jax.lax.top_k(blocks[jnp.arange(rows)[:, None], best].reshape(rows, -1), k)
    indices = jnp.take_along_axis(best, places // block, axis=1) * block + places % block
    return values, jnp.minimum(indices, size - 1)


def argmax(x_BxV: Array) -> Array:
    return top_k(x_BxV, 1)[1][:, 0]


class Readout(nn.Module):
    """softmax(W x + b) over `size` classes.

    With a `z_weight`, the loss also holds the normaliser Z near 1 (Devlin et al., 2014), so that
    one class's logit can stand for its log-probability.
    """

    size: int
    inputs: int
    z_weight: float = 0.0

    def setup(self) -> None:
        normal = nn.initializers.normal(0.3 * self.inputs**-0.5)
        self.rows = self.param("rows", normal, (self.size, self.inputs))
        self.bias = self.param("bias", nn.initializers.zeros, (self.size,))

    def __call__(self, x_NxD: Array) -> Array:
        """The logits of every class, for inference."""
        return product(x_NxD, transposed(self.rows)) + self.bias

    def losses(
        self,
        x_BxTxD: Array,
        targets_BxT: Array,
        sample: Candidates | None,
        classes: int | None = None,
    ) -> Array:
        """Cross-entropy at each place, among its shard's candidates or the first `classes`."""
        x_NxD = x_BxTxD.reshape(-1, self.inputs)
        loss = functools.partial(_cross_entropy, self.z_weight)
        if sample is None:
            losses = loss(x_NxD, self.rows[:classes], self.bias[:classes], targets_BxT.ravel())
            return losses.reshape(targets_BxT.shape)
        shards = len(sample.ids_SxC)
        parts = map(
            loss,
            jnp.split(x_NxD, shards),
            self.rows[sample.ids_SxC],
            self.bias[sample.ids_SxC] - sample.log_chance_SxC,
            sample.targets_BxT.reshape(shards, -1),
        )
        return jnp.concatenate(list(parts)).reshape(targets_BxT.shape)
