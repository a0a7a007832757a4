import contextlib
import math
import re

import jax
import numpy as np
import pytest

import jaxstyle
from jaxstyle.methods.edit import memory, network, proposing
from jaxstyle.nn import codec
from jaxstyle.recipes import assembly, autoencoder
from jaxstyle.training import step
from tests import grammar

COLLECTIVE = re.compile(r"= (.*?) (all-[\w-]+|reduce-scatter|collective-[\w-]+|send|recv)\(")


@pytest.fixture(scope="module")
def four():
    """The machine's own devices or, beside fewer accelerators, the simulated ones."""
    for backend in (None, "cpu"):
        with contextlib.suppress(RuntimeError):
            if len(devices := jax.devices(backend)) >= 4:
                return devices[:4]
    pytest.skip("needs four devices")


@pytest.fixture(scope="module")
def training(toy_data, four):
    """The autoencoder's objective, its step over four devices, and arguments for that."""
    settings = autoencoder.Settings(size=16, vector_size=24)
    _, params, objective, stream = autoencoder.prepare(toy_data, settings)
    mesh = step.make_mesh(stream(0), four)
    state = step.initial_state(params, [objective], 0, mesh)
    arguments = (state, step.stacked([stream(0), stream(1)], mesh), 2, 10)
    return objective, step.make_steps([objective], mesh), arguments


def test_only_gradients_and_metrics_cross_devices(training):
    objective, compiled, (state, batches, *_) = training
    assert [part.data.shape for part in batches.tokens_BxT.addressable_shards] == [(2, 16, 32)] * 4
    found = COLLECTIVE.findall(compiled.lower(*training[2]).compile().as_text())
    assert {kind for _, kind in found} == {"all-reduce"}
    shapes = [shape for types, _ in found for shape in re.findall(r"\[([\d,]*)\]", types)]
    sent = sorted(math.prod(map(int, re.findall(r"\d+", shape))) for shape in shapes)
    gradients = sorted(leaf.size for leaf in jax.tree.leaves(objective.own(state.params)))
    assert sent == [1] * 6 + gradients  # Reconstruction and two classifiers: a count and a mean.


@pytest.mark.parametrize(("groups", "ways"), [(8, 4), (24, 3), (48, 3), (2, 2), (11, 1)])
def test_no_device_gets_rows_from_parts_of_two_shards_of_candidates(four, groups, ways):
    assert step.make_mesh([np.zeros(8 * groups), np.zeros(groups)], four, block=8).size == ways


@pytest.mark.parametrize(("rows", "ways"), [(4, 2), (6, 3), (8, 4)])
def test_no_two_devices_share_a_unit(four, rows, ways):
    assert step.make_mesh(np.zeros(rows), four, unit=2).size == ways


def test_the_training_step_lowers_for_tpu(training, monkeypatch):
    monkeypatch.setenv("JAXSTYLE_PRECISION", "bfloat16")
    objective, _, arguments = training
    compiled = step.make_steps([objective], arguments[0].step.sharding.mesh)
    exported = jax.export.export(compiled, platforms=["tpu"])(*arguments)
    assert (exported.platforms, exported.nr_devices) == (("tpu",), 4)
    text = exported.mlir_module()
    assert "all_reduce" in text and "xbf16>" in text and "f64>" not in text


def test_the_transfer_steps_lower_for_tpu(toy_model_folder, monkeypatch):
    lowered = {}

    def exporting(name, compiled):
        def call(*arguments):
            if name not in lowered:
                exported = jax.export.export(compiled, platforms=["tpu"])(*arguments)
                lowered[name] = exported.mlir_module()
            return compiled(*arguments)

        return call

    steps = {
        codec: "_tables _encode _classify _decode",
        network: "prepare classify next_chances gaps",
    }
    steps |= {memory: "_grown", proposing: "_swaps _best"}
    for module, names in steps.items():
        for name in names.split():
            monkeypatch.setattr(module, name, exporting(name, getattr(module, name)))
    model = assembly.bare(jaxstyle.load(toy_model_folder))
    for method in ("edit", "ns"):
        [output] = model.transfer(["the soup is bland ."], "past", method=method)
        assert "past" in grammar.styles_of(output)
    assert set(lowered) == set(" ".join(steps.values()).split())
    assert not [name for name, text in lowered.items() if "f64>" in text]
