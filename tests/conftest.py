"""Four simulated devices, a private cache, and tiny models trained on the generated grammar."""

import dataclasses
import os
import pathlib
import subprocess
import sys

os.environ.setdefault("JAX_NUM_CPU_DEVICES", "4")

import pytest

from tests import grammar

ROOT = pathlib.Path(__file__).parents[1]


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["JAXSTYLE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


def pytest_configure(config):
    """With no hub, the starter falls back on edit, whatever this machine has downloaded."""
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


@pytest.fixture(scope="session")
def toy_model_folder(toy_data, tmp_path_factory):
    """A bundle with both methods and both attributes."""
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
    folder = tmp_path_factory.mktemp("bundle") / "model"
    assembly.assemble(toy_data.corpus, methods, {}, keep_examples=True).save(folder)
    return folder


@pytest.fixture(scope="session")
def toy_model(toy_model_folder):
    import jaxstyle

    return jaxstyle.load(toy_model_folder)


@pytest.fixture(scope="session")
def tiny_base(tmp_path_factory):
    from tests import tiny_bart

    return tiny_bart.write(tmp_path_factory.mktemp("base"))


@pytest.fixture(scope="session")
def seq2seq_folder(tiny_base, tmp_path_factory):
    from tests import tiny_bart

    folder = tmp_path_factory.mktemp("seq2seq") / "model"
    tiny_bart.trained(tiny_base, folder)
    return folder


@pytest.fixture(scope="session")
def seq2seq_model(seq2seq_folder):
    import jaxstyle

    return jaxstyle.load(seq2seq_folder)
