import dataclasses
import pathlib
import shutil
import sys
import types

import pytest

import jaxstyle
from jaxstyle.cli.train import _describe
from jaxstyle.methods import RECIPES, gate
from jaxstyle.methods.results import Rewrite
from jaxstyle.recipes import editor
from jaxstyle.recipes.quality import measure
from jaxstyle.text.corpus import read_corpus
from jaxstyle.training.clock import Deadline


def test_a_model_that_knows_too_few_of_the_words_is_called_poor(toy_model, toy_corpus, monkeypatch):
    monkeypatch.setattr("jaxstyle.recipes.quality._DEV_SENTENCES", 50)
    quality = measure(toy_model, toy_corpus)
    assert not quality["poor"] and quality["unknown words"] == 0
    longer = [f"{text} {text}" for text in toy_corpus.dev.sentences]
    for extra, poor in (("", False), (" zzz yyy xxx", True)):
        dev = dataclasses.replace(toy_corpus.dev, raw=[text + extra for text in longer])
        quality = measure(toy_model, dataclasses.replace(toy_corpus, dev=dev))
        assert (quality["unknown words"] > 10) == poor
    assert quality["poor"]


def test_unknown_words_are_the_word_methods_and_do_not_make_seq2seq_poor(
    toy_model, toy_corpus, monkeypatch
):
    monkeypatch.setattr("jaxstyle.recipes.quality._DEV_SENTENCES", 20)
    spells_any = types.SimpleNamespace(can=lambda _: True, open=lambda: None)
    model = dataclasses.replace(toy_model, methods={"seq2seq": spells_any, **toy_model.methods})

    def rewrite(_, texts, to, source):
        return [Rewrite(text, [], 1.0, "rewritten", [], 0.9, [], to, "seq2seq") for text in texts]

    monkeypatch.setattr(type(model), "rewrite", rewrite)
    raw = [f"{text} zzz yyy xxx" for text in toy_corpus.dev.sentences]
    corpus = dataclasses.replace(toy_corpus, dev=dataclasses.replace(toy_corpus.dev, raw=raw))
    both, words = measure(model, corpus), measure(toy_model, corpus)
    assert both["unknown words"] == words["unknown words"] > 10
    assert words["poor"] and not both["poor"]


def test_the_summary_counts_a_rewrite_by_its_quality_and_a_failure_as_one(
    toy_model, toy_corpus, monkeypatch
):
    monkeypatch.setattr("jaxstyle.recipes.quality._DEV_SENTENCES", 20)
    monkeypatch.setattr(gate.Gate, "quality", lambda *_: 0.75)
    monkeypatch.setattr(gate, "of", lambda _: gate.Gate({}, 0.5))
    quality = measure(toy_model, toy_corpus)
    assert next(iter(quality)) == "expected right" and "accuracy" not in quality
    assert quality["expected right"] == pytest.approx(0.75 * (100 - quality["failed"]))
    assert quality["expected right"] == pytest.approx(3 * quality["expected wrong"])
    assert quality["failed"] < 10 and quality["bleu"] > 20 and not quality["poor"]

    monkeypatch.setattr(gate, "of", lambda _: gate.Gate({}, 0.8))
    summary = _describe(measure(toy_model, toy_corpus))
    assert summary.startswith("\nExpected right: 0% of 80 held-out") and "Failed: 100%" in summary
    assert summary.count("(failed)") == 12 and "is poor" in summary and "BLEU" not in summary


@pytest.fixture
def jobs(monkeypatch, toy_model):
    """The jobs of two recipes that train nothing. The second needs the first."""
    jobs = {}

    def recipe(name, **more):
        def learn(job):
            jobs[name] = job
            job.record[name] = {"size": 3}
            return toy_model.methods["edit" if name == "edit" else "ns"]

        monkeypatch.setitem(sys.modules, name, types.SimpleNamespace(SHARE=1, learn=learn, **more))
        monkeypatch.setitem(RECIPES, name, name)

    recipe("edit")
    recipe("ns", needs=lambda corpus: ["edit"], find_base=lambda name: None)
    monkeypatch.setattr("jaxstyle.recipes.quality._DEV_SENTENCES", 20)
    return jobs


def test_a_recipe_gets_what_it_needs_and_its_share_of_the_time(jobs, toy_corpus, tmp_path):
    model = jaxstyle.train(toy_corpus, tmp_path / "m", minutes=100, methods=["ns"], base="mine")
    assert list(jobs) == ["edit", "ns"] and list(jobs["ns"].trained) == ["edit"]
    assert jobs["ns"].base == "mine" and jobs["ns"].words is jobs["edit"].words
    assert jobs["ns"].deadline.at - jobs["edit"].deadline.at == pytest.approx(2980, abs=20)
    assert model.settings["ns"] == {"size": 3} and model.quality["sentences"] == 80


@pytest.mark.parametrize("keep", [False, True])
def test_sentences_are_stored_only_if_asked(jobs, toy_corpus, tmp_path, keep):
    jaxstyle.train(toy_corpus, tmp_path / "m", methods=["edit"], keep_examples=keep)
    stored = (tmp_path / "m" / "bundle.json").read_text()
    for split in (toy_corpus.train, toy_corpus.dev):
        assert any(sentence in stored for sentence in split.sentences) == keep
    assert list(jobs) == ["edit"]


def test_a_model_is_replaced_only_if_asked(jobs, toy_corpus, toy_model, tmp_path):
    toy_model.save(tmp_path / "m")
    with pytest.raises(jaxstyle.UserError, match="overwrite=True"):
        jaxstyle.train(toy_corpus, tmp_path / "m")
    model = jaxstyle.train(toy_corpus, tmp_path / "m", methods=["edit"], overwrite=True)
    assert list(model.methods) == ["edit"] and [p.name for p in tmp_path.iterdir()] == ["m"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"methods": []}, "are seq2seq, edit, ns"),
        ({"methods": ["x"]}, "not"),
        ({"base": "b"}, "no base"),
    ],
)
def test_what_cannot_be_trained_is_refused(toy_corpus, tmp_path, options, cause):
    with pytest.raises(jaxstyle.UserError, match=cause):
        jaxstyle.train(toy_corpus, tmp_path / "m", **options)
    assert not list(tmp_path.iterdir())


def test_measuring_keeps_to_its_deadline_and_to_directions_that_were_learnt(
    toy_model, toy_corpus, monkeypatch
):
    assert measure(toy_model, toy_corpus, Deadline.after(-1)) == {}
    model = dataclasses.replace(toy_model, methods={"edit": toy_model.methods["edit"]})
    monkeypatch.setattr(type(model.methods["edit"]), "can", lambda _, move: move.target == "past")
    quality = measure(model, toy_corpus, types.SimpleNamespace(left=lambda: 1e-9))
    assert quality["sentences"] == 25 and {each["to"] for each in quality["samples"]} == {"past"}


def test_a_training_folder_of_format_1_resumes(tmp_path, monkeypatch, capsys):
    """It has its own time shares, and an address in its vocabulary."""
    folder = shutil.copytree(pathlib.Path(__file__).parents[1] / "stored/train_1", tmp_path / "t")
    settings = editor.Settings(size=4, vector_size=4, epochs=60.0)
    monkeypatch.setattr(editor, "sized", lambda _: settings)
    monkeypatch.setattr("jaxstyle.recipes.train.measure", lambda *_: {})
    monkeypatch.setattr("jaxstyle.recipes.word_corpus._SECONDS_A_REPORT", 1e9)
    model = jaxstyle.train(read_corpus([str(folder / "data")]), folder / "model", methods=["edit"])
    messages = capsys.readouterr().err
    assert "| 25/" in messages and "| 0/" not in messages and "kept any addresses" in messages
    assert "ann@example.com" in model.methods["edit"].vocabulary
