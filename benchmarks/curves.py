"""Dev cross-entropy against training time."""

import contextlib
import dataclasses
import itertools
import sys
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import jax


class Point(NamedTuple):
    seconds: float
    cross_entropy: float


@dataclasses.dataclass
class Curve:
    """A stopwatch that starts when it is made, and stands still while dev is evaluated."""

    name: str
    points: list[Point] = dataclasses.field(default_factory=list)
    clock: Callable[[], float] = time.perf_counter

    def __post_init__(self) -> None:
        self._start = self.clock()

    def record(self, evaluate: Callable[[], float]) -> float:
        seconds = self.clock() - self._start
        loss = evaluate()
        self.points.append(Point(seconds, loss))
        print(f"{self.name}: {loss:.3f} nats after {seconds:.1f} s", file=sys.stderr)
        self._start = self.clock() - seconds
        return loss

    @property
    def best(self) -> float:
        return min(point.cross_entropy for point in self.points)

    def seconds_to(self, target: float) -> float:
        """When the curve first fell to `target`, interpolated between evaluations."""
        if self.points[0].cross_entropy <= target:
            return self.points[0].seconds
        for (before, high), (after, low) in itertools.pairwise(self.points):
            if low <= target:
                return before + (after - before) * (high - target) / (high - low)
        raise ValueError(f"{self.name} never reached {target}.")


@contextlib.contextmanager
def compilation_seconds() -> Iterator[Callable[[], float]]:
    """Gives a function for the time that JAX spent tracing and compiling within the block."""
    spans: list[tuple[float, float]] = []

    def listen(event: str, start_time: float, end_time: float, **_: str | int) -> None:
        if event.startswith("/jax/core/compile/"):
            spans.append((start_time, end_time))

    def total() -> float:
        seconds = reached = 0.0
        for start, end in sorted(spans):  # Traces nest, so spans overlap.
            seconds += max(end - max(start, reached), 0.0)
            reached = max(reached, end)
        return seconds

    jax.monitoring.register_event_time_span_listener(listen)
    try:
        yield total
    finally:
        jax.monitoring.unregister_event_time_span_listener(listen)
