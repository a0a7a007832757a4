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

from jaxstyle.errors import UserError
from jaxstyle.training import checkpoints
from jaxstyle.training.step import Objective, Params, State, initial_state, make_mesh, make_step

_REPORT_STEPS = 20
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
    """

    steps: int
    minutes: float | None = None
    folder: os.PathLike[str] | str | None = None
    settings: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    seed: int = 0
    name: str = "training"
    evaluations: int = 5
    save_seconds: float = 40.0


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
    `evaluate(params)` gives dev figures and sample texts to show.
    """
    mesh = make_mesh(batches(0), devices)
    step = make_step(objectives, mesh)

    def fresh() -> State:
        return initial_state(params, objectives, run.seed, mesh)

    record: dict[str, Any] = {}
    if run.folder is not None:
        identity = {"steps": run.steps, "minutes": run.minutes, "seed": run.seed}
        record = checkpoints.claim(run.folder, {**run.settings, **identity})
    if "steps" not in record:
        record["steps"] = run.steps
        if run.minutes is not None:
            fitting = 60 * run.minutes / _seconds_a_step(step, fresh(), batches, run.steps)
            record["steps"] = max(1, min(run.steps, int(fitting)))
        if run.folder is not None:
            checkpoints.write_record(run.folder, record)
    steps = record["steps"]

    store = None if run.folder is None else checkpoints.Checkpoints(run.folder)
    state = store.restore(fresh()) if store else fresh()
    start, saved_at, recent = int(state.step), time.monotonic(), []
    shown = {steps * (n + 1) // run.evaluations for n in range(run.evaluations)}
    interval = 0.5 if sys.stderr.isatty() else 30
    with tqdm.tqdm(desc=run.name, total=steps, initial=start, mininterval=interval) as bar:
        for done in range(start + 1, steps + 1):
            state, metrics = step(state, batches(done - 1), steps)
            recent.append(metrics)
            if done % _REPORT_STEPS and done not in shown and done != steps:
                continue
            means = jax.tree.map(lambda *values: np.mean(values), *jax.device_get(recent))
            _require_finite(means, run, done)
            bar.set_postfix_str(_format(means), refresh=False)
            bar.update(len(recent))
            recent = []
            if store and (done == steps or time.monotonic() - saved_at >= run.save_seconds):
                _require_finite(state.params, run, done)
                store.save(state)
                saved_at = time.monotonic()
            if evaluate and done in shown:
                figures = evaluate(jax.device_get(state.params))
                bar.write(f"{run.name}, step {done}: {_format(figures)}", file=sys.stderr)
    return jax.device_get(state.params)


def _seconds_a_step(
    step: Callable[..., Any], state: State, batches: Callable[[int], Any], steps: int
) -> float:
    state, _ = jax.block_until_ready(step(state, batches(0), steps))
    start, count = time.monotonic(), 0
    while time.monotonic() - start < _TIMING_SECONDS and count < steps:
        state, _ = jax.block_until_ready(step(state, batches(count), steps))
        count += 1
    return (time.monotonic() - start) / count


def _require_finite(tree: Any, run: Run, step: int) -> None:
    if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(jax.device_get(tree))):
        kept = f" The last good checkpoint, if any, is kept in {run.folder}." if run.folder else ""
        raise UserError(
            f"The {run.name} loss stopped being finite by step {step}. "
            f"Try a lower learning rate.{kept}"
        )


def _format(figures: Mapping[str, float | str]) -> str:
    numbers = [f"{name} {value:.3f}" for name, value in figures.items() if not isinstance(value, str)]
    texts = [f"\n  {name}: {value}" for name, value in figures.items() if isinstance(value, str)]
    return ", ".join(numbers) + "".join(texts)
