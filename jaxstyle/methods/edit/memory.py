"""The GRUs' states, kept so that no beginning or ending of a sentence is read twice.

An edit leaves the forward states before it as they were, and the backward states after it.
"""

import functools
import itertools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxstyle.nn.batches import ROW_LENGTH
from jaxstyle.nn.linear import rounded
from jaxstyle.nn.recurrent import Gates, gru_step, look_up
from jaxstyle.text.vocabulary import PAD

_WORD_BITS = 32


class Memory:
    """A trie of the runs of words that one GRU has read, with its state at each node.

    Node 0 is the empty run. When it is full, it forgets all that came before the present call.
    """

    def __init__(self, cell: tuple[Gates, Array, Gates], capacity: int, block: int):
        self._cell, self._capacity, self._block = cell, capacity, block
        self.states_CxH = jnp.zeros((1 + capacity + block, len(cell[1])))
        self.forget()

    def forget(self) -> None:
        self._nodes = {-1: 0}  # By parent and word.
        self.notes: dict[str, np.ndarray] = {}  # For what a user works out from the states.

    def read(self, words_NxT: np.ndarray) -> np.ndarray:
        """The node after each word, [N, T]. There must be no more words than the capacity."""
        nodes_NxT, depths = self._extended(words_NxT)
        if depths[-1] > 1 + self._capacity:
            self.forget()
            nodes_NxT, depths = self._extended(words_NxT)
        if depths[-1] > depths[0]:
            self._compute(depths)
        return nodes_NxT

    def _extended(self, words_NxT: np.ndarray) -> tuple[np.ndarray, list[int]]:
        """The nodes, and the bounds of the new ones, which are numbered a depth at a time."""
        known, nodes_NxT = self._nodes, np.zeros(words_NxT.shape, np.int32)
        rows, depths = np.arange(len(words_NxT)), [len(known)]
        for t, words_N in enumerate(words_NxT.T):
            if not len(rows := rows[words_N[rows] != PAD]):
                break
            parents = nodes_NxT[rows, t - 1].astype(np.int64) if t else 0
            keys = parents << _WORD_BITS | words_N[rows].astype(np.int64)
            nodes_NxT[rows, t] = [known.setdefault(key, len(known)) for key in keys.tolist()]
            depths.append(len(known))
        return nodes_NxT, depths

    def _compute(self, depths: list[int]) -> None:
        keys_C = np.zeros(len(self.states_CxH), np.int64)
        keys_C[depths[0] : depths[-1]] = list(itertools.islice(self._nodes, depths[0], None))
        links_2xC = np.array(np.divmod(keys_C, 1 << _WORD_BITS), np.int32)
        starts = [n for own in itertools.pairwise(depths) for n in range(*own, self._block)]
        starts_S = np.resize(np.array(starts, np.int32), self._capacity // self._block + ROW_LENGTH)
        plan = links_2xC, starts_S, len(starts)
        self.states_CxH = _grown(self._block, self.states_CxH, self._cell, *plan)


@functools.partial(jax.jit, static_argnums=0, donate_argnums=1)
def _grown(
    block: int, states_CxH: Array, cell: Any, links_2xC: Array, starts_S: Array, count: int
) -> Array:
    """Steps from each node's parent. What a block writes past its depth, the next writes over."""
    kernels, bias, table = cell
    kernels = tuple(map(rounded, kernels))

    def step(n: Array, states_CxH: Array) -> Array:
        parents, words = jax.lax.dynamic_slice_in_dim(links_2xC, starts_S[n], block, axis=1)
        (before,) = look_up((states_CxH,), parents)
        new, _ = gru_step(kernels, bias, before, look_up(table, words))
        return jax.lax.dynamic_update_slice_in_dim(states_CxH, new, starts_S[n], axis=0)

    return jax.lax.fori_loop(0, count, step, states_CxH)
