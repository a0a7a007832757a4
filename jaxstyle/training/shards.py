"""What one host draws of a batch, and what it holds of a large table."""

from collections.abc import Callable
from typing import Any, Protocol, runtime_checkable

import numpy as np
from jax.sharding import Mesh

from jaxstyle.runtime import hosts
from jaxstyle.training.step import AXIS, stacked

_BUILT_AT_ONCE = 20_000


@runtime_checkable
class Divisible(Protocol):
    """Batches of `rows` rows, of which a host can draw some without the rest."""

    rows: int

    def part(self, step: int, rows: range, /) -> Any:
        """What the step's whole batch holds in these rows."""


def places(mesh: Mesh, host: int) -> range:
    """Which of a batch's even parts a host's devices take, from their first to their last."""
    _, own = np.nonzero([[device.process_index == host for device in row] for row in mesh.devices])
    return range(own.min(), own.max() + 1)


def drawn(batches: Callable[[int], Any], steps: range, stride: int, mesh: Mesh) -> Any:
    """The batches of some steps on the devices, with the last repeated up to `stride`."""
    held: range | None = None
    if isinstance(batches, Divisible) and mesh.is_multi_process:
        held, each = places(mesh, hosts.index()), batches.rows // mesh.shape[AXIS]
        stack = [batches.part(step, range(held.start * each, held.stop * each)) for step in steps]
    else:
        stack = [batches(step) for step in steps]
    return stacked(stack + stack[-1:] * (stride - len(stack)), mesh, held)


class Table:
    """A vector for each of `count` items, in float16. Each host builds and holds only its share.

    `build(start, stop)` makes the vectors of those items.
    """

    def __init__(self, count: int, size: int, build: Callable[[int, int], np.ndarray]):
        self._own = own = hosts.share(range(count))
        self.held_NxD = np.empty((len(own), size), np.float16)
        for start in range(0, len(own), _BUILT_AT_ONCE):
            some = own[start : start + _BUILT_AT_ONCE]
            self.held_NxD[start : start + len(some)] = build(some.start, some.stop)

    def take(self, index: np.ndarray, rows: range) -> np.ndarray:
        """The vectors of some rows of an index, and zeros for -1. All hosts give the same index."""
        wanted = np.unique(index[index >= 0])
        own = wanted[(wanted >= self._own.start) & (wanted < self._own.stop)] - self._own.start
        zeros = np.zeros((1, self.held_NxD.shape[1]), np.float16)
        found = np.concatenate([zeros, *hosts.gather(lambda: self.held_NxD[own])])
        return found[wanted.searchsorted(index[rows], "right")]
