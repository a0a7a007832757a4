"""The loop that trains every model."""

import dataclasses
import os
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import numpy as np
import tqdm

from jaxstyle.nn.losses import Params
from jaxstyle.runtime import hosts
from jaxstyle.runtime.errors import UserError
from jaxstyle.training import checkpoints
from jaxstyle.training.step import (
    AXIS,
    Metrics,
    Objective,
    State,
    initial_state,
    make_mesh,
    make_steps,
    stacked,
)

_STRIDE = 25  # Updates in one compiled call.
_TIMING_SECONDS = 2.0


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


def train(
    params: Params,
    objectives: Sequence[Objective],
    batches: Callable[[int], Any],
    run: Run,
    evaluate: Callable[[Params], Mapping[str, float | str]] | None = None,
    devices: Sequence[jax.Device] | None = None,
) -> Params:
    """Trains, or resumes, and returns the parameters as NumPy arrays.

    `batches(step)` gives a pytree whose arrays are split over the devices by their first axis.
    `evaluate(params)` gives dev figures and sample texts to show. Every host calls both.
    """
    mesh = make_mesh(batches(0), devices, run.block)
    compiled = make_steps(objectives, mesh)

    def say(message: str) -> None:
        if hosts.index() == 0:
            tqdm.tqdm.write(message, file=sys.stderr)

    if mesh.size > mesh.shape[AXIS]:
        say(f"{run.name}: only {mesh.shape[AXIS]} of {mesh.size} devices can share these batches.")

    def advance(state: State, start: int, stop: int, steps: int) -> tuple[State, Metrics]:
        stack = [batches(step) for step in range(start, stop)]
        stack += stack[-1:] * (_STRIDE - len(stack))
        return compiled(state, stacked(stack, mesh), stop - start, steps)

    def fresh() -> State:
        return initial_state(params, objectives, run.seed, mesh)

    record: dict[str, Any] = {}
    if run.folder is not None:
        identity = {"steps": run.steps, "minutes": run.minutes, "seed": run.seed}
        record = checkpoints.claim(run.folder, {**run.settings, **identity})
    if "steps" not in record:
        record["steps"] = run.steps
        if run.minutes is not None:
            fitting = 60 * run.minutes / _seconds_a_step(advance, fresh(), run.steps)
            record["steps"] = max(1, min(run.steps, int(fitting)))
        if run.folder is not None:
            checkpoints.write_record(run.folder, record)
    steps = record["steps"]

    store = None if run.folder is None else checkpoints.Checkpoints(run.folder)
    state = store.restore(fresh()) if store else fresh()
    done, saved_at = int(state.step), time.monotonic()
    shown = {steps * (n + 1) // run.evaluations for n in range(run.evaluations)}
    stops = sorted(stop for stop in {*range(0, steps, _STRIDE), *shown, steps} if stop > done)
    interval = 0.5 if sys.stderr.isatty() else 30
    with tqdm.tqdm(
        desc=run.name, total=steps, initial=done, mininterval=interval, disable=hosts.index() > 0
    ) as bar:
        for stop in stops:
            state, metrics = advance(state, done, stop, steps)
            _require_finite(metrics, run, stop)
            bar.set_postfix_str(_format(jax.tree.map(float, metrics)), refresh=False)
            bar.update(stop - done)
            done = stop
            if done == steps or _since(saved_at) >= run.save_seconds:
                _require_finite(state.params, run, done)
                if store and run.folder is not None:
                    store.save(state)
                    record["seconds"] = record.get("seconds", 0) + time.monotonic() - saved_at
                    checkpoints.write_record(run.folder, record)
                saved_at = time.monotonic()
            if evaluate and done in shown:
                figures = evaluate(jax.device_get(state.params))
                say(f"{run.name}, step {done}: {_format(figures)}")
    return jax.device_get(state.params)


def _since(start: float) -> float:
    """Seconds by the first host's clock, so that all hosts decide alike."""
    return hosts.first(lambda: time.monotonic() - start)


def _seconds_a_step(advance: Callable[..., Any], state: State, steps: int) -> float:
    state, _ = jax.block_until_ready(advance(state, 0, 1, steps))
    start, count = time.monotonic(), 0
    while _since(start) < _TIMING_SECONDS and count < steps:
        state, _ = jax.block_until_ready(advance(state, count, count + _STRIDE, steps))
        count += _STRIDE
    return _since(start) / count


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
