"""GRU and LSTM layers over rows that each hold several sentences.

Sequences are time-major. Where `resets_TxB` is true, the state is replaced before the step, so the
sentences of a row do not see each other. Each gate has its own array: slicing one wide array
inside the loop takes twice as long on a CPU. Inputs are looked up in a table inside the loop, so
each distinct word is projected once and the working set stays in the cache.
"""

import functools
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.nn.linear import matmul, product, project, rounded, transposed

Gates = tuple[Array, ...]


class Initial(NamedTuple):
    """The states that sentences start from, if not zeros, and which of them each place takes."""

    states_NxS: Array
    index_TxB: Array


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
        """The input's share of each gate."""
        return tuple(
            project(x, w) + b for w, b in zip(self.input_kernels, self.biases, strict=True)
        )

    def step(self, state_BxS: Array, gates: Gates) -> Array:
        """The next state."""
        raise NotImplementedError

    def output(self, state: Array) -> Array:
        return state[..., : self.features]

    def __call__(
        self,
        table: Gates,
        words_TxB: Array,
        resets_TxB: Array,
        initial: Initial | None = None,
        reverse: bool = False,
    ) -> Array:
        """The state after each step, [T, B, S], given the `gates` of each distinct word."""
        raise NotImplementedError


def _spread(features: int) -> Array:
    """Biases that give the units short to long memories from the first step."""
    return jnp.linspace(-1.0, 2.5, features)


def _begin(
    state_BxS: Array, t: Array, table: Gates, words: Array, resets: Array, initial: Initial | None
) -> tuple[Array, Gates]:
    """The state and the gates that go into step t."""
    fresh = 0.0 if initial is None else _rows(initial.states_NxS, initial.index_TxB[t])
    state_BxS = jnp.where(resets[t][:, None], fresh, state_BxS)
    return state_BxS, look_up(table, words[t])


def _rows(table_NxH: Array, index: Array) -> Array:
    return table_NxH.at[index].get(mode="promise_in_bounds")


def look_up(table: Gates, words: Array) -> Gates:
    return tuple(_rows(gate, words) for gate in table)


def gru_step(kernels: Gates, bias: Array, h: Array, gates: Gates) -> tuple[Array, Gates]:
    """The next state, and what `gru_step_back` needs."""
    r = nn.sigmoid(gates[0] + product(h, kernels[0]))
    z = nn.sigmoid(gates[1] + product(h, kernels[1]))
    recalled = product(h, kernels[2]) + bias
    n = jnp.tanh(gates[2] + r * recalled)
    return n + z * (h - n), (h, r, z, n, recalled)


def gru_step_back(backwards: Gates, kept: Gates, d_state: Array) -> tuple[Gates, Array]:
    """The gradients of a step's gates and of the state before it, given transposed kernels."""
    h, r, z, n, recalled = kept
    d_n = d_state * (1 - z) * (1 - n * n)
    d_r = d_n * recalled * r * (1 - r)
    d_z = d_state * (h - n) * z * (1 - z)
    return (d_r, d_z, d_n), d_state * z + sum(map(product, (d_r, d_z, d_n * r), backwards))


def gru_gradients(kept: Gates, d_gates: Gates) -> tuple[Gates, Array]:
    """The gradients of the kernels and the hidden bias from all steps, each as one product."""
    d_r, d_z, d_n = d_gates
    size, d_recalled = d_n.shape[-1], d_n * kept[1]
    h_HxN = transposed(kept[0].reshape(-1, size))
    d_kernels = tuple(product(h_HxN, d.reshape(-1, size)) for d in (d_r, d_z, d_recalled))
    return d_kernels, d_recalled.sum((0, 1))


def _gru_forward(reverse: bool, kernels: Gates, bias: Array, *inputs: Any) -> tuple[Array, Any]:
    steps, rows = inputs[1].shape
    forwards = tuple(map(rounded, kernels))

    def step(h: Array, t: Array) -> tuple[Array, Any]:
        h, kept = gru_step(forwards, bias, *_begin(h, t, *inputs))
        return h, (h, kept)

    start = jnp.zeros((rows, len(bias)))
    _, (states, kept) = jax.lax.scan(step, start, jnp.arange(steps), reverse=reverse)
    return states, (kernels, kept, inputs)


def _gru_backward(reverse: bool, saved: Any, d_states: Array) -> tuple[Any, ...]:
    """Backpropagation through time, with each kernel's gradient as one product after the loop."""
    kernels, kept, (table, words, resets, initial) = saved
    backwards, size = tuple(map(transposed, kernels)), d_states.shape[-1]

    def step(d_next: Array, inputs: Any) -> tuple[Array, Any]:
        d_state, kept, reset = inputs
        d_gates, d_h = gru_step_back(backwards, kept, d_state + d_next)
        return jnp.where(reset[:, None], 0.0, d_h), (d_gates, d_h)

    def summed(like_NxH: Array, index_TxB: Array, d: Array) -> Array:
        return jnp.zeros_like(like_NxH).at[index_TxB.ravel()].add(d.reshape(-1, size))

    _, (d_gates, d_h) = jax.lax.scan(
        step, jnp.zeros_like(d_states[0]), (d_states, kept, resets), reverse=not reverse
    )
    d_table = tuple(summed(table[0], words, d) for d in d_gates)
    d_initial = None
    if initial is not None:
        index = jnp.where(resets, initial.index_TxB, len(initial.states_NxS))  # Past the end drops.
        d_initial = Initial(summed(initial.states_NxS, index, d_h), None)  # type: ignore[arg-type]
    return *gru_gradients(kept, d_gates), d_table, None, None, d_initial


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
        return gru_step(self.kernels, self.hidden_bias, state_BxS, gates)[0]

    def __call__(
        self,
        table: Gates,
        words_TxB: Array,
        resets_TxB: Array,
        initial: Initial | None = None,
        reverse: bool = False,
    ) -> Array:
        return _gru(reverse, self.kernels, self.hidden_bias, table, words_TxB, resets_TxB, initial)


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
        self,
        table: Gates,
        words_TxB: Array,
        resets_TxB: Array,
        initial: Initial | None = None,
        reverse: bool = False,
    ) -> Array:
        def step(state: Array, t: Array) -> tuple[Array, Array]:
            state = self.step(*_begin(state, t, table, words_TxB, resets_TxB, initial))
            return state, state

        start = jnp.zeros((resets_TxB.shape[1], 2 * self.features))
        return jax.lax.scan(step, start, jnp.arange(len(words_TxB)), reverse=reverse)[1]
