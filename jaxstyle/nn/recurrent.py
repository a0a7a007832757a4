"""GRU and LSTM layers over rows that each hold several sentences.

Sequences are time-major. Where `resets_TxB` is true, the state is replaced before the step, so the
sentences of a row do not see each other. Each gate has its own array: slicing one wide array
inside the loop takes twice as long on a CPU.
"""

import functools
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.nn.linear import matmul, product, project, rounded, transposed

Gates = tuple[Array, ...]


class Recurrent(nn.Module):
    """What the cells share. `features` is the size of the output, `inputs` that of the input."""

    features: int
    inputs: int

    def setup(self) -> None:
        biases = self.initial_biases()
        normal = nn.initializers.lecun_normal()
        self.input_kernels = tuple(
            self.param(f"input_{gate}", normal, (self.inputs, self.features)) for gate in biases
        )
        self.kernels = tuple(
            self.param(f"hidden_{gate}", normal, (self.features, self.features)) for gate in biases
        )
        self.biases = tuple(
            self.param(f"bias_{gate}", nn.initializers.constant(bias), (self.features,))
            for gate, bias in biases.items()
        )

    def initial_biases(self) -> dict[str, Any]:
        raise NotImplementedError

    def gates(self, x: Array) -> Gates:
        """The input's share of each gate. For a whole vocabulary, it is a table to look up."""
        return tuple(
            project(x, w) + b for w, b in zip(self.input_kernels, self.biases, strict=True)
        )

    def step(self, state_BxS: Array, gates: Gates) -> Array:
        """The next state."""
        raise NotImplementedError

    def output(self, state: Array) -> Array:
        return state[..., : self.features]

    def __call__(
        self, gates: Gates, resets_TxB: Array, initial: Array | None = None, reverse: bool = False
    ) -> Array:
        """The state after each step, [T, B, S]. A reset takes `initial[t]`, or zeros."""
        raise NotImplementedError


def _spread(features: int) -> Array:
    """Biases that give the units short to long memories from the first step."""
    return jnp.linspace(-1.0, 2.5, features)


def _reset(state_BxS: Array, resets_B: Array, initial_BxS: Array | None) -> Array:
    return jnp.where(resets_B[:, None], 0.0 if initial_BxS is None else initial_BxS, state_BxS)


def _gru_step(kernels: Gates, bias: Array, h: Array, gates: Gates) -> tuple[Array, Gates]:
    r = nn.sigmoid(gates[0] + product(h, kernels[0]))
    z = nn.sigmoid(gates[1] + product(h, kernels[1]))
    recalled = product(h, kernels[2]) + bias
    n = jnp.tanh(gates[2] + r * recalled)
    return n + z * (h - n), (h, r, z, n, recalled)


def _gru_forward(
    reverse: bool, kernels: Gates, bias: Array, gates: Gates, resets: Array, initial: Array | None
) -> tuple[Array, Any]:
    kernels = tuple(map(rounded, kernels))

    def step(h: Array, inputs: Any) -> tuple[Array, Any]:
        h, kept = _gru_step(kernels, bias, _reset(h, *inputs[1:]), inputs[0])
        return h, (h, kept)

    start = jnp.zeros_like(gates[0][0])
    _, (states, kept) = jax.lax.scan(step, start, (gates, resets, initial), reverse=reverse)
    return states, (kernels, kept, resets, initial)


def _gru_backward(reverse: bool, saved: Any, d_states: Array) -> tuple[Any, ...]:
    """Backpropagation through time, with each kernel's gradient as one product after the loop."""
    kernels, kept, resets, initial = saved
    backwards = tuple(map(transposed, kernels))

    def step(d_next: Array, inputs: Any) -> tuple[Array, Any]:
        d_state, (h, r, z, n, recalled), reset = inputs
        d_state = d_state + d_next
        d_n = d_state * (1 - z) * (1 - n * n)
        d_r = d_n * recalled * r * (1 - r)
        d_z = d_state * (h - n) * z * (1 - z)
        d_h = d_state * z + sum(map(product, (d_r, d_z, d_n * r), backwards))
        return _reset(d_h, reset, None), (d_r, d_z, d_n, d_h)

    _, (d_r, d_z, d_n, d_h) = jax.lax.scan(
        step, jnp.zeros_like(d_states[0]), (d_states, kept, resets), reverse=not reverse
    )
    size = d_states.shape[-1]
    h_HxN, d_recalled = transposed(kept[0].reshape(-1, size)), d_n * kept[1]
    d_kernels = tuple(product(h_HxN, d.reshape(-1, size)) for d in (d_r, d_z, d_recalled))
    d_initial = None if initial is None else jnp.where(resets[..., None], d_h, 0.0)
    return d_kernels, d_recalled.sum((0, 1)), (d_r, d_z, d_n), None, d_initial


@functools.partial(jax.custom_vjp, nondiff_argnums=(0,))
def _gru(reverse: bool, *arguments: Any) -> Array:
    return _gru_forward(reverse, *arguments)[0]


_gru.defvjp(_gru_forward, _gru_backward)


class GRU(Recurrent):
    """The equations of `flax.linen.GRUCell`."""

    def setup(self) -> None:
        super().setup()
        self.hidden_bias = self.param("hidden_bias", nn.initializers.zeros, (self.features,))

    def initial_biases(self) -> dict[str, Any]:
        return {"r": 0.0, "z": _spread(self.features), "n": 0.0}

    def step(self, state_BxS: Array, gates: Gates) -> Array:
        return _gru_step(self.kernels, self.hidden_bias, state_BxS, gates)[0]

    def __call__(
        self, gates: Gates, resets_TxB: Array, initial: Array | None = None, reverse: bool = False
    ) -> Array:
        return _gru(reverse, self.kernels, self.hidden_bias, gates, resets_TxB, initial)


class LSTM(Recurrent):
    """The equations of `flax.linen.LSTMCell`. The state is h and c joined."""

    def initial_biases(self) -> dict[str, Any]:
        return {"i": -_spread(self.features), "f": _spread(self.features), "g": 0.0, "o": 0.0}

    def step(self, state_BxS: Array, gates: Gates) -> Array:
        h, c = jnp.split(state_BxS, 2, axis=-1)
        i, f, g, o = (x + matmul(h, w) for x, w in zip(gates, self.kernels, strict=True))
        c = nn.sigmoid(f) * c + nn.sigmoid(i) * jnp.tanh(g)
        return jnp.concatenate([nn.sigmoid(o) * jnp.tanh(c), c], axis=-1)

    def __call__(
        self, gates: Gates, resets_TxB: Array, initial: Array | None = None, reverse: bool = False
    ) -> Array:
        def step(state: Array, inputs: Any) -> tuple[Array, Array]:
            state = self.step(_reset(state, *inputs[1:]), inputs[0])
            return state, state

        start = jnp.zeros((resets_TxB.shape[1], 2 * self.features))
        return jax.lax.scan(step, start, (gates, resets_TxB, initial), reverse=reverse)[1]
