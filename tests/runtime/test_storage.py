"""Buckets are simulated in memory. Nothing here reaches a real one."""

import json
import logging
from unittest import mock

import pytest
from etils import epath
from fsspec.implementations.memory import MemoryFileSystem

import jaxstyle
from experiments import binary, ns_transfer
from jaxstyle.cli.main import main
from jaxstyle.recipes import assembly
from jaxstyle.runtime import storage
from jaxstyle.runtime.errors import UserError
from jaxstyle.training import checkpoints
from tests import grammar


class Bucket(MemoryFileSystem):
    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(str(path).removeprefix("gs:/"))


@pytest.fixture(autouse=True)
def bucket(monkeypatch, tmp_path):
    monkeypatch.setattr(Bucket, "store", {})
    monkeypatch.setattr(Bucket, "pseudo_dirs", ["", "/b"])
    files = Bucket(skip_instance_cache=True)
    backend = type(epath.backend.fsspec_backend)()
    backend.fs = lambda _: files
    monkeypatch.setattr("fsspec.filesystem", backend.fs)
    storage._require.cache_clear()
    local = epath.backend.os_backend
    chosen = property(lambda path: backend if "://" in str(path) else local)
    monkeypatch.setattr(type(epath.Path()), "_backend", chosen)
    monkeypatch.setattr(storage, "find_spec", bool)
    monkeypatch.setattr("orbax.checkpoint.CheckpointManager", mock.Mock())  # It has its own client.
    monkeypatch.chdir(tmp_path)
    return files


def test_a_workdir_may_be_in_a_bucket(bucket, tmp_path):
    import orbax.checkpoint as ocp

    workdir = binary.parse(ns_transfer.Flags, ["", "--data=d", "--workdir=gs://b/run"]).workdir
    binary.claim(workdir, {"size": 3})
    assembly.write_outputs({("a", "b"): ["café"]}, workdir / "outputs" / "test")
    binary.write_results(workdir, {"bleu": 1.5}, 0)
    checkpoints.Checkpoints(workdir / "editor", {})
    assert str(ocp.CheckpointManager.call_args.args[0]) == "gs://b/run/editor/checkpoints"
    names = ["editor/run.json", "outputs/test.a.txt", "results.json", "run.json"]
    assert bucket.find("/b") == [f"/b/run/{name}" for name in names]
    assert bucket.cat("/b/run/outputs/test.a.txt").decode() == "café\n"
    assert json.loads(bucket.cat("/b/run/results.json"))["bleu"] == 1.5
    assert not list(tmp_path.iterdir())
    with pytest.raises(UserError, match="size was 3, now 4"):
        binary.claim(workdir, {"size": 4})


def test_a_model_is_trained_into_a_bucket_and_used_from_it(
    bucket, toy_model, toy_folders, monkeypatch, capsys
):
    fit = mock.Mock(return_value=toy_model)
    monkeypatch.setattr("jaxstyle.recipes.train.fit", fit)
    train = ["train", "--out=gs://b/model", f"--data={toy_folders['tense']}"]
    assert main(train) == 0 and "--model=gs://b/model " in capsys.readouterr().out
    assert str(fit.call_args.args[3]) == "gs://b/model.training"
    assert bucket.find("/b") == [
        f"/b/model/{name}" for name in ("bundle.json", "edit.weights.npz", "ns.weights.npz")
    ]
    assert main(["transfer", "--model=gs://b/model", "--to=past", "the soup is bland ."]) == 0
    assert grammar.styles_of(capsys.readouterr().out) == {"negative", "past"}
    assert main(train) == 1 and "already a model" in capsys.readouterr().err


def test_a_bucket_without_its_library_names_the_extra(monkeypatch):
    monkeypatch.setattr(storage, "find_spec", lambda _: None)
    with pytest.raises(UserError, match=r"jaxstyle\[gcs\]"):
        jaxstyle.load("gs://b/model")


class HttpError(Exception):
    """As gcsfs raises it, after logging its traceback."""

    code = 401


def refuse(*_, **__):
    logging.getLogger("gcsfs").error("non-retriable exception")
    raise HttpError("Anonymous caller has no access, 401")


def test_a_missing_bucket_is_named(capsys):
    assert main(["transfer", "--model=gs://typo/model", "--to=past", "it is ."]) == 1
    [message] = capsys.readouterr().err.splitlines()
    assert "There is no bucket gs://typo." in message


@pytest.mark.parametrize("refused", ["ls", "open"])
def test_a_bucket_that_refuses_gives_one_message(bucket, monkeypatch, caplog, refused):
    monkeypatch.setattr(bucket, refused, refuse)
    with pytest.raises(UserError, match=r"^gs://b cannot be used \(.*401\)\. Sign in with"):
        storage.write({storage.path("gs://b/run/results.json"): "{}"})
    assert not caplog.records


def test_a_folder_may_be_used_in_a_bucket_that_may_not_be_listed(bucket, monkeypatch):
    monkeypatch.setattr(bucket, "ls", mock.Mock(side_effect=OSError("Forbidden: b/b/o")))
    storage.write({storage.path("gs://b/mine/file"): "kept"})
    assert bucket.cat_file("/b/mine/file") == b"kept" and bucket.ls.call_count == 1


def test_a_write_that_fails_replaces_nothing(tmp_path):
    kept = storage.path(tmp_path / "kept")
    storage.write({kept: "old"})
    with pytest.raises(OSError):
        storage.write({kept: "new", kept / "below a file": b""})
    assert kept.read_text() == "old" and list(tmp_path.iterdir()) == [tmp_path / "kept"]
