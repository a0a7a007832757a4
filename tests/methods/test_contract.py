"""One contract for every transfer method. A new one needs a fixture and a row of `EXPECTED`."""

import pickle
import random
import re
from typing import NamedTuple

import jax
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxstyle.methods import METHODS
from jaxstyle.recipes import assembly, style_embedding
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import read_corpus
from jaxstyle.text.edits import apply_edits
from tests import grammar


class Expected(NamedTuple):
    """What a method can do, once it is trained on the generated grammar.

    Attributes:
        fixture: Gives a model that has it.
        right: The least share of rewrites that change the style and nothing else.
        moved: The least share that have a word of the target style, with no gate.
        weak: A strength at which it changes little.
        programs: The most that it compiles in twenty varied calls, and in twenty more.
    """

    fixture: str
    options: set[str]
    attributes: tuple[str, ...]
    adds_styles: bool
    right: float
    moved: float = 0.85
    weak: float = 0.02
    programs: tuple[int, int] = (10, 0)


BOTH = ("sentiment", "tense")
EXPECTED = {
    "seq2seq": Expected(
        "seq2seq_model",
        {"strength", "beam"},
        BOTH,
        adds_styles=False,
        right=0.9,
        weak=1e-5,
        programs=(16, 2),
    ),
    "edit": Expected(
        "toy_model", {"strength"}, BOTH, adds_styles=True, right=0.95, programs=(17, 0)
    ),
    "ns": Expected("toy_model", {"strength", "beam"}, BOTH, adds_styles=True, right=0.55),
    "adversarial": Expected(
        "adversarial_model", {"beam"}, ("sentiment",), adds_styles=False, right=0.1, moved=0.5
    ),
}


@pytest.fixture(scope="module")
def adversarial_model(toy_folders):
    data = WordCorpus.of(read_corpus([str(toy_folders["sentiment"])]))
    tiny = style_embedding.Settings(
        size=24, style_size=8, vector_size=16, epochs=40, learning_rate=1e-2, readout_factor=2
    )
    return assembly.assemble(data.corpus, {"adversarial": style_embedding.train(data, tiny)}, {})


@pytest.fixture(scope="module")
def model(request, method):
    return request.getfixturevalue(EXPECTED[method].fixture)


def methods(that=lambda expected: True):
    names = [name for name, expected in EXPECTED.items() if that(expected)]
    return pytest.mark.parametrize("method", names, scope="module")


def right(source, output, old, new):
    styles = grammar.styles_of(source) - set(old) | set(new)
    return grammar.styles_of(output) == styles and grammar.content_of(output) == grammar.content_of(
        source
    )


def share_right(sources, outputs, old, new):
    return sum(right(*pair, old, new) for pair in zip(sources, outputs, strict=True)) / len(sources)


def test_every_method_is_under_the_contract():
    assert EXPECTED.keys() == METHODS.keys()


@methods()
def test_style_flips_and_everything_else_stays(model, toy_corpus, method):
    expected = EXPECTED[method]
    for styles in map(grammar.ATTRIBUTES.get, expected.attributes):
        for old, new in (styles, styles[::-1]):
            sources = toy_corpus.sentences("test", old)
            outputs = model.transfer(sources, new, method=method)
            ungated = model.transfer(sources, new, method=method, min_quality=0)
            moved = sum(new in grammar.styles_of(output) for output in ungated)
            assert share_right(sources, outputs, [old], [new]) >= expected.right, new
            assert moved >= expected.moved * len(outputs), new


@methods(lambda expected: expected.attributes == BOTH)
def test_styles_compose(model, toy_corpus, method):
    sources = toy_corpus.sentences("test", "negative")
    outputs = model.transfer(sources, "positive,past", method=method, min_quality=0)
    assert share_right(sources, outputs, ["negative", "present"], ["positive", "past"]) >= 0.6


@methods()
@pytest.mark.parametrize("option", ["strength", "beam"])
def test_an_option_that_a_method_lacks_is_an_error(model, method, option):
    texts, options = ["the soup was bland ."], {"method": method, option: 2, "min_quality": 0}
    if option in EXPECTED[method].options:
        assert model.transfer(texts, "positive", **options) != texts
    else:
        with pytest.raises(UserError, match=f"The {method} method has no {option}"):
            model.transfer(texts, "positive", **options)


@methods(lambda expected: "strength" in expected.options)
def test_more_strength_changes_more(model, toy_corpus, method):
    sources = toy_corpus.sentences("test", "negative")

    def changed_words(strength):
        outputs = model.transfer(
            sources, "positive", method=method, strength=strength, min_quality=0
        )
        pairs = zip(sources, outputs, strict=True)
        return sum(len(set(source.split()) ^ set(output.split())) for source, output in pairs)

    weak, usual, strong = map(changed_words, (EXPECTED[method].weak, 1, 8))
    assert weak < usual / 2 and usual <= strong


@methods()
def test_text_in_the_target_style_and_strength_zero_change_nothing(model, toy_corpus, method):
    texts = [*toy_corpus.sentences("test", "positive"), "", "  "]
    results = model.rewrite(texts, "positive", method=method)
    assert [(r.text, r.status, r.edits) for r in results] == [(t, "already", []) for t in texts]
    assert min(result.confidence for result in results) > 0.5
    assert model.transfer(texts, "negative", method=method, strength=0) == texts


@methods()
def test_a_result_does_not_depend_on_its_neighbours(model, toy_corpus, method):
    texts = toy_corpus.sentences("test", "negative")
    together = model.transfer(texts, "positive", method=method)
    assert model.transfer(texts[::-1], "positive", method=method) == together[::-1]
    assert model.transfer(texts[3:4], "positive", method=method) == together[3:4]


@methods()
def test_text_that_the_model_cannot_read_comes_back_as_failed(model, method):
    (result,) = model.rewrite(["汤很冷。"], "positive", method=method)
    assert (result.text, result.status) == ("汤很冷。", "failed")


@methods()
def test_the_n_best_are_distinct_and_led_by_the_best(model, method):
    (result,) = model.rewrite(["the soup was bland ."], "positive", method=method, n_best=3)
    assert result.alternatives[0] == result.text and result.confidence > 0.9
    assert 2 <= len(set(result.alternatives)) == len(result.alternatives) <= 3


@methods()
def test_a_used_model_can_be_pickled(model, method):
    texts = ["The soup was bland."]
    outputs = model.transfer(texts, "positive", method=method)
    assert pickle.loads(pickle.dumps(model)).transfer(texts, "positive", method=method) == outputs


def test_raw_text_keeps_all_but_the_edits(toy_model):
    raw = "  The soup  WAS bland!\tWe loved the patio. Their chef Zoë was rude 😠"
    (result,) = toy_model.rewrite([raw], "present")
    expected = r"  The soup  IS bland!\tWe love the patio\. Their chef Zoë is rude 😠"
    assert re.fullmatch(expected, result.text)
    assert apply_edits(raw, result.edits) == result.text and len(result.edits) == 3


def test_a_long_sentence_is_rewritten_to_its_end(toy_model):
    clause = "the soup was bland"
    assert toy_model.transfer([", ".join([clause] * 40)], "present")[0].count("soup is bland") >= 38


PROSE = ["the soup was bland", "our waiter is rude", "we hated the patio", "slow", ".", ",", "🙂"]
PROTECTED = [
    *["12.50", "45 minutes", "$5", "http://a.b/bland", "rude@dirty.org", "stale.txt"],
    *["at Dirty Kitchen", "{rude}", "`was bland`", "&amp;", "<p class='dirty'>", "<br />"],
    *["\t", "\r\n", "\n- ", "\n1. ", "noisy office"],
]


@methods()
@given(
    parts=st.lists(st.tuples(st.sampled_from(PROSE), st.sampled_from(["", *PROTECTED])), max_size=6)
)
@settings(derandomize=True, max_examples=30, deadline=None, database=None)
def test_protected_spans_survive_in_order_and_edits_are_the_whole_change(model, method, parts):
    raw = " ".join(word for pair in parts for word in pair)
    (result,) = model.rewrite([raw], "positive", method=method, n_best=2, protect="noisy office")
    assert apply_edits(raw, result.edits) == result.text
    spans = re.compile("|".join(re.escape(span.removeprefix("at ")) for span in PROTECTED))
    for text in [result.text, *result.alternatives]:
        assert spans.findall(text) == spans.findall(raw)
        assert "_num_" not in text and "<unk>" not in text


@methods()
def test_text_among_markup_is_rewritten_as_it_is_alone(model, toy_corpus, method):
    texts = toy_corpus.sentences("test", "negative")
    outputs = model.transfer(texts, "positive", method=method)
    page = "<ul>\n<li>{}</li>\n</ul>"
    marked = model.transfer(map(page.format, texts), "positive", method=method)
    assert marked == list(map(page.format, outputs)) and outputs != texts


@methods(lambda expected: not expected.adds_styles)
def test_a_method_that_only_trains_says_that_it_cannot_add_a_style(model, toy_corpus, method):
    with pytest.raises(UserError, match=f"{method} learns one only by training"):
        model.add_style("new", toy_corpus.dev.sentences)


@methods(lambda expected: expected.adds_styles)
@pytest.mark.parametrize("paired", [False, True])
def test_a_style_added_from_examples_works(model, toy_corpus, method, paired):
    def examples(kind):
        sentences = toy_corpus.train.sentences
        return [s for s in sentences if ("seem" in s) == (kind == "hedged")][:300]

    added = model.add_style("hedged", examples("hedged"), "certainty")
    if paired:
        added = added.add_style("plain", examples("plain"), "certainty")
    sources = [s for s in toy_corpus.test.sentences if {"was", "is"} & set(s.split())]
    unsure = method == "ns" and not paired  # It can hardly tell a lone style from the corpus.
    outputs = added.transfer(sources, "hedged", method=method, min_quality=0 if unsure else None)
    assert sum("seem" in output for output in outputs) / len(outputs) > 0.6
    assert "certainty" not in model.attributes


def test_an_added_style_needs_a_new_name_and_enough_examples(toy_model, toy_corpus):
    with pytest.raises(UserError, match="already has"):
        toy_model.add_style("past", toy_corpus.dev.sentences)
    with pytest.raises(UserError, match="was trained"):
        toy_model.add_style("future", toy_corpus.dev.sentences, "tense")
    with pytest.raises(UserError, match="Only 1 distinct"):
        toy_model.add_style("odd", ["the soup was bland ."] * 50 + ["völlig unbekannt"])


@methods()
def test_inputs_of_any_length_and_number_share_a_few_compiled_programs(
    model, toy_corpus, method, caplog
):
    rng, pool = random.Random(0), toy_corpus.sentences("train", "negative")

    def compilations(calls):
        caplog.clear()
        with jax.log_compiles():
            for _ in range(calls):
                count = rng.choice([1, 2, 3, 7, 13, 29, 60]) + rng.randrange(3)
                texts = [" ".join(rng.sample(pool, rng.randint(1, 3))) for _ in range(count)]
                texts = [text.replace(" .", " and", rng.randrange(2)) for text in texts]
                model.transfer(texts, "positive", method=method)
            jax.jit(lambda x: x + 1)(0)  # Shows that the count sees a compilation.
        return caplog.text.count("Finished XLA compilation") - 1

    for most in EXPECTED[method].programs:
        assert 0 <= compilations(20) <= most
