import json
import logging
import signal
import subprocess
import sys
import types

import numpy as np
import pytest

from jaxstyle.training import clock
from jaxstyle.training.loop import Run
from tests.training.test_loop import batch, fit


@pytest.fixture
def machine(monkeypatch):
    """A clock that moves only when a batch is made, by `pace(step)` seconds."""
    own = types.SimpleNamespace(time=0.0, pace=lambda step: 0.5, asked=[])

    def batches(step):
        own.time += own.pace(step)
        own.asked.append(step)
        return batch(step)

    own.batches = batches
    monkeypatch.setattr(clock, "now", lambda: own.time)
    return own


def steps_in(folder):
    return json.loads((folder / "run.json").read_text())["steps"]


def test_a_steady_machine_keeps_to_its_first_plan(machine, tmp_path):
    run = Run(10**6, folder=tmp_path, stride=2, deadline=clock.Deadline(100), spare_steps=20)
    result = fit(run, machine.batches)
    assert 80 < machine.time <= 90
    np.testing.assert_array_equal(result["a"], fit(Run(steps_in(tmp_path)))["a"])


def test_a_machine_that_was_busy_at_first_still_uses_its_time(machine):
    machine.pace = lambda step: 2.0 if machine.time < 10 else 0.5
    fit(Run(10**6, stride=2, deadline=clock.Deadline(100)), machine.batches)
    assert 75 < machine.time <= 100


def test_a_machine_that_slows_down_still_ends_in_time(machine, tmp_path):
    machine.pace = lambda step: 0.5 if step < 60 else 2.0
    run = Run(10**6, folder=tmp_path, stride=2, deadline=clock.Deadline(100))
    result = fit(run, machine.batches)
    assert 92 < machine.time <= 100 and steps_in(tmp_path) == machine.asked[-1] + 1
    machine.time = 0
    np.testing.assert_array_equal(fit(run, machine.batches)["a"], result["a"])


def test_a_deadline_that_cannot_be_met_is_told_before_training(machine, capsys):
    fit(Run(1000, deadline=clock.Deadline(5)), machine.batches)
    assert "too little time" in capsys.readouterr().err and machine.asked[-1] == 49


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_the_run_goes_on_from_there(machine, tmp_path, number):
    def run(folder):
        return Run(10**6, folder=folder, stride=3, save_seconds=1e9, deadline=clock.Deadline(50))

    unbroken = fit(run(tmp_path / "unbroken"), machine.batches)
    machine.time, machine.pace = 0, lambda n: (n == 31 and signal.raise_signal(number)) or 0.5
    before = signal.signal(number, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            fit(run(tmp_path / "broken"), machine.batches)
        assert signal.getsignal(number) is signal.default_int_handler
    finally:
        signal.signal(number, before)
    assert machine.asked[-1] == 32
    machine.time, machine.asked = 0, []
    resumed = fit(run(tmp_path / "broken"), machine.batches)
    assert machine.asked[1] == 33
    np.testing.assert_array_equal(resumed["a"], unbroken["a"])


LOGGING = f"""
import logging, sys
import jaxstyle
from tests.training.test_loop import Run, fit
jaxstyle.train
fit(Run(2, folder=sys.argv[1])), fit(Run(2, folder=sys.argv[1]))
assert (logging.root.handlers, logging.root.level) == ([], {logging.WARNING})
assert logging.getLogger("absl").level == 0 and logging.getLoggerClass() is logging.Logger
"""


def test_the_hosts_logging_is_left_alone(tmp_path):
    subprocess.run([sys.executable, "-c", LOGGING, tmp_path], check=True)
