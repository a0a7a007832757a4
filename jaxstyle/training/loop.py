"""The loop that trains every model."""

import collections
import contextlib
import dataclasses
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import jax
import numpy as np

from jaxstyle.nn.losses import Params
from jaxstyle.runtime.errors import UserError
from jaxstyle.training import checkpoints, clock, shards
from jaxstyle.training.step import (
    AXIS,
    Metrics,
    Objective,
    State,
    initial_state,
    make_mesh,
    make_steps,
    replicated,
)

Advance = Callable[[State, int, int, int], tuple[State, Metrics]]
_TIMING_SECONDS = 2.0
_PLANNED = 0.93  # Of the time to a deadline, so that a steady machine keeps to the first plan.
_GAIN = 1.25  # A plan grows when this many times its steps would fit: the machine was busy then.


@dataclasses.dataclass(frozen=True)
class Run:
    """How long a run is, and where it is kept.

    Attributes:
        steps: The number of updates.
        minutes: If given, lowers `steps` to what fits. The count is measured once and stored in
            the folder, so that a resumed run follows the same schedule.
        folder: For checkpoints; None keeps none.
        settings: Whatever else decides the result. A folder made with others is refused.
        evaluations: How many times dev metrics are shown.
        save_seconds: The time between checkpoints.
        block: How many entries of a batch belong together; see `make_mesh`.
        unit: How many of them no two devices may share.
        stride: Updates in one compiled call. Clocks and signals are heeded between calls, so one
            should take about a second. It does not change the result.
        deadline: Lowers `steps` as `minutes` does, and again whenever the run falls behind, so
            that the schedule still runs to its end. A checkpoint keeps the count that then stood.
            Two strides are made whatever the time.
        spare_steps: The time of this many updates is left free before the deadline.
    """

    steps: int
    minutes: float | None = None
    folder: os.PathLike[str] | str | None = None
    settings: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    seed: int = 0
    name: str = "training"
    evaluations: int = 5
    save_seconds: float = 40.0
    block: int = 1
    stride: int = 25
    deadline: clock.Deadline | None = None
    spare_steps: float = 0.0
    unit: int = 1

    def fitting(self, seconds: float, pace: float, done: int, most: int) -> int:
        """The step that it can reach in `seconds`, at `pace` seconds a step."""
        reached = done + int(seconds / max(pace, 1e-9) - self.spare_steps)
        return min(most, max(reached, done, 2 * self.stride))


@checkpoints.root_logger_kept()
def train(
    params: Params,
    objectives: Sequence[Objective],
    batches: Callable[[int], Any],
    run: Run,
    evaluate: Callable[[Params], Mapping[str, float | str]] | None = None,
    devices: Sequence[jax.Device] | None = None,
    frozen: Any = None,
) -> Params:
    """Trains, or resumes, and returns the parameters as NumPy arrays.

    `batches(step)` gives a pytree whose arrays are split over the devices by their first axis.
    If `batches` is also `shards.Divisible`, each of several hosts draws only its own rows.
    `evaluate(params)` gives dev figures and sample texts to show. Every host calls both.
    `frozen` is a pytree of arrays, put on the devices once, that losses find in their `Context`.
    Ctrl-C and SIGTERM save a checkpoint before they take effect.
    """
    mesh = make_mesh(batches(0), devices, run.block, run.unit)
    compiled, frozen = make_steps(objectives, mesh), replicated(frozen, mesh)
    if mesh.size > (ways := mesh.shape[AXIS]):
        clock.say(f"{run.name}: only {ways} of {mesh.size} devices can share these batches.")

    def advance(state: State, start: int, stop: int, steps: int) -> tuple[State, Metrics]:
        stack = shards.drawn(batches, range(start, stop), run.stride, mesh)
        return compiled(state, stack, stop - start, steps, frozen)

    def fresh() -> State:
        return initial_state(params, objectives, run.seed, mesh)

    identity = {"steps": run.steps, "minutes": run.minutes, "seed": run.seed}
    store = checkpoints.Checkpoints(run.folder, {**run.settings, **identity})
    if store.steps is None:
        store.plan(_planned(run, advance, fresh))
    return _proceed(store.restore(fresh()), advance, run, store, evaluate)


def _planned(run: Run, advance: Advance, fresh: Callable[[], State]) -> int:
    """The number of steps that fit, from the time of a few that are thrown away."""
    if run.minutes is None and run.deadline is None:
        return run.steps
    state, _ = jax.block_until_ready(advance(fresh(), 0, 1, run.steps))
    seconds = min(_TIMING_SECONDS, run.deadline.left() / 50) if run.deadline else _TIMING_SECONDS
    start, count = clock.now(), 0
    while not count or (clock.now() - start < seconds and count < run.steps):
        stop = count + (run.stride if count else -(-run.stride // 4))
        state, _ = jax.block_until_ready(advance(state, count, stop, run.steps))
        count = stop
    steps, pace = run.steps, (clock.now() - start) / count
    if run.minutes is not None:
        steps = max(1, min(steps, int(60 * run.minutes / pace)))
    if run.deadline is not None:
        left = run.deadline.left()
        steps = run.fitting(_PLANNED * left, pace, 0, steps)
        if steps <= 2 * run.stride and steps < run.steps:
            over = round(steps * pace - left)
            clock.say(
                f"{run.name}: there is too little time for this data on this machine. It makes "
                f"{steps} steps, too few to learn much{f', and runs {over} s over' * (over > 0)}. "
                "Allow more minutes."
            )
    return steps


def _proceed(
    state: State,
    advance: Advance,
    run: Run,
    store: checkpoints.Checkpoints,
    evaluate: Callable[[Params], Mapping[str, float | str]] | None,
) -> Params:
    done, most = int(state.step), store.steps or run.steps
    steps, pace = most, _Pace()
    limit = most if done else run.steps  # A resumed run has its time anew, and keeps its plan.

    def save() -> None:
        _require_finite(state.params, run, done)
        store.save(state, steps)

    with clock.progress(run.name, done, steps) as bar, clock.signals_held() as stop_here:
        while done < steps:
            marks = [steps * (n + 1) // run.evaluations for n in range(run.evaluations)]
            stop = min(
                n for n in (*marks, steps, (done // run.stride + 1) * run.stride) if n > done
            )
            state, metrics = advance(state, done, stop, steps)
            _require_finite(metrics, run, stop)
            bar.set_postfix_str(_format(jax.tree.map(float, metrics)), refresh=False)
            bar.update(stop - done)
            done = stop
            stop_here(save)
            if run.deadline and done < steps and (seconds := pace.at(done)):
                left = run.deadline.left() - sum(pace.pauses.values())
                if (more := run.fitting(_PLANNED * left, seconds, done, limit)) > _GAIN * most:
                    most = more
                bar.total = steps = run.fitting(left, seconds, done, most)
            if done == steps or store.unsaved_seconds() >= run.save_seconds:
                with pace.paused("save"):
                    save()
            if evaluate and done in marks:
                with pace.paused("evaluate"):
                    figures = evaluate(jax.device_get(state.params))
                clock.say(f"{run.name}, step {done}: {_format(figures)}")
    return jax.device_get(state.params)


class _Pace:
    """The seconds that a step has lately taken, and that each kind of pause last took."""

    def __init__(self) -> None:
        self.pauses: dict[str, float] = {}
        self._paused = 0.0
        self._readings: collections.deque[tuple[int, float]] = collections.deque(maxlen=10)

    def at(self, step: int) -> float | None:
        """None at first, as the first call may have compiled."""
        self._readings.append((step, clock.now() - self._paused))
        (first, start), (_, end) = self._readings[0], self._readings[-1]
        return (end - start) / (step - first) if step > first else None

    @contextlib.contextmanager
    def paused(self, kind: str) -> Iterator[None]:
        start = clock.now()
        yield
        self.pauses[kind] = clock.now() - start
        self._paused += self.pauses[kind]


def _require_finite(tree: Any, run: Run, step: int) -> None:
    if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(jax.device_get(tree))):
        kept = f" The last good checkpoint, if any, is kept in {run.folder}." if run.folder else ""
        raise UserError(
            f"The {run.name} loss stopped being finite by step {step}. "
            f"Try a lower learning rate.{kept}"
        )


def _format(figures: Mapping[str, float | str]) -> str:
    numbers = [
        f"{name} {value:.3f}" for name, value in figures.items() if not isinstance(value, str)
    ]
    texts = [f"\n  {name}: {value}" for name, value in figures.items() if isinstance(value, str)]
    return ", ".join(numbers) + "".join(texts)
