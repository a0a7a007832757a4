import json
import sys

import numpy as np
import pytest

from jaxstyle.methods.adversarial import elmo_files
from jaxstyle.runtime.errors import UserError
from tests import tiny_elmo

OPTIONS = tiny_elmo.options()
WEIGHTS = tiny_elmo.weights(OPTIONS)


@pytest.fixture
def folder(tmp_path):
    return tiny_elmo.write(tmp_path, OPTIONS, WEIGHTS)


def refuses(folder, message):
    with pytest.raises(UserError, match=message):
        elmo_files.read(folder)


def test_finds_the_files_as_people_keep_them(folder):
    (folder / "tiny_options.json").write_text(json.dumps(OPTIONS), encoding="utf-8-sig")
    for name in ("._tiny_options.json", "._tiny_weights.hdf5", "activations.hdf5"):
        (folder / name).write_text("other")
    first = elmo_files.read(folder)
    (folder / "activations.hdf5").unlink()
    (folder / "tiny_weights.hdf5").rename(folder / "model.hdf5")
    for model in (first, elmo_files.read(folder)):
        np.testing.assert_array_equal(model.encoder_params["characters"], WEIGHTS["char_embed"])


def test_missing_and_ambiguous_files_are_named(folder):
    refuses(folder / "tiny_weights.hdf5", "is not a folder")
    (folder / "other_weights.hdf5").touch()
    refuses(folder, "several .*other_weights.hdf5, tiny_weights.hdf5")
    for path in folder.glob("*.hdf5"):
        path.unlink()
    refuses(folder, r"has no \*.hdf5")
    (folder / "tiny_options.json").unlink()
    refuses(folder, r"has no \*options.json")


@pytest.mark.parametrize(
    ("part", "change", "message"),
    [
        ("lstm", {"dim": 12}, r"does not fit .*W_0 has shape \(12, 40\), not \(12, 48\)"),
        ("lstm", {"n_layers": 3}, "does not fit .*has no RNN_0/.*Cell2"),
        ("lstm", {"n_layers": 1}, "does not fit .*no place for RNN_0/.*Cell1"),
        ("lstm", {"dim": "10"}, "dim is '10'"),
        ("lstm", {"cell_clip": -3}, "cell_clip is -3"),
        ("char_cnn", {"n_highway": 1}, "no place for CNN_high_1"),
        ("char_cnn", {"activation": "gelu"}, "'gelu', not relu or tanh"),
        ("char_cnn", {"filters": []}, "no filters"),
        ("char_cnn", {"embedding": {}}, "has no 'dim'"),
        ("char_cnn", {"max_characters_per_token": 2}, "at least 3"),
    ],
)
def test_wrong_options_are_named(tmp_path, part, change, message):
    refuses(tiny_elmo.write(tmp_path, OPTIONS | {part: OPTIONS[part] | change}, WEIGHTS), message)


@pytest.mark.parametrize("content", [b"", b"<html>", b"[]", b"{}", b"\xff\x00\x80"])
def test_other_files_are_not_options(folder, content):
    (folder / "tiny_options.json").write_bytes(content)
    refuses(folder, "Cannot read .*tiny_options.json as ELMo's options")


def test_damaged_weights_are_refused(folder):
    path = folder / "tiny_weights.hdf5"
    path.write_bytes(path.read_bytes()[:5000])
    refuses(folder, "Cannot read .*tiny_weights.hdf5 as HDF5")
    refuses(tiny_elmo.write(folder, OPTIONS, {"embedding": np.ones(3)}), "none of ELMo's weights")
    broken = WEIGHTS | {"CNN_proj/b_proj": np.full(6, np.nan)}
    refuses(tiny_elmo.write(folder, OPTIONS, broken), "b_proj is not finite")


def test_without_h5py_the_message_names_the_extra(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    refuses(folder, r"jaxstyle\[elmo\]")
