"""One contract for every transfer method."""

import gc
import random
import re

import jax
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxstyle.runtime.errors import UserError
from jaxstyle.text.edits import apply_edits
from jaxstyle.text.files.lines import MAX_LINE_CHARACTERS
from tests import grammar

METHODS = pytest.mark.parametrize("method", ["edit", "ns"])
DIRECTIONS = [
    ("negative", "positive"),
    ("positive", "negative"),
    ("past", "present"),
    ("present", "past"),
]


def right(source, output, old, new):
    styles = grammar.styles_of(source) - set(old) | set(new)
    return grammar.styles_of(output) == styles and grammar.content_of(output) == grammar.content_of(
        source
    )


def share_right(sources, outputs, old, new):
    return sum(right(*pair, old, new) for pair in zip(sources, outputs, strict=True)) / len(sources)


@METHODS
@pytest.mark.parametrize(("old", "new"), DIRECTIONS)
def test_style_flips_and_everything_else_stays(toy_model, toy_corpus, method, old, new):
    sources = toy_corpus.sentences("test", old)
    outputs = toy_model.transfer(sources, new, method=method)
    assert share_right(sources, outputs, [old], [new]) >= (0.95 if method == "edit" else 0.55)
    assert sum(new in grammar.styles_of(output) for output in outputs) >= 0.85 * len(outputs)


@METHODS
def test_styles_compose(toy_model, toy_corpus, method):
    sources = toy_corpus.sentences("test", "negative")
    outputs = toy_model.transfer(sources, "positive,past", method=method)
    assert share_right(sources, outputs, ["negative", "present"], ["positive", "past"]) >= 0.6


@METHODS
def test_text_in_the_target_style_and_strength_zero_change_nothing(toy_model, toy_corpus, method):
    texts = [*toy_corpus.sentences("test", "positive"), "", "  "]
    results = toy_model.rewrite(texts, "positive", method=method)
    assert [(r.text, r.status, r.edits) for r in results] == [(t, "already", []) for t in texts]
    assert min(result.confidence for result in results) > 0.5
    assert toy_model.transfer(texts, "negative", method=method, strength=0) == texts


@METHODS
def test_a_result_does_not_depend_on_its_neighbours(toy_model, toy_corpus, method):
    texts = toy_corpus.sentences("test", "past")
    together = toy_model.transfer(texts, "present", method=method)
    assert toy_model.transfer(texts[::-1], "present", method=method) == together[::-1]
    assert toy_model.transfer(texts[3:4], "present", method=method) == together[3:4]


@METHODS
def test_text_that_the_model_cannot_read_comes_back_as_failed(toy_model, method):
    (result,) = toy_model.rewrite(["汤很冷。"], "positive", method=method)
    assert (result.text, result.status) == ("汤很冷。", "failed")


@METHODS
def test_the_n_best_are_distinct_and_led_by_the_best(toy_model, method):
    (result,) = toy_model.rewrite(["the soup was bland ."], "positive", method=method, n_best=3)
    assert result.alternatives[0] == result.text and result.confidence > 0.9
    assert 2 <= len(set(result.alternatives)) == len(result.alternatives) <= 3


def test_raw_text_keeps_all_but_the_edits(toy_model):
    raw = "  The soup  WAS bland!\tWe loved the patio. Their chef Zoë was rude 😠"
    (result,) = toy_model.rewrite([raw], "present")
    expected = (
        r"  The soup  (IS|SEEMS) bland!\tWe love the patio\. Their chef Zoë (is|seems) rude 😠"
    )
    assert re.fullmatch(expected, result.text)
    assert apply_edits(raw, result.edits) == result.text and len(result.edits) == 3


def test_a_long_sentence_is_rewritten_to_its_end(toy_model):
    clause = "the soup was bland"
    assert toy_model.transfer([", ".join([clause] * 40)], "present")[0].count("soup is bland") >= 38


PARTS = [
    "The soup",
    "was",
    "bland",
    "RUDE",
    "12.50",
    "naïve",
    "🙂",
    "http://a.b/c",
    ".",
    ",",
    " ",
    "\t",
]


@METHODS
@given(parts=st.lists(st.sampled_from(PARTS), max_size=25))
@settings(derandomize=True, max_examples=25, deadline=None)
def test_edits_are_the_whole_change_and_write_no_placeholder(toy_model, method, parts):
    raw = " ".join(parts)
    (result,) = toy_model.rewrite([raw], "positive", method=method)
    assert apply_edits(raw, result.edits) == result.text
    assert "_num_" not in result.text and "<" not in result.text
    if method == "edit":
        assert all(result.text.count(part) == raw.count(part) for part in PARTS[4:8])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"to": "formal"}, "no style 'formal'. It has: negative, positive, past, present"),
        ({"to": "past,present"}, "cannot be both"),
        ({"to": "past", "source": "negative"}, "no target"),
        ({"to": "past", "method": "magic"}, "no method 'magic'"),
        ({"to": "past", "strength": float("nan")}, "strength"),
        ({"to": "past", "beam": 0}, "beam"),
        ({"to": "past", "texts": "one string"}, "list of texts"),
        ({"to": "past", "texts": ["a" * 100_001]}, "limit"),
    ],
)
def test_mistakes_are_named(toy_model, options, message):
    with pytest.raises(UserError, match=message):
        toy_model.rewrite(**{"texts": [], **options})


@METHODS
@pytest.mark.parametrize("paired", [False, True])
def test_a_style_added_from_examples_works(toy_model, toy_corpus, method, paired):
    def examples(kind):
        sentences = toy_corpus.train.sentences
        return [s for s in sentences if ("seem" in s) == (kind == "hedged")][:300]

    model = toy_model.add_style("hedged", examples("hedged"), "certainty")
    if paired:
        model = model.add_style("plain", examples("plain"), "certainty")
    sources = [s for s in toy_corpus.test.sentences if {"was", "is"} & set(s.split())]
    outputs = model.transfer(sources, "hedged", method=method)
    assert sum("seem" in output for output in outputs) / len(outputs) > 0.6
    assert "certainty" not in toy_model.attributes


def test_an_added_style_needs_a_new_name_and_enough_examples(toy_model, toy_corpus):
    with pytest.raises(UserError, match="already has"):
        toy_model.add_style("past", toy_corpus.dev.sentences)
    with pytest.raises(UserError, match="was trained"):
        toy_model.add_style("future", toy_corpus.dev.sentences, "tense")
    with pytest.raises(UserError, match="Only 1 distinct"):
        toy_model.add_style("odd", ["the soup was bland ."] * 50 + ["völlig unbekannt"])


@METHODS
def test_inputs_of_any_length_and_number_share_a_few_compiled_programs(
    toy_model, toy_corpus, method, caplog
):
    rng, pool = random.Random(0), toy_corpus.sentences("train", "negative")

    def compilations(calls):
        caplog.clear()
        with jax.log_compiles():
            for _ in range(calls):
                count = rng.choice([1, 2, 3, 7, 13, 29, 60]) + rng.randrange(3)
                texts = [" ".join(rng.sample(pool, rng.randint(1, 3))) for _ in range(count)]
                texts = [text.replace(" .", " and", rng.randrange(2)) for text in texts]
                toy_model.transfer(texts, "positive", method=method)
            jax.jit(lambda x: x + 1)(0)  # Shows that the count sees a compilation.
        return caplog.text.count("Finished XLA compilation") - 1

    assert 0 <= compilations(20) <= 10
    assert compilations(20) == 0


def test_the_garbage_collector_is_left_as_it_was_found(toy_model):
    with pytest.raises(UserError, match="longer than"):
        toy_model.transfer(["a " * MAX_LINE_CHARACTERS], "past")
    assert gc.isenabled()
