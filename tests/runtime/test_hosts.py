"""Real processes on 127.0.0.1. Starting one is dear, so each runs many checks (hosts_job.py)."""

import contextlib
import json
import os
import pathlib
import shutil
import signal
import socket
import subprocess
import sys
import threading
import types
from unittest import mock

import flax.serialization
import jax
import numpy as np
import pytest
from jax._src.clusters import ClusterEnv

import jaxstyle
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.runtime import devices, hosts
from jaxstyle.runtime.errors import UserError
from jaxstyle.training.loop import Run
from tests import hosts_job as job
from tests import tiny_bart

FLOAT32 = {"JAXSTYLE_PRECISION": "float32"}


def by_variables(port, count, host):
    return {
        "JAXSTYLE_COORDINATOR": f"127.0.0.1:{port}",
        "JAXSTYLE_HOSTS": str(count),
        "JAXSTYLE_HOST": str(host),
    }


def by_slurm(port, count, host):
    return {
        "JAXSTYLE_CLUSTER": "slurm",
        "SLURM_JOB_ID": "1",
        "SLURM_STEP_NODELIST": "127.0.0.1",
        "SLURM_NTASKS": str(count),
        "SLURM_PROCID": str(host),
        "SLURM_LOCALID": "0",
        "JAX_COORDINATOR_PORT": str(port),
        "JAX_COORDINATOR_BIND_ADDRESS": f"127.0.0.1:{port}",
    }


def launch(name, workdir, place, count, devices, *flags):
    """Runs a job to its end, and returns each host's status, output, messages and report."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "tests.hosts_job", f"--job={name}", f"--workdir={workdir}"]
    shared = {key: value for key, value in os.environ.items() if "_proxy" not in key.lower()}
    shared |= {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": str(devices)} | FLOAT32
    with contextlib.ExitStack() as stack:
        processes = []
        for host in range(count):
            own = {"JAXSTYLE_CACHE": str(workdir / f"cache{host}")}
            process = subprocess.Popen(
                [*command, *flags],
                cwd=pathlib.Path(__file__).parents[2],
                env=shared | own | place(port, count, host),
                stdin=subprocess.DEVNULL,
                stdout=stack.enter_context(open(workdir / f"out{host}", "w")),
                stderr=stack.enter_context(open(workdir / f"err{host}", "w")),
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            processes.append(process)
        if processes[-1].wait(600) == -signal.SIGKILL:
            processes[0].kill()  # By itself it may take 100 seconds to notice.
        statuses = [process.wait(600) for process in processes]
    ended = []
    for host, status in enumerate(statuses):
        out, err = ((workdir / f"{kind}{host}").read_text("utf-8") for kind in ("out", "err"))
        assert (workdir / f"{name}.{host}").exists(), err
        seen = flax.serialization.msgpack_restore((workdir / f"{name}.{host}").read_bytes())
        ended.append(types.SimpleNamespace(exit=status, out=out, err=err, **seen))
    return ended


@pytest.fixture(scope="module")
def workdir(tmp_path_factory):
    return tmp_path_factory.mktemp("hosts")


@pytest.fixture(scope="module")
def data(workdir, toy_corpus):
    """The corpus, whose word vectors are now in the first host's cache."""
    data = WordCorpus.of(toy_corpus)
    with mock.patch.dict(os.environ, JAXSTYLE_CACHE=str(workdir / "cache0")):
        data.cbow(job.AUTOENCODER.vector_size)
    return data


@pytest.fixture(scope="module")
def two(workdir, toy_folders, data):
    """Two hosts of two devices. The first has word vectors in its cache, and the second none."""
    tiny_bart.write(workdir / "base")
    lines = "".join(f"{text}\n" for text in job.texts(data))
    (workdir / "input.txt").write_text(lines, "utf-8")
    folders = [f"{attribute}={folder}" for attribute, folder in toy_folders.items()]
    return launch("start", workdir, by_variables, 2, 2, "--data", *folders)


@pytest.fixture(scope="module")
def alone(data):
    """What one process computes."""
    with mock.patch.dict(os.environ, FLOAT32):
        model = jaxstyle.load(job.MODEL)
        results = {
            "weights": job.weights(data),
            "moments": job.moments(data, model),
            "rewrites": job.rewrites(data, model),
            "lines": "\n".join(model.transfer(job.texts(data), "positive")) + "\n",
        }
    return types.SimpleNamespace(**flax.serialization.to_state_dict(results))


def assert_close(found, expected, atol):
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, rtol=0, atol=atol), found, expected)


def test_two_hosts_each_draw_half_and_train_the_weights_of_one(two, alone):
    assert_close(two[0].paper["weights"], alone.weights, 1e-4)
    assert_close(two[0].paper["weights"], two[1].paper["weights"], 0)
    for n, host in enumerate(two):
        assert np.unique(host.paper["drawn"]).tolist() == list(range(64 * n, 64 * n + 64))


def test_two_hosts_run_a_binary_of_the_style_matrix_paper(two, workdir):
    (path,) = workdir.glob("paper/style_matrix/table_2*/results.json")
    cells = json.loads(path.read_text())["cells"]
    assert [json.loads(host.paper["cells"]) for host in two] == [cells] * 2
    assert cells["gru"]["systems"]["Copy"]["scores"]["unchanged"] == 100
    assert list(jaxstyle.load(path.parent / "gru" / "model").methods) == ["ns"]


def test_two_hosts_each_hold_half_of_a_frozen_encoders_vectors(two, toy_data):
    whole = job.frozen(toy_data)
    np.testing.assert_array_equal(np.concatenate([host.frozen["z"] for host in two]), whole["z"])
    for host in two:
        assert host.frozen["read"] == host.frozen["held"] == len(toy_data.train) // 2


def test_two_hosts_train_the_adapter_of_one(two, workdir, float32):
    assert np.abs(two[0].adapted["hint"]["kernel"]).max() > 2e-4
    assert_close(two[0].adapted, job.adapted(workdir / "base"), 2e-5)
    assert_close(two[0].adapted, two[1].adapted, 0)


def test_two_hosts_each_encode_half_and_fit_the_operators_of_one(two, alone, toy_data):
    for host in two:
        assert list(host.encoded.values()) == [len(toy_data.train) // 2] * 2
        assert_close(host.moments, alone.moments, 1e-6)
        assert host.moments["past"]["1"].dtype == np.float64


def test_two_hosts_rewrite_as_one(two, alone):
    assert "rewritten" in alone.rewrites
    assert two[0].rewrites == two[1].rewrites == alone.rewrites


def test_the_first_host_reads_the_input_and_writes_the_results(two, alone, workdir):
    assert two[0].status == two[1].status == 0
    assert two[0].out.startswith("host\t0.00\n") and two[0].out.endswith(alone.lines)
    assert two[1].out == ""
    assert json.loads((workdir / "results" / "results.json").read_text())["host"] == 0
    assert jaxstyle.load(workdir / "model").attributes.keys() == {"sentiment", "tense", "hedged"}


def test_only_the_first_hosts_cache_and_clock_count(two, workdir):
    assert (workdir / "cache0" / "judges").exists()
    assert not {"cbow", "judges"} & {path.name for path in workdir.glob("cache1/*")}
    steps = json.loads((workdir / "timed" / "run.json").read_text())["steps"]
    assert_close([host.timed for host in two], [job.fit(Run(steps))] * 2, 1e-5)


def test_a_mistake_on_one_host_is_raised_on_all(two):
    for host in two:
        assert "longer than the limit" in host.too_long
        assert "n was 0, now 1" in host.unlike


def test_a_run_that_lost_a_host_resumes_on_one_host(two, workdir, tmp_path):
    assert two[1].exit == -signal.SIGKILL
    asked, folder = [], shutil.copytree(workdir / "killed", tmp_path / "killed")
    resumed = job.fit(Run(100, folder=folder), asked.append)
    assert asked[1:] == list(range(60, 100))
    assert_close(resumed, job.fit(Run(100)), 1e-5)


def test_it_resumes_on_three_slurm_hosts_which_all_end_at_a_mistake(two, workdir, tmp_path):
    shutil.copytree(workdir / "killed", tmp_path / "killed")
    three, unbroken = launch("restart", tmp_path, by_slurm, 3, 2), job.fit(Run(100))
    assert "only 2 of 6 devices" in three[0].err
    for host in three:
        assert host.asked.tolist() == list(range(60, 100))
        assert_close(host.a, unbroken, 1e-5)
        assert host.exit == 1 and "in use for something else" in host.err
        assert "Traceback" not in host.err


@pytest.fixture
def initialize(monkeypatch):
    monkeypatch.setattr(jax.distributed, "initialize", mock.Mock())
    return jax.distributed.initialize


def detect(coordinator_address, cluster_detection_method, **_):
    """What JAX reads from the environment before it connects."""
    return ClusterEnv.auto_detect_unset_distributed_params(
        coordinator_address, None, None, None, cluster_detection_method, None
    )


def test_bytes_and_arrays_travel_as_they_are():
    weights, array = bytes(range(256)) * 40, np.linspace(0, 1, 1000)
    content = hosts._packed({"a": [weights, array, np.float32(2), b"", "\n"]})
    assert len(content) < len(weights) + array.nbytes + 500
    first, second, *rest = hosts._unpacked(content + b"  ")["a"]
    assert [first, *rest] == [weights, 2, b"", "\n"] and second.tobytes() == array.tobytes()


def test_a_cluster_is_not_looked_for_unless_asked(initialize, monkeypatch):
    for name, value in by_slurm(1, 2, 1).items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("JAXSTYLE_CLUSTER")
    with hosts.joined():
        assert (hosts.index(), hosts.count()) == (0, 1)
    initialize.assert_not_called()


@pytest.mark.parametrize(
    "variables",
    [
        {"JAXSTYLE_HOSTS": "2"},
        by_variables(1, 2, 2),
        by_variables("port", 2, 0),
        {"JAXSTYLE_CLUSTER": "yes"},
        {"JAXSTYLE_CLUSTER": "slurm", "JAXSTYLE_HOST": "0"},
        {"JAXSTYLE_CLUSTER": "ompi", "JAXSTYLE_COORDINATOR": "127.0.0.1"},
    ],
)
def test_variables_that_name_no_place_are_refused(initialize, monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(UserError, match="JAXSTYLE_COORDINATOR"), hosts.joined():
        pass
    initialize.assert_not_called()


@pytest.mark.parametrize("cluster", ["ompi", "slurm"])
def test_a_cluster_that_names_no_first_host_gives_one_message(
    initialize, monkeypatch, caplog, cluster
):
    initialize.side_effect = detect
    for name in ("OMPI_MCA_orte_hnp_uri", "SLURM_JOB_ID", "SLURM_STEP_NODELIST"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("JAXSTYLE_CLUSTER", cluster)
    with pytest.raises(UserError, match=f"{cluster.upper()}_.* is not set"), hosts.joined():
        pass
    assert not caplog.records


def test_open_mpi_5_needs_only_the_first_hosts_address(monkeypatch):
    for name, value in {"SIZE": "4", "RANK": "3", "LOCAL_RANK": "1"}.items():
        monkeypatch.setenv(f"OMPI_COMM_WORLD_{name}", value)
    monkeypatch.setenv("JAXSTYLE_CLUSTER", "ompi")
    monkeypatch.setenv("JAXSTYLE_COORDINATOR", "127.0.0.1:1")
    assert detect(**hosts._options()) == ("127.0.0.1:1", 4, 3, [1])


@pytest.mark.skipif(jax.local_device_count() < 3, reason="needs three devices")
def test_each_device_takes_a_part_and_keeps_its_own_weights(monkeypatch):
    class Network:
        @devices.per_device
        def weights(self):
            return jax.device_put(np.ones(2))

    monkeypatch.setattr(devices, "_DEVICE_ITEMS", 2)
    network, together = Network(), threading.Barrier(3, timeout=60)

    def work(part):
        together.wait()
        assert network.weights is network.weights
        return [(item, network.weights.device.id) for item in part]

    results = devices.over_devices(work, list("abcdefg"))
    assert results == list(zip("abcdefg", [0, 0, 1, 1, 2, 2, 2], strict=True))


@pytest.mark.parametrize("method", ["edit", "ns"])
def test_two_devices_rewrite_as_one(toy_model, toy_data, monkeypatch, method):
    texts = toy_data.corpus.dev.sentences[:6]
    expected = toy_model.transfer(texts, "positive", method=method)
    monkeypatch.setattr(devices, "_DEVICE_ITEMS", 3)
    assert toy_model.transfer(texts, "positive", method=method) == expected != texts
