import dataclasses

import numpy as np
import pytest

from jaxstyle.evaluation.judges import Judges
from jaxstyle.text.sentences import MAX_TOKENS
from tests import grammar


def test_the_classifier_learns_both_attributes(judges):
    assert judges.accuracy["sentiment"]["test"] > 97 and judges.accuracy["tense"]["test"] > 97
    sentences = ["the soup was tasty .", "the soup is stale ."]
    assert judges.style_probabilities(sentences, 0).argmax(1).tolist() == [1, 0]
    assert judges.style_probabilities(sentences, 1).argmax(1).tolist() == [0, 1]


def test_the_language_model_prefers_grammar_and_counts_the_end(judges):
    good, scrambled, unknown = judges.surprisals(
        ["the soup was tasty .", "soup the tasty was .", "the soup was qqq ."]
    )
    assert len(good) == 6 and good[-1] < 0.1
    assert good.sum() + 5 < min(scrambled.sum(), unknown.sum())
    assert judges.perplexity["test"] < 6


def test_a_verdict_does_not_depend_on_the_other_sentences(judges, toy_corpus):
    sentences = ["", "we loved the bar " * 20, *toy_corpus.test.sentences]
    surprisals, beliefs = judges.surprisals(sentences), judges.style_probabilities(sentences, 0)
    for row in (0, 1, 2, 77):
        alone = [sentences[row]]
        assert len(surprisals[row]) == len(alone[0].split()) + 1
        np.testing.assert_allclose(judges.surprisals(alone)[0], surprisals[row], atol=0.05)
        np.testing.assert_allclose(judges.style_probabilities(alone, 0)[0], beliefs[row], atol=0.01)


@pytest.mark.parametrize("word, style", [("rude", 0), ("friendly", 1)])
def test_the_end_of_a_long_sentence_is_read(judges, word, style):
    long = "the waiter " * MAX_TOKENS + f"was {word} ."
    assert judges.style_probabilities([long], 0).argmax() == style


def test_each_attribute_gets_its_own_lexicon(judges):
    for attribute, styles in enumerate(grammar.ATTRIBUTES.values()):
        assert judges.lexicon(attribute) == set().union(*(grammar.MARKERS[s] for s in styles))


def test_judges_are_cached_by_content(judges, toy_corpus, monkeypatch):
    accuracy, perplexity = judges.accuracy, judges.perplexity
    monkeypatch.setattr("jaxstyle.training.loop.train", lambda *_: pytest.fail("trained again"))
    renamed = dict(zip("ab", toy_corpus.attributes.values(), strict=True))
    again = Judges(dataclasses.replace(toy_corpus, attributes=renamed), judges.settings)
    assert again.accuracy["a"] == accuracy["sentiment"] and again.perplexity == perplexity

    shorter = toy_corpus.train.select(np.arange(len(toy_corpus.train)) > 0)
    other = Judges(dataclasses.replace(toy_corpus, train=shorter), judges.settings)
    assert other.folder != judges.folder
