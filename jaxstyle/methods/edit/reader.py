"""Reading sentences with the infiller, and what its heads make of them."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

import jax
import numpy as np

from jaxstyle.methods.edit import network
from jaxstyle.methods.edit.infiller import Infiller
from jaxstyle.methods.edit.memory import Memory
from jaxstyle.nn.batches import ROW_LENGTH, Encoded, assemble, by_sentence, in_order
from jaxstyle.nn.losses import Params
from jaxstyle.text.vocabulary import END, PAD

T = TypeVar("T")
_UNNOTED = np.int32(-2)  # No label.


class Sizes(NamedTuple):
    """The shapes that are compiled, and how much is searched at once.

    Attributes:
        tokens: Of the sentences whose whole search will usually fit in the memory.
        capacity: The states that the memory holds for each GRU.
        steps: The states computed at once,
        heads: the tokens or gaps that a head takes at once,
        gaps: and the gaps that are filled at once.
    """

    tokens: int
    capacity: int
    steps: int
    heads: int
    gaps: int


FEW, MANY = Sizes(160, 2048, 8, 64, 16), Sizes(5000, 32768, 64, 512, 128)


def parts(lengths_N: np.ndarray, most: int) -> Iterator[slice]:
    """Cuts sentences into like parts of at most `most` tokens."""
    stops_N = lengths_N.cumsum()
    count = -(-stops_N[-1] // (most - ROW_LENGTH))
    bounds = stops_N.searchsorted(np.arange(count + 1) * stops_N[-1] // count, "right")
    return itertools.starmap(slice, itertools.pairwise(bounds.tolist()))


def joined(results: list[T]) -> T:
    return jax.tree.map(lambda *fields: np.concatenate(fields), *results)


def in_blocks(work: Callable[..., T], size: int, *columns: np.ndarray) -> T:
    """`work(*columns)`, for a compiled function that takes `size` rows."""
    count = len(columns[0])
    blocks = np.minimum(np.arange(count + -count % size), count - 1).reshape(-1, size)
    results = joined([work(*(column[rows] for column in columns)) for rows in blocks])
    return jax.tree.map(lambda field: field[:count], results)


class Reader:
    """The infiller on one device, with a memory of what it has read. It serves one thread."""

    def __init__(self, module: Infiller, params: Params, tables: Any, tokens: int):
        self.module, self.params = module, params
        self.sizes = sizes = FEW if tokens <= FEW.tokens - ROW_LENGTH else MANY
        self.memories = [Memory(cell, sizes.capacity, sizes.steps) for cell in tables]

    def forget(self) -> None:
        for memory in self.memories:
            memory.forget()

    def map(self, work: Callable[..., T], data: Encoded, *columns: np.ndarray) -> T:
        """Joins `work(held, *columns)` for parts of the sentences, with their rows of each."""
        return joined(
            [
                work(self._hold(data.part(rows.start, rows.stop)), *(c[rows] for c in columns))
                for rows in parts(data.lengths, self.sizes.capacity)
            ]
        )

    def head(self, function: Callable[..., T]) -> Callable[..., T]:
        """One of `network`'s heads, bound to the weights and to the states."""
        states = [memory.states_CxH for memory in self.memories]
        return functools.partial(function, self.module, self.params, states)

    def _hold(self, data: Encoded) -> "Held":
        tokens_NxT = data.padded(np.arange(len(data)))
        rows, places = np.nonzero(tokens_NxT != PAD)
        mirrored = data.lengths[rows] - 1 - places
        ahead_NxT, behind_NxT = np.full((2, *tokens_NxT.shape), PAD)
        ahead_NxT[rows, places] = np.concatenate([[END], data.ids[:-1]])
        behind_NxT[rows, mirrored] = data.ids
        before_M = self.memories[0].read(ahead_NxT)[rows, places]
        after_M = self.memories[1].read(behind_NxT)[rows, mirrored]
        return Held(self, data, rows, before_M, after_M)


@dataclasses.dataclass(frozen=True)
class Held:
    """N sentences of M tokens in all, whose states a reader holds until it reads again."""

    reader: Reader
    data: Encoded
    owner_M: np.ndarray
    before_M: np.ndarray  # The nodes of each token's `Reading`.
    after_M: np.ndarray

    def classified(self) -> np.ndarray:
        """The log-probability of every style of every attribute, [N, S]."""
        classify, results = self.reader.head(network.classify), []
        numbers = Encoded(np.arange(len(self.owner_M)), self.data.offsets)
        for batch in in_order(self.data, rows=32):
            at = assemble(numbers, batch.index_BxK).tokens_BxT
            results.append((batch, classify(batch.tokens_BxT, self.before_M[at], self.after_M[at])))
        return by_sentence(results, len(self.data))

    def next_chances(self, labels_Nx2xA: np.ndarray) -> np.ndarray:
        """Each token's log-probability given those before it, under each side's labels: [M, 2]."""
        memory, tokens_M = self.reader.memories[0], self.data.ids
        size, labels_Mx2xA = len(memory.states_CxH), labels_Nx2xA[self.owner_M]
        if not memory.notes:
            memory.notes["chances"] = np.zeros((2 * size, 2), np.float32)
            memory.notes["labels"] = np.full((2 * size, *labels_Nx2xA.shape[1:]), _UNNOTED)
        chances, labels = memory.notes["chances"], memory.notes["labels"]
        # A token's note is kept by the node that it leads to. END leads to none.
        notes_M = np.where(tokens_M == END, size + self.before_M, np.roll(self.before_M, -1))
        chances_Mx2 = chances[notes_M]
        if len(new := np.flatnonzero((labels[notes_M] != labels_Mx2xA).any((1, 2)))):
            kind_N = np.unique(labels_Nx2xA, axis=0, return_inverse=True)[1].ravel()
            cases = kind_N[self.owner_M[new]] * len(chances) + notes_M[new]
            _, first, again = np.unique(cases, return_index=True, return_inverse=True)
            columns = (each[new[first]] for each in (self.before_M, tokens_M, labels_Mx2xA))
            chances_Mx2[new] = self._through(network.next_chances, *columns)[again]
            chances[notes_M], labels[notes_M] = chances_Mx2, labels_Mx2xA
        return chances_Mx2

    def gaps(
        self,
        starts_G: np.ndarray,
        stops_G: np.ndarray,
        phrases_G: np.ndarray,
        labels_Nx2xA: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """What `network.gaps` gives for phrases that stand from one token up to another."""
        sides = self.before_M[starts_G], self.after_M[stops_G]
        return self._through(network.gaps, *sides, phrases_G, labels_Nx2xA[self.owner_M[starts_G]])

    def _through(self, head: Callable[..., T], *columns: np.ndarray) -> T:
        return in_blocks(self.reader.head(head), self.reader.sizes.heads, *columns)
