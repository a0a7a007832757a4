"""Added styles keep meaning, check themselves, and can take a trained attribute's place."""

import dataclasses
import itertools
import json

import numpy as np
import pytest

import jaxstyle
from jaxstyle.methods import meaning
from jaxstyle.methods.edit import leaning
from jaxstyle.methods.edit.editor import Editor
from jaxstyle.methods.interface import Move
from jaxstyle.methods.seq2seq import base, classifier
from jaxstyle.methods.seq2seq.method import Seq2Seq
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.vocabulary import UNKNOWN
from tests import grammar

NOUNS = "food room staff service place pizza".split()  # noqa: SIM905


def each_noun(*frames):
    return [frame.format(noun) for frame, noun in itertools.product(frames, NOUNS)]


@pytest.fixture(scope="module")
def starter():
    whole = jaxstyle.load()
    return dataclasses.replace(whole, methods={"edit": whole.methods["edit"]})


def finds(monkeypatch, text):
    def search(self, read, *_):
        return [[self.vocabulary.encode(text.split())] for _ in range(len(read.data))]

    monkeypatch.setattr(Editor, "search", search)


@pytest.fixture(scope="module")
def civil_and_happy(starter):
    """Two models that have "angry", and one of these as "other"."""
    angry = each_noun("the damn {} is bad .", "i hate the damn {} .")
    civil = each_noun("the {} is bad .", "i hate the {} .")
    happy = each_noun("the {} is great .", "i love the {} .")
    return [starter.add_styles({"angry": angry, "other": each}) for each in (civil, happy)]


@pytest.mark.parametrize(
    ("source", "rewrite", "same_meaning"),
    [
        ("the damn food is cold .", "the food is cold .", True),
        ("the damn food is awesome .", "the food is excellent .", True),
        ("the damn food is n't good .", "the food is not good .", True),
        ("the damn food is cold .", "the food is not cold .", False),
        ("i do n't want the damn pizza .", "i do want the pizza .", False),
        ("the damn food is terrible .", "the food is great .", False),
        (
            "rude staff , damn food , never again .",
            "nice staff , damn food , never again .",
            False,
        ),
    ],
)
def test_meaning_turns_only_where_the_examples_show_that_it_should(
    civil_and_happy, monkeypatch, source, rewrite, same_meaning
):
    finds(monkeypatch, rewrite)
    for model, expected in zip(civil_and_happy, (same_meaning, True), strict=True):
        (result,) = model.rewrite([source], "other", source="angry", min_quality=0)
        assert (result.text, result.status) == (
            (rewrite, "rewritten") if expected else (source, "failed")
        )


def profile(negated, positive, past=0.5):
    sentiment = {"negative": 1 - positive, "positive": positive}
    tense = {"past": past, "present": 1 - past}
    return {"negated": negated, "shares": {"sentiment": sentiment, "tense": tense}}


@pytest.mark.parametrize(
    ("sides", "negations", "attributes"),
    [
        ([profile(0.17, 0.18), profile(0.24, 0.24)], True, ["sentiment", "tense"]),
        ([profile(0.24, 0.25), profile(0.16, 0.54)], False, ["tense"]),
        ([profile(0.05, 0.56, 0.97), profile(0.03, 0.74, 0.03)], True, ["sentiment"]),
        ([profile(0.0, 0.5), profile(0.9, 0.5)], False, ["sentiment", "tense"]),
        ([profile(0.17, 0.18)], True, ["sentiment", "tense"]),
        ([profile(0.34, 0.02)], False, ["tense"]),
    ],
)
def test_what_is_kept_follows_from_how_the_sides_differ(sides, negations, attributes):
    kept = meaning.kept(dict(zip("ab", sides, strict=False)), "a", "b")
    assert (kept.negations, list(kept.attributes)) == (negations, attributes)


@pytest.mark.parametrize(
    ("sides", "way"),
    [
        ({"a": profile(0, 0.1, past=1), "b": profile(0, 0.9, past=0)}, ("negative", "positive")),
        ({"a": profile(0, 0.3, past=0.1), "b": profile(0, 0.7, past=0.95)}, ("present", "past")),
        ({"a": profile(0, 0.3), "b": profile(0, 0.7)}, None),
        ({"b": profile(0, 0.99, past=0.01)}, None),
    ],
)
def test_only_opposite_examples_imply_a_change_of_trained_style(sides, way):
    assert meaning.implied(sides, "a", "b") == way


def test_an_added_style_that_is_a_trained_one_by_another_name_is_not_held_back(starter):
    then = each_noun("the {} was good .", "we loved the {} .", "they had {} .", "my {} seemed ok .")
    now = each_noun("the {} is good .", "we love the {} .", "they have {} .", "my {} seems ok .")
    model = starter.add_styles({"then": then, "now": now})
    texts = ["we loved the bread .", "they had good coffee .", "the owner seemed happy ."]
    expected = ["we love the bread .", "they have good coffee .", "the owner seems happy ."]
    assert model.transfer(texts, "now", source="then", min_quality=0) == expected


def test_a_lone_style_on_another_subject_is_poor_and_owns_no_unknown_word(
    starter, monkeypatch, capsys
):
    finds(monkeypatch, "the food is here .")
    texts = each_noun("the {} is in the magnetosphere .", "we zorbed the {} .", "a quasar {} .")
    model = starter.add_style("odd", texts)
    assert model.quality["added"]["odd"]["poor"] and "other subjects" in capsys.readouterr().err
    editor = model.methods["edit"]
    lifts = leaning.log_lifts(editor.counts, "odd", editor.params["readout"]["rows"])
    assert lifts[UNKNOWN] == pytest.approx(0)


def test_examples_that_mostly_share_a_sentiment_do_not_spread_it(toy_model, toy_corpus, tmp_path):
    def examples(hedged, negative):
        own = [s for s in toy_corpus.train.sentences if ("seem" in s) == hedged]
        sour = [s for s in own if "negative" in grammar.styles_of(s)]
        return sour[:negative] + [s for s in own if s not in sour][: 200 - negative]

    toy_model.add_styles({"hedged": examples(True, 120), "plain": examples(False, 85)}).save(
        tmp_path
    )
    model = jaxstyle.load(tmp_path)
    assert model.quality["added"]["hedged-plain"]["recognised"] > 95
    sources = [s for s in toy_corpus.test.sentences if {"was", "is"} & set(s.split())]
    for method in ("edit", "ns"):
        outputs = model.transfer(sources, "hedged", method=method, strength=2, min_quality=0)
        moods = [
            [grammar.styles_of(text) & {"negative", "positive"} for text in pair]
            for pair in zip(sources, outputs, strict=True)
        ]
        assert outputs != sources and not any(new and old.isdisjoint(new) for old, new in moods)

    description = json.loads((tmp_path / "bundle.json").read_text())
    description["settings"]["added"]["plain"]["shares"]["tense"] = {"never": 1}
    (tmp_path / "bundle.json").write_text(json.dumps(description))
    with pytest.raises(UserError, match="shares of its own styles"):
        jaxstyle.load(tmp_path)


def test_styles_that_do_not_differ_are_reported(toy_model, toy_corpus, capsys):
    texts = toy_corpus.train.sentences
    figures = toy_model.add_styles({"a": texts[:300], "b": texts[300:600]}).quality["added"]["a-b"]
    assert figures["poor"] and figures["recognised"] < 65
    assert "train --pairs" in capsys.readouterr().err
    assert toy_model.add_style("few", texts[:10]).quality["added"] == {"few": {"sentences": 0}}
    assert "too few to check" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "attribute"), [("formal", None), ("Formal", None), ("x", "tone")])
def test_an_added_style_takes_the_place_of_one_that_only_seq2seq_knows(
    toy_model, toy_corpus, tmp_path, capsys, name, attribute
):
    styles = ("informal", "formal", "past", "present")
    adapter = Seq2Seq(
        base.Name("nowhere", None, "0" * 64),
        {"targets": np.zeros((1, 4), np.float32)},
        styles,
        (styles[:2], styles[2:]),
        np.zeros((classifier.FEATURES, 4), np.float32),
    )
    both = dataclasses.replace(
        toy_model,
        attributes={**toy_model.attributes, "tone": styles[:2]},
        methods={"seq2seq": adapter, **toy_model.methods},
        examples={"informal": ["hi"]},
    )
    hedged = [s for s in toy_corpus.train.sentences if "seem" in s][:300]
    both.add_style(name, hedged, attribute).save(tmp_path)
    assert "drops the trained attribute 'tone' (informal, formal)" in capsys.readouterr().err
    model = jaxstyle.load(tmp_path)
    assert model.attributes == {**toy_model.attributes, attribute or name: (name,)}
    (result,) = model.rewrite(["the soup was bland ."], name, min_quality=0)
    assert (result.method, result.text) == ("edit", "the soup seemed bland .")
    assert model.methods["seq2seq"].can(Move(styles[2:], None, "present"))
    assert both.methods["seq2seq"].can(Move(styles[:2], None, "formal"))
    with pytest.raises(UserError, match="already has"):
        both.add_style("past", hedged)
