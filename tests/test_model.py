"""What a model takes, refuses and stores, whatever its methods."""

import dataclasses
import functools
import gc
import multiprocessing
import pathlib
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest

import jaxstyle
from jaxstyle import UserError
from jaxstyle.methods import moves
from jaxstyle.methods.edit.editor import Editor
from jaxstyle.recipes import assembly

TEXTS = ["We hated the soup.", "We hate the patio."]


@pytest.fixture(scope="module")
def model():
    return jaxstyle.load(pathlib.Path(__file__).parent / "stored" / "bundle_1")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"to": "formal"}, "no style 'formal'. It has: negative, positive, past, present"),
        ({"to": "past,present"}, "cannot be both"),
        ({"to": "past", "source": "negative"}, "no target"),
        ({"to": "past", "method": "magic"}, "no method 'magic'"),
        ({"to": "past", "strength": float("nan")}, "strength"),
        ({"to": "past", "beam": 0}, "beam"),
        ({"to": "past", "protect": ["a", "(b"]}, r"'\(b', is not a regular expression: missing"),
        ({"to": "past", "protect": True}, "protect takes a regular expression"),
    ],
)
def test_mistakes_are_named(model, options, message):
    with pytest.raises(UserError, match=message):
        model.rewrite(**{"texts": [], **options})


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("one string", "not one string"),
        (None, "not None"),
        (pd.DataFrame({"text": TEXTS}), "not a table"),
        ({"text": TEXTS}, "not a table"),
        (np.array([TEXTS]), "not a table"),
        (["fine", None], "index 1 is None"),
        (pd.Series(["fine", "too", np.nan]), "index 2 is nan"),
        (["a" * 100_001], "index 0 is longer than the limit"),
    ],
)
def test_what_is_not_a_list_of_texts_is_refused(model, texts, message):
    add_style = functools.partial(model.add_style, "new")
    for call in (
        lambda t: model.transfer(t, "past"),
        lambda t: model.classify(t, "past"),
        add_style,
    ):
        with pytest.raises(UserError, match=message):
            call(texts)


@pytest.mark.parametrize("kind", [np.array, iter, lambda texts: pd.Series(texts, index=[7, 3])])
def test_a_column_or_an_array_is_a_list_of_texts(model, kind):
    outputs = model.transfer(kind(TEXTS), "past")
    assert outputs == ["We hated the soup.", "We hated the patio."]
    assert {type(output) for output in outputs} == {str}
    assert model.classify(kind(TEXTS), "past") == ["past", "present"]


def test_markup_has_no_say_in_a_class(model):
    assert model.classify([f"<p title='{'hated ' * 40}'>{TEXTS[1]}</p>"], "past") == ["present"]


def test_case_matters_only_where_it_tells_two_styles_apart():
    attributes = {"mood": ("Negative", "Positive"), "voice": ("LOUD", "loud")}
    assert moves.between(attributes, "NEGATIVE", "positive, loud") == [
        (("Negative", "Positive"), "Negative", "Positive"),
        (("LOUD", "loud"), None, "loud"),
    ]
    with pytest.raises(UserError, match="no style 'Loud'"):
        moves.between(attributes, None, "Loud")


def test_a_used_model_works_in_another_process(model):
    outputs = model.transfer(TEXTS, "past")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(model.transfer, TEXTS, "past").result() == outputs != TEXTS


def test_no_sentence_is_kept_unless_it_is_asked_for(model, toy_corpus):
    examples, fresh = toy_corpus.dev.sentences, assembly.assemble(toy_corpus, model.methods, {})
    assert fresh.examples == fresh.add_style("new", examples).examples == {}
    assert set(fresh.add_style("new", examples, keep_examples=True).examples["new"]) == {*examples}
    kept = assembly.assemble(toy_corpus, model.methods, {}, keep_examples=True).examples["past"]
    assert len(kept) == 200 and set(kept) < set(toy_corpus.sentences("train", "past"))


def test_without_its_examples_a_model_is_saved_with_no_sentence(model, tmp_path):
    sample = {"to": "past", "source": "write to ann@a.org", "rewrite": "wrote to ann@a.org"}
    measured = dataclasses.replace(model, quality={"bleu": 1.0, "samples": [sample]})
    measured.save(tmp_path)
    assert jaxstyle.load(tmp_path).quality == measured.quality
    dataclasses.replace(measured, examples={}).save(tmp_path)
    stored = (tmp_path / "bundle.json").read_text()
    assert "ann@" not in stored and model.examples["past"][0] not in stored
    assert jaxstyle.load(tmp_path).quality == {"bleu": 1.0}


def test_the_garbage_collector_is_left_as_it_was_found(model, monkeypatch):
    monkeypatch.setattr(Editor, "rewrite", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        model.transfer(TEXTS, "past")
    assert gc.isenabled()
