import io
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


def describe_part(folder, change, name="edit"):
    parts = json.loads((folder / "bundle.json").read_text())["parts"]
    change(parts[name])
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
            lambda f: describe_part(f, lambda part: part["settings"].update(vocabulary=["a"])),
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


def without(key):
    return lambda arrays: arrays.pop(next(name for name in arrays if key in name))


def changed(key, change):
    def harm(arrays):
        name = next(name for name in arrays if key in name)
        arrays[name] = change(arrays[name])

    return harm


WRONG_FIELDS = [
    {"attributes": []},
    {"attributes": {}},
    {"attributes": {"sentiment": "negative"}},
    {"attributes": {"sentiment": ["negative", 1]}},
    {"attributes": {"sentiment": ["bad", "good"], "tense": ["past", "present"]}},
    {"attributes": {"sentiment": ["positive", "negative"], "tense": ["past", "present"]}},
    {"attributes": {"sentiment": ["negative", "positive"]}},
    {"added": ["nothing"]},
    {"added": 3},
    {"examples": {"past": "text"}},
    {"quality": None},
    {"quality": {"samples": [1]}},
    {"settings": []},
    {"format": 0},
    {"format": float("inf")},
    {"surplus": 1},
]
WRONG_SETTINGS = [
    ("edit", {"max_tokens": "9"}),
    ("edit", {"max_tokens": 0}),
    ("edit", {"max_tokens": 500}),
    ("edit", {"vocabulary": None}),
    ("edit", {"heads": []}),
    ("edit", {"heads": [["negative", "positive"]]}),
    ("edit", {"styles": ["", "a", "b", "c", "d"]}),
    ("edit", {"architecture": {"size": 33, "vector_size": 16}}),
    ("edit", {"architecture": {"size": "32", "vector_size": 16}}),
    ("ns", {"kind": "other"}),
    ("ns", {"scale": "much"}),
    ("ns", {"scale": float("nan")}),
    ("ns", {"architecture": {"size": 48, "vector_size": 25}}),
]
WRONG_ARRAYS = [
    ("edit", without("likeness")),
    ("edit", without("gap_out")),
    ("edit", changed("verdict", lambda x: x[..., :-1])),
    ("edit", changed("counts", lambda x: x[:, :-1])),
    ("edit", changed("likeness", lambda x: x[:-1])),
    ("edit", changed("runs", lambda x: x + 10**6)),
    ("edit", changed("vectors", lambda x: x * np.nan)),
    ("edit", changed("vectors", lambda x: x.astype(str))),
    ("ns", without("readout")),
    ("ns", changed("means", lambda x: x[:, :-1])),
    ("ns", changed("matrices", lambda x: x + np.inf)),
]


def assert_damaged(folder):
    with pytest.raises(UserError, match=r"\AThe model in .* is damaged \(.+\)\. Copy.*\Z"):
        dict(jaxstyle.load(folder).methods)


@pytest.mark.parametrize("fields", WRONG_FIELDS, ids=str)
def test_a_description_that_is_wrong_gets_one_message(folder, fields):
    describe(folder, **fields)
    assert_damaged(folder)


@pytest.mark.parametrize(("name", "settings"), WRONG_SETTINGS, ids=str)
def test_settings_that_are_wrong_get_one_message(folder, name, settings):
    describe_part(folder, lambda part: part["settings"].update(settings), name)
    assert_damaged(folder)


@pytest.mark.parametrize(("name", "harm"), WRONG_ARRAYS)
def test_arrays_that_are_wrong_get_one_message(folder, name, harm):
    path = folder / f"{name}.weights.npz"
    harm(arrays := dict(np.load(io.BytesIO(path.read_bytes()))))
    np.savez(path, **arrays)
    describe_part(folder, lambda part: part.update(checksum=zlib.crc32(path.read_bytes())), name)
    assert_damaged(folder)


def test_pickled_weights_are_refused(folder):
    np.savez(folder / "edit.weights.npz", edit=np.array([{}], object))
    checksum = zlib.crc32((folder / "edit.weights.npz").read_bytes())
    describe_part(folder, lambda part: part.update(checksum=checksum))
    with pytest.raises(UserError, match="allow_pickle=False"):
        jaxstyle.load(folder)


@pytest.mark.parametrize(("version", "saved_again"), [(1, False), (1, True), (2, False)])
def test_each_released_format_opens_whole(tmp_path, version, saved_again):
    folder = shutil.copytree(
        pathlib.Path(__file__).parents[1] / f"stored/bundle_{version}", tmp_path / "m"
    )
    if saved_again:
        jaxstyle.load(folder).save(folder)
        assert not (folder / "weights.npz").exists()
    model = jaxstyle.load(folder)
    assert model.attributes["hedged"] == ("hedged",) and len(model.examples["past"]) == 2
    assert model.transfer(["we hated the soup ."], "positive") == ["we loved the soup ."]
    (decoded,) = model.transfer(["we hated the soup ."], "positive", method="ns", min_quality=0)
    assert "loved the soup" in decoded
    assert model.transfer(["the soup was bland ."], "hedged") == ["the soup seemed bland ."]
