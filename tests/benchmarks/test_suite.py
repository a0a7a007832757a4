import json

import jax
import numpy as np
import pytest

from benchmarks import features, processes, suite
from benchmarks.inputs import Inputs
from jaxstyle.runtime.errors import UserError


def test_every_timed_transfer_names_its_method(toy_folders, tmp_path):
    inputs = Inputs(str(toy_folders["sentiment"]), 1000, tmp_path)
    commands = [(name, rest) for name, _, rest in suite.commands(inputs) if rest[0] == "transfer"]
    assert len(commands) > 4
    for name, rest in commands:
        assert ("--method=ns" if "=ns" in name else "--method=edit") in rest
    assert next(features.FEATURES["edit"](inputs)).call.keywords["method"] == "edit"


def test_each_new_shape_counts_as_a_compilation_and_peers_are_timed():
    double = jax.jit(lambda x: 2 * x)
    cases = [
        features.Case("double", size, lambda size=size: double(np.ones(size)), peer)
        for size, peer in ((3, None), (3, list), (4, None))
    ]
    rows = features.measure(iter(cases))
    assert [row["compilations"] for row in rows] == [1, 0, 1]
    assert ["peer_seconds" in row for row in rows] == [False, True, False]


def test_a_process_reports_its_compilations_and_its_failure():
    code = "import jax, numpy; jax.jit(lambda x: 2 * x)(numpy.ones(2))"
    assert processes.measure(["-c", code], {})["compilations"] == 1
    with pytest.raises(UserError, match="ZeroDivisionError"):
        processes.measure(["-c", "1 / 0"], {})


def test_long_lines_hold_the_same_sentences(toy_folders, tmp_path):
    inputs = Inputs(str(toy_folders["sentiment"]), 1000, tmp_path)
    assert inputs.sizes() == [1, 10, 100, 1000] and len(inputs.lines(100, long=True)) == 10
    assert " ".join(inputs.lines(100, long=True)) == " ".join(inputs.lines(100))


def test_timing_one_feature_keeps_the_figures_of_the_others(toy_folders, tmp_path):
    out = tmp_path / "suite.json"
    out.write_text(json.dumps({"features": {"ns": ["kept"]}}))
    suite.main(suite.Flags(str(toy_folders["sentiment"]), 1000, ("text",), out))
    found = json.loads(out.read_text())["features"]
    assert found["ns"] == ["kept"] and {row["size"] for row in found["text"]} == {1, 10, 100, 1000}
