"""A GRU that feeds on its own soft choices, so that a gradient passes through what it writes.

At each step the next input is softmax((W h + offsets) / temperature) times the word vectors. With
Gumbel noise among the offsets, that is the roll-out of Shen et al. (2017).
"""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.nn.linear import product, rounded, transposed
from jaxstyle.nn.recurrent import GRU, Gates, gru_gradients, gru_step, gru_step_back
from jaxstyle.text.vocabulary import END


class Weights(NamedTuple):
    """A GRU's weights, and the readout rows and vectors of the C words to choose from."""

    input_kernels: Gates
    biases: Gates
    kernels: Gates
    hidden_bias: Array
    rows_CxH: Array
    vectors_CxE: Array

    @classmethod
    def of(cls, cell: GRU, rows_CxH: Array, vectors_CxE: Array) -> "Weights":
        own = (cell.input_kernels, cell.biases, cell.kernels, cell.hidden_bias)
        return cls(*own, rows_CxH, vectors_CxE)


class Steps(NamedTuple):
    """What each place of the packed rows is given. The scales are dropout's, or ones."""

    starts_TxB: Array
    initial_TxBxH: Array  # Read where a sentence starts.
    offsets_TxBxC: Array
    input_scales_TxBxE: Array
    output_scales_TxBxH: Array


@functools.partial(jax.custom_vjp, nondiff_argnums=(0, 1))
def roll_out(temperature: float, feedback: float, weights: Weights, steps: Steps) -> Array:
    """The state after each step, [T, B, H]. A sentence's first input is END's vector.

    `feedback` scales the gradient that passes through each soft word; 1 gives the true gradient.
    That grows by up to 1 / temperature at every near tie, and so can swamp all other losses.
    """
    return _forward(temperature, feedback, weights, steps)[0]


def _forward(
    temperature: float, feedback: float, weights: Weights, steps: Steps
) -> tuple[Array, Any]:
    input_kernels, kernels = jax.tree.map(rounded, (weights.input_kernels, weights.kernels))
    rows_HxC, vectors_CxE = transposed(weights.rows_CxH), rounded(weights.vectors_CxE)

    def step(carry: tuple[Array, Array], now: Steps) -> tuple[tuple[Array, Array], Any]:
        starts, initial, offsets, input_scales, output_scales = now
        h = jnp.where(starts[:, None], initial, carry[0])
        x = jnp.where(starts[:, None], weights.vectors_CxE[END], carry[1]) * input_scales
        gates = tuple(product(x, w) + b for w, b in zip(input_kernels, weights.biases, strict=True))
        h, kept = gru_step(kernels, weights.hidden_bias, h, gates)
        logits = (product(h * output_scales, rows_HxC) + offsets) / temperature
        # The floor keeps the shares out of the subnormal range, where a CPU crawls.
        shares = jnp.exp(jnp.maximum(logits - logits.max(-1, keepdims=True), -30))
        shares /= shares.sum(-1, keepdims=True)
        return (h, product(shares, vectors_CxE)), (h, x, shares, kept)

    start = (steps.initial_TxBxH[0], steps.input_scales_TxBxE[0])
    _, (states, *kept) = jax.lax.scan(step, start, steps)
    return states, (weights, steps._replace(initial_TxBxH=None, offsets_TxBxC=None), states, *kept)  # type: ignore[arg-type]


def _backward(
    temperature: float, feedback: float, saved: Any, d_states: Array
) -> tuple[Weights, Steps]:
    """Backpropagation through time, with each matrix's gradient as one product after the loop."""
    weights, steps, states, inputs, shares, kept = saved
    input_kernels, kernels = jax.tree.map(transposed, (weights.input_kernels, weights.kernels))
    rows_CxH, vectors_ExC = rounded(weights.rows_CxH), transposed(weights.vectors_CxE)

    def step(carry: tuple[Array, Array], now: Any) -> tuple[tuple[Array, Array], Any]:
        (d_h, d_next), (d_state, shares, kept, (starts, _, _, input_scales, scales)) = carry, now
        d_shares = product(d_next, vectors_ExC) * feedback
        d_logits = shares * (d_shares - (shares * d_shares).sum(-1, keepdims=True)) / temperature
        d_state = d_state + d_h + product(d_logits, rows_CxH) * scales
        d_gates, d_h = gru_step_back(kernels, kept, d_state)
        d_x = sum(map(product, d_gates, input_kernels)) * input_scales
        passed = (jnp.where(starts[:, None], 0.0, d_h), jnp.where(starts[:, None], 0.0, d_x))
        return passed, (d_gates, d_logits, d_next, d_h - passed[0], d_x - passed[1])

    def outer(a: Array, b: Array) -> Array:
        return product(transposed(a.reshape(-1, a.shape[-1])), b.reshape(-1, b.shape[-1]))

    start = (jnp.zeros_like(states[0]), jnp.zeros_like(inputs[0]))
    _, (d_gates, d_logits, d_next, d_initial, d_first) = jax.lax.scan(
        step, start, (d_states, shares, kept, steps), reverse=True
    )
    d_rows_HxC, d_vectors_ExC = jax.lax.optimization_barrier(
        (outer(states * steps.output_scales_TxBxH, d_logits), outer(d_next, shares))
    )
    d_weights = Weights(
        tuple(outer(inputs, d) for d in d_gates),
        tuple(d.sum((0, 1)) for d in d_gates),
        *gru_gradients(kept, d_gates),
        d_rows_HxC.T,
        d_vectors_ExC.T.at[END].add(d_first.sum((0, 1))),
    )
    return d_weights, Steps(None, d_initial, d_logits, None, None)  # type: ignore[arg-type]


roll_out.defvjp(_forward, _backward)
