import dataclasses
import json
import re
from unittest import mock

import jax
import numpy as np
import pytest

from benchmarks import commands, features, processes, suite
from benchmarks.inputs import Inputs
from jaxstyle.runtime.errors import UserError


def test_every_timed_transfer_names_its_method_and_every_row_has_its_own_name(
    toy_folders, tmp_path
):
    inputs = Inputs(str(toy_folders["sentiment"]), 1000, tmp_path)
    every = [command for group in commands.GROUPS for command in group(inputs)]
    assert len({command[:2] for command in every}) == len(every)
    transfers = [command for command in every if command.arguments[0] == "transfer"]
    assert len(transfers) > 4
    for name, _, arguments, *_ in transfers:
        assert (re.findall(r"--method=\w+", name) or ["--method=edit"])[0] in arguments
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
    suite.main(suite.Flags(str(toy_folders["sentiment"]), 1000, only=("text",), out=out))
    found = json.loads(out.read_text())["features"]
    assert found["ns"] == ["kept"] and {row["size"] for row in found["text"]} == {1, 10, 100, 1000}


def test_a_peak_is_the_commands_and_not_its_parents():
    held = np.ones(2**27, np.uint8)
    idle, busy = (processes.measure(["-c", f"b'x' * {n}"], {})["peak_mib"] for n in (1, 2**26))
    assert idle < held.nbytes / 2**22 and 60 <= busy - idle <= 68


def test_a_named_row_runs_after_those_above_it_and_alone_is_kept():
    ran = []
    cases = (features.Case("`a` b", n, lambda n=n: ran.append(n)) for n in (1, 10, 100))
    assert [row["size"] for row in features.measure(cases, "a b 10$")] == [10]
    assert ran == [1, 10]


def test_named_rows_are_merged_into_the_result_file(toy_folders, tmp_path):
    out, names = tmp_path / "suite.json", ["`sheets write`", "`--help`", "Retired"]
    old = [{"case": name, "size": 0, "seconds": -1} for name in names]
    out.write_text(json.dumps({"features": {"command_line": old}}))
    flags = suite.Flags(str(toy_folders["sentiment"]), 1000, only=("command_line",), out=out)
    suite.main(dataclasses.replace(flags, rows="help|sheets read|evaluate --pairs 10$"))
    rows = json.loads(out.read_text())["features"]["command_line"]
    added = ["`evaluate --pairs`", "`sheets read`", "`sheets read`, a reading"]
    assert [row["case"] for row in rows] == names + added
    assert [row["seconds"] > 0 for row in rows] == [False, True, False, True, True, True]
    for pattern, message in (("absent", "No row"), ("(", "no regular expression")):
        with pytest.raises(UserError, match=message):
            suite.main(dataclasses.replace(flags, rows=pattern))


def test_the_largest_evaluation_is_optional(toy_folders, tmp_path, monkeypatch):
    monkeypatch.setattr(features, "Judges", mock.Mock())
    for most, sizes in ((100, {10, 100}), (10**6, {10, 100, 1000})):
        inputs = Inputs(str(toy_folders["sentiment"]), 1000, tmp_path, most)
        assert {case.size for case in features.evaluation(inputs)} == sizes
