import dataclasses
import json
import pathlib
import shutil
import signal
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from jaxstyle.nn.losses import Term
from jaxstyle.runtime.errors import UserError
from jaxstyle.training.loop import Run, train
from jaxstyle.training.step import Objective, adam


def batch(step):
    return np.random.default_rng(step).normal(3, 1, (8, 2)).astype(np.float32)


def noisy(params, x, context):
    noise = jax.vmap(lambda key: jax.random.normal(key, (2,)))(context.keys_B)
    return {"error": Term.mean(((params["a"] - x + noise) ** 2).sum(1), x[:, 0] > 2)}


def fit(run, batches=batch, **options):
    params = {"a": np.zeros(2, np.float32), "frozen": np.ones(2, np.float32)}
    return train(params, [Objective(noisy, adam(0.2), ("a",))], batches, run, **options)


def test_it_learns_and_leaves_the_rest_alone():
    params = fit(Run(200))
    np.testing.assert_allclose(params["a"], [3.3, 3], atol=0.3)
    assert params["frozen"].tolist() == [1, 1]


def test_each_optimiser_moves_only_its_own_parameters():
    def towards(goal):
        def loss(params, x, _):
            error = (params["a"] - goal) ** 2 + (params["b"] - goal) ** 2
            return {f"to {goal}": Term(error, jnp.ones(()))}

        return loss

    objectives = [
        Objective(towards(1), adam(0.1), ("a",)),
        Objective(towards(-2), optax.sgd(0.1), ("b",)),
    ]
    params = train({"a": jnp.zeros(()), "b": jnp.zeros(())}, objectives, batch, Run(150))
    np.testing.assert_allclose([params["a"], params["b"]], [1, -2], atol=0.01)


KILLED = """
import os, sys
from tests.training.test_loop import Run, batch, fit
run = Run(100, folder=sys.argv[1], save_seconds=0)
fit(run, lambda n: os.kill(os.getpid(), 9) if n == 70 else batch(n))
"""


def test_a_killed_run_resumes_to_the_same_result_on_other_devices(tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path]).returncode == -signal.SIGKILL
    asked = []
    run = Run(100, folder=tmp_path)
    resumed = fit(run, lambda n: asked.append(n) or batch(n), devices=jax.devices()[:1])
    assert asked[1:] == list(range(60, 100))
    np.testing.assert_allclose(resumed["a"], fit(Run(100))["a"], atol=1e-5)
    assert abs(resumed["a"] - fit(Run(100, seed=1))["a"]).max() > 1e-3


def test_a_loss_that_is_not_finite_stops_and_keeps_the_last_good_checkpoint(tmp_path):
    run = Run(100, folder=tmp_path, save_seconds=0)
    with pytest.raises(UserError, match="stopped being finite by step 60"):
        fit(run, lambda n: batch(n) * (np.inf if n == 55 else 1))
    assert [path.name for path in (tmp_path / "checkpoints").iterdir()] == ["50"]
    np.testing.assert_array_equal(fit(run)["a"], fit(Run(100))["a"])


def test_a_folder_of_other_settings_or_other_files_is_refused(tmp_path):
    run = Run(5, folder=tmp_path / "run", settings={"size": 3})
    first = fit(run)
    with pytest.raises(UserError, match="size was 3, now 4"):
        fit(dataclasses.replace(run, settings={"size": 4}))
    with pytest.raises(UserError, match="in use for something else"):
        fit(dataclasses.replace(run, folder=tmp_path))
    np.testing.assert_array_equal(fit(run)["a"], first["a"])


def test_a_time_budget_becomes_a_stored_step_count(tmp_path):
    run = Run(10**9, minutes=0.001, folder=tmp_path)
    budgeted = fit(run)
    steps = json.loads((tmp_path / "run.json").read_text())["steps"]
    assert 1 <= steps < 10**6
    np.testing.assert_array_equal(budgeted["a"], fit(Run(steps))["a"])
    np.testing.assert_array_equal(budgeted["a"], fit(run)["a"])


def test_a_checkpoint_of_format_1_resumes(tmp_path):
    stored = pathlib.Path(__file__).parent.parent / "stored" / "checkpoint_1"
    asked, folder = [], shutil.copytree(stored, tmp_path / "run")
    resumed = fit(Run(100, folder=folder), lambda n: asked.append(n) or batch(n))
    assert asked[1] == 50
    np.testing.assert_allclose(resumed["a"], fit(Run(100))["a"], atol=1e-4)


def test_frozen_arrays_reach_the_loss_but_not_the_checkpoint(tmp_path):
    def loss(params, x, context):
        assert isinstance(context.frozen["goal"], jax.core.Tracer)
        return {"error": Term((params["a"] - context.frozen["goal"].mean()) ** 2, jnp.ones(()))}

    goal = jnp.asarray(np.random.default_rng(0).normal(2, 1, 200_000))
    run, objectives = Run(150, folder=tmp_path, stride=4), [Objective(loss, adam(0.1))]
    params = train({"a": jnp.zeros(())}, objectives, batch, run, frozen={"goal": goal})
    np.testing.assert_allclose(params["a"], goal.mean(), atol=0.01)
    assert sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file()) < 50_000
