import json
import pathlib
import shutil
import zlib

import numpy as np
import pytest

import jaxstyle
from jaxstyle.runtime.errors import UserError


@pytest.fixture
def folder(toy_model_folder, tmp_path):
    return shutil.copytree(toy_model_folder, tmp_path / "moved")


def describe(folder, **changes):
    path = folder / "bundle.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def describe_edit(folder, change):
    parts = json.loads((folder / "bundle.json").read_text())["parts"]
    change(parts["edit"])
    describe(folder, parts=parts)


def test_a_part_is_read_only_when_its_method_is_used(folder):
    (folder / "ns.weights.npz").unlink()
    model = jaxstyle.load(folder)
    assert model.transfer(["we hate the soup ."], "past") == ["we hated the soup ."]
    with pytest.raises(UserError, match=r"damaged.*ns\.weights"):
        model.transfer(["we hate the soup ."], "past", method="ns")


def test_a_model_survives_moving_adding_a_style_and_saving_over_itself(
    folder, toy_model, toy_corpus
):
    (folder / "notes.txt").write_text("mine")
    texts = toy_corpus.dev.sentences[:30]
    before = jaxstyle.load(folder).add_style("calm", [s for s in texts if s.endswith(".")])
    before.save(folder)
    after = jaxstyle.load(folder)
    assert after.attributes == {**toy_model.attributes, "calm": ("calm",)}
    for method in ("edit", "ns"):
        for to in ("past", "calm"):
            assert after.rewrite(texts, to, method=method) == before.rewrite(
                texts, to, method=method
            )
    assert (folder / "notes.txt").read_text() == "mine"
    assert [path.name for path in folder.parent.iterdir()] == ["moved"]


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda f: (f / "edit.weights.npz").write_bytes(b"PK"), "damaged"),
        (lambda f: (f / "edit.weights.npz").unlink(), "damaged"),
        (lambda f: (f / "bundle.json").write_text("[1"), "damaged"),
        (lambda f: (f / "bundle.json").write_text("[]"), "damaged"),
        (lambda f: describe(f, parts={"edit": {}}), "damaged"),
        (
            lambda f: describe_edit(f, lambda part: part["settings"].update(vocabulary=["a"])),
            "damaged",
        ),
        (lambda f: describe(f, format=99), "Upgrade jaxstyle"),
        (shutil.rmtree, "no model in"),
    ],
)
def test_a_bundle_that_cannot_be_opened_says_why(folder, harm, message):
    harm(folder)
    with pytest.raises(UserError, match=message):
        jaxstyle.load(folder)


def test_pickled_weights_are_refused(folder):
    np.savez(folder / "edit.weights.npz", edit=np.array([{}], object))
    checksum = zlib.crc32((folder / "edit.weights.npz").read_bytes())
    describe_edit(folder, lambda part: part.update(checksum=checksum))
    with pytest.raises(UserError, match="allow_pickle=False"):
        jaxstyle.load(folder)


@pytest.mark.parametrize("saved_again", [False, True])
def test_format_1_opens_whole(tmp_path, saved_again):
    folder = shutil.copytree(pathlib.Path(__file__).parents[1] / "stored/bundle_1", tmp_path / "m")
    if saved_again:
        jaxstyle.load(folder).save(folder)
        assert not (folder / "weights.npz").exists()
    model = jaxstyle.load(folder)
    assert model.attributes["hedged"] == ("hedged",) and len(model.examples["past"]) == 2
    assert model.transfer(["we hated the soup ."], "positive") == ["we loved the soup ."]
    assert "loved the soup" in model.transfer(["we hated the soup ."], "positive", method="ns")[0]
    assert model.transfer(["the soup was bland ."], "hedged") == ["the soup seemed bland ."]
