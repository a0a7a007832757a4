import errno
import json
import os
import shutil
import socket
import subprocess
import sys

import jax
import numpy as np
import pytest

from jaxstyle.methods.seq2seq import bart, base, kernels
from jaxstyle.runtime.errors import Unavailable, UserError
from tests import tiny_bart


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("JAXSTYLE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize("real", [False, True])
def test_logits_are_those_of_transformers(tiny_base, float32, real, request):
    source = real and request.getfixturevalue("real_base")["JAXSTYLE_BASE"]
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    ours, texts = base.find(source or tiny_base), ["The soup wasn't cold, Zoë!", "We left."]
    long, short = (ours.speller.source(text).tokens for text in texts)
    tokens = np.array([long, short + [bart.PAD] * (len(long) - len(short))])
    inputs = np.column_stack([[bart.END] * 2, tokens[:, :3]])
    model = transformers.BartForConditionalGeneration.from_pretrained(source or tiny_base).eval()
    with torch.no_grad():
        expected = model(*map(torch.tensor, (tokens, tokens != bart.PAD, inputs))).logits
    found = jax.jit(bart.Bart(ours.architecture).apply)({"base": ours.weights}, tokens, inputs)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-3)
    if source:
        assert ours.speller.spell(".") == [4]
        assert transformers.AutoTokenizer.from_pretrained(source)(f" {texts[0]}").input_ids == long


def test_the_written_out_gradients_are_right(float32):
    x, w, down, up = (
        np.random.default_rng(0).normal(size=s).astype("f4")
        for s in ((5, 6), (4, 6), (2, 6), (2, 4))
    )

    def ours(x, down, up):
        return kernels.standardised(kernels.frozen(x, w) + kernels.low_rank(x, down, up))[
            :, 0
        ].sum()

    def plain(x, down, up):
        return jax.nn.standardize(x @ w.T + x @ down.T @ up)[:, 0].sum()

    for a, b in zip(*(jax.grad(f, (0, 1, 2))(x, down, up) for f in (ours, plain)), strict=True):
        np.testing.assert_allclose(a, b, atol=1e-4)


def test_the_cache_serves_without_the_original_and_is_mended(tiny_base, tmp_path, cache):
    folder = shutil.copytree(tiny_base, tmp_path / "copy")
    first = base.find(folder)
    table, name = np.array(first.weights["shared"]["weight"]), first.name
    assert base.load(name) is first
    del first
    (block,) = cache.glob("bases/*.bin")
    block.unlink()
    block.write_bytes(b"short")
    np.testing.assert_array_equal(base.load(name).weights["shared"]["weight"], table)
    shutil.rmtree(folder)
    np.testing.assert_array_equal(base.load(name).weights["shared"]["weight"], table)


def test_a_cache_that_cannot_be_written_is_done_without(tiny_base, cache):
    cache.write_text("a file")
    assert base.find(tiny_base).size == tiny_bart.SIZE


def test_a_moved_base_is_found_and_another_is_refused(tiny_base, tmp_path, cache, monkeypatch):
    name = base.find(tiny_base).name._replace(source=str(tmp_path / "gone"))
    shutil.rmtree(cache)
    with pytest.raises(UserError, match=r"no folder.*JAXSTYLE_BASE"):
        base.load(name)
    tiny_bart.write(tmp_path / "gone", seed=1)
    with pytest.raises(UserError, match="not the base that this model was trained on"):
        base.load(name)
    monkeypatch.setenv("JAXSTYLE_BASE", str(tiny_base))
    assert base.load(name).name == name


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("config.json", json.dumps({"model_type": "t5"}), "must be a BART.*'t5'"),
        ("config.json", "[", "must be a BART"),
        ("config.json", None, "has no config.json"),
        ("model.safetensors", None, "has no model.safetensors"),
        ("model.safetensors", "nonsense", "damaged"),
        ("tokenizer.json", "{}", "damaged"),
    ],
)
def test_a_folder_that_is_no_bart_gets_one_message(tiny_base, tmp_path, file, content, message):
    path = shutil.copytree(tiny_base, tmp_path / "copy") / file
    path.unlink() if content is None else path.write_text(content)
    with pytest.raises(UserError, match=message):
        base.find(path.parent)


@pytest.mark.parametrize(
    ("error", "message"),
    [(ConnectionError(), "Check the network"), (OSError(errno.ENOSPC, "full"), "Make room")],
)
def test_no_network_and_no_disk_get_one_message(monkeypatch, error, message):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("huggingface_hub.hf_hub_download", fail)
    with pytest.raises(UserError, match=message):
        base.find()


def test_another_models_base_in_the_variable_is_passed_over(
    tiny_base, tmp_path, cache, monkeypatch
):
    name = base.find(tiny_base).name
    shutil.rmtree(cache)
    monkeypatch.setenv("JAXSTYLE_BASE", str(tiny_bart.write(tmp_path / "other", seed=1)))
    with pytest.raises(Unavailable, match="other does not have it"):
        base.load(name._replace(source="no/hub"))
    assert base.load(name).name == name


def test_with_a_dead_network_the_starter_says_one_line_and_goes_on():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        hub = {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": "http://{}:{}".format(*unheard.getsockname())}
        command = [sys.executable, "-m", "jaxstyle", "transfer", "--to=past", "It is late."]
        done = subprocess.run(command, env=os.environ | hub, capture_output=True, text=True)
    assert (done.stdout, done.stderr.count("\n")) == ("It was late.\n", 1)
    assert "edit method" in done.stderr
