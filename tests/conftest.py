"""Four simulated devices, a private cache, and tiny models trained on the generated grammar."""

import dataclasses
import fcntl
import gc
import os
import pathlib
import shutil
import subprocess
import sys
from unittest import mock

os.environ.setdefault("JAX_NUM_CPU_DEVICES", "4")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # Idle BLAS threads spin, on other workers' cores.

import pytest

from tests import compiling, grammar

ROOT = pathlib.Path(__file__).parents[1]


@pytest.fixture(scope="session")
def shared(pytestconfig, tmp_path_factory):
    """The folder that all workers of this run see."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if hasattr(pytestconfig, "workerinput") else own


@pytest.fixture(scope="session", autouse=True)
def private_cache(shared):
    import jax

    os.environ["JAXSTYLE_CACHE"] = str(shared / "cache")
    jax.config.update("jax_compilation_cache_dir", str(shared / "compiled"))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


@pytest.fixture(scope="session", autouse=True)
def long_runs_tuned():
    with compiling.long_runs_tuned():
        yield


def written_once(folder, write):
    """The folder that `write(folder)` fills, in whichever worker asks first."""
    with open(folder.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (done := folder.with_suffix(".done")).exists():
            shutil.rmtree(folder, ignore_errors=True)
            write(folder)
            done.touch()
    return folder


def pytest_configure(config):
    gc.set_threshold(50_000)  # Tracing makes many objects and few cycles.
    if "XLA_FLAGS" not in os.environ:
        os.environ["XLA_FLAGS"] = compiling.quick_flags()
    # With no hub, the starter falls back on edit, whatever this machine has downloaded.
    config.outside = dict(os.environ)
    if hasattr(config, "workerinput") or not config.getoption("numprocesses", None):
        os.environ.pop("JAXSTYLE_BASE", None)
        os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(ROOT / "tests" / "no hub"))


@pytest.fixture(scope="session")
def real_base(pytestconfig, tmp_path_factory):
    """The settings under which BART itself is found, by way of another process that has the hub."""
    if not os.environ.get("JAXSTYLE_TEST_DOWNLOADS"):
        pytest.skip("downloads BART")
    cache = {"JAXSTYLE_CACHE": str(tmp_path_factory.mktemp("real"))}
    code = "from jaxstyle.methods.seq2seq import base; print(base._fetched(base.DEFAULT, None)[1])"
    found = subprocess.check_output(
        [sys.executable, "-c", code], env=pytestconfig.outside, text=True
    )
    return cache | {"JAXSTYLE_BASE": found.strip()}


@pytest.fixture
def with_base(real_base, float32, monkeypatch):
    """The starter finds its base, and rewrites alike on every CPU."""
    for name, value in real_base.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def float32(monkeypatch):
    monkeypatch.setenv("JAXSTYLE_PRECISION", "float32")


@pytest.fixture(scope="session")
def toy_folders(tmp_path_factory):
    """The corpus folder of "sentiment" and of "tense"."""
    return grammar.write(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="session")
def toy_corpus(toy_folders):
    from jaxstyle.text.corpus import read_corpus

    return read_corpus([f"{attribute}={folder}" for attribute, folder in toy_folders.items()])


@pytest.fixture(scope="session")
def toy_data(toy_corpus):
    from jaxstyle.recipes.word_corpus import WordCorpus

    return WordCorpus.of(toy_corpus)


def _write_toy_model(toy_data, folder):
    from jaxstyle.recipes import assembly, autoencoder, editor, ns

    codec = autoencoder.train(
        toy_data,
        autoencoder.Settings(
            size=48, vector_size=24, epochs=30, learning_rate=1e-2, readout_factor=2
        ),
    )
    methods = {
        "edit": editor.train(
            toy_data, editor.Settings(size=32, vector_size=16, epochs=25, learning_rate=1e-2)
        ),
        "ns": dataclasses.replace(ns.fit(toy_data, codec)[0], scale=1.3),
    }
    assembly.assemble(toy_data.corpus, methods, {}, keep_examples=True).save(folder)


@pytest.fixture(scope="session")
def toy_model_folder(toy_data, shared):
    """A bundle with both methods and both attributes."""
    return written_once(shared / "model", lambda folder: _write_toy_model(toy_data, folder))


@pytest.fixture(scope="session")
def toy_model(toy_model_folder):
    import jaxstyle

    return jaxstyle.load(toy_model_folder)


@pytest.fixture(scope="module")
def small_judges():
    """Whatever asks for the default judges gets ones that suit the grammar."""
    from jaxstyle.evaluation import judges

    small = judges.JudgeSettings(
        vector_size=16, filters=8, gru_size=32, min_steps=120, language_model_rate=2e-2
    )
    with mock.patch.object(judges, "JudgeSettings", lambda: small):
        yield


@pytest.fixture(scope="session")
def tiny_base(shared):
    from tests import tiny_bart

    return written_once(shared / "base", tiny_bart.write)


@pytest.fixture(scope="session")
def seq2seq_folder(tiny_base, shared):
    from tests import tiny_bart

    return written_once(shared / "seq2seq", lambda folder: tiny_bart.trained(tiny_base, folder))


@pytest.fixture(scope="session")
def seq2seq_model(seq2seq_folder):
    import jaxstyle

    return jaxstyle.load(seq2seq_folder)
