import dataclasses
import sys
import types

import pytest

import jaxstyle
from jaxstyle.methods import RECIPES
from jaxstyle.recipes.quality import measure


def test_a_model_that_knows_too_few_of_the_words_is_called_poor(toy_model, toy_corpus):
    quality = measure(toy_model, toy_corpus)
    assert quality["accuracy"] > 90 and quality["unknown words"] == 0
    longer = [f"{text} {text}" for text in toy_corpus.dev.sentences]
    for extra, poor in (("", False), (" zzz yyy xxx", True)):
        dev = dataclasses.replace(toy_corpus.dev, sentences=[text + extra for text in longer])
        quality = measure(toy_model, dataclasses.replace(toy_corpus, dev=dev))
        assert (quality["unknown words"] > 10) == poor
    assert quality["poor"] and quality["accuracy"] > 60 and quality["bleu"] > 40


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
    recipe("ns", needs=lambda corpus: ["edit"], BASE="default")
    monkeypatch.setattr("jaxstyle.recipes.quality._DEV_SENTENCES", 20)
    return jobs


def test_a_recipe_gets_what_it_needs_and_its_share_of_the_time(jobs, toy_corpus, tmp_path):
    model = jaxstyle.train(toy_corpus, tmp_path / "m", minutes=100, methods=["ns"], base="mine")
    assert list(jobs) == ["edit", "ns"] and list(jobs["ns"].trained) == ["edit"]
    assert jobs["ns"].base == "mine" and jobs["ns"].words is jobs["edit"].words
    assert jobs["ns"].deadline.at - jobs["edit"].deadline.at == pytest.approx(2980, abs=20)
    assert model.settings["ns"] == {"size": 3} and model.quality["accuracy"] > 90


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
    [({"methods": []}, "are edit, ns"), ({"methods": ["x"]}, "not"), ({"base": "b"}, "no base")],
)
def test_what_cannot_be_trained_is_refused(toy_corpus, tmp_path, options, cause):
    with pytest.raises(jaxstyle.UserError, match=cause):
        jaxstyle.train(toy_corpus, tmp_path / "m", **options)
    assert not list(tmp_path.iterdir())
