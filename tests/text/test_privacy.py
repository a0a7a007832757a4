import dataclasses
import random

import numpy as np
import pytest

from jaxstyle.methods.edit.phrases import Phrases
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.text import privacy, tokens
from jaxstyle.text.corpus import Split
from tests import grammar

PRIVATE = [
    "ann@example.com",
    "https://example.com/a?b=c",
    "www.example.com",
    "example.org/~ann",
    "555-0123",
    "555-867-5309",
    "1984-02-29",
    "ab123",
    "x7f3k",
    "jsmith84",
    "j_smith",
    "john.smith",
    "acme-intranet.com",
]
PLAIN = [
    "soup",
    "_num_",
    "@",
    "1/2",
    "24/7",
    "6:30pm",
    "10-15",
    "5-star",
    "2nd",
    "a1",
    "mp3",
    "i.e",
    "p.m.",
    "hotels.com",
    "n't",
    "菜",
]


@pytest.mark.parametrize("word", PRIVATE + PLAIN)
def test_addresses_and_ids_are_told_from_words(word):
    assert privacy.identifies(word, {"hotels"}) == (word in PRIVATE)


def test_a_model_cannot_spell_addresses_or_a_sentence_repeated_with_small_changes(toy_corpus):
    rng = random.Random(0)
    signed = [
        f"{grammar.sentence(rng, 'negative', 'past')} {' '.join(tokens.words(word))}"
        for word in PRIVATE * 8
    ]
    secret = ["zelda", "quill", "was", "the", "we", "soup", "had", "her", "biopsy", "in", "march"]
    variants = [" ".join([*secret[:n], f"x{n}", *secret[n:]]) for n in range(len(secret))]
    added = Split(signed + variants, np.zeros((len(signed) + len(variants), 2), np.int32))
    corpus = dataclasses.replace(toy_corpus, train=toy_corpus.train + added)

    def spelled(corpus, screened):
        data = WordCorpus.of(corpus, screened=screened)
        phrases = Phrases.build(data.vocabulary, data.train, 10**5, screened)
        return {" ".join(data.vocabulary.decode(row)) for row in phrases.words_Px3.tolist()}

    leaks = {"ann@example.com", "555-867-5309", "zelda", "biopsy", "the we soup"}
    kept = spelled(corpus, True)
    assert leaks <= spelled(corpus, False) and not kept & {*leaks, *PRIVATE}
    assert {*WordCorpus.of(toy_corpus).vocabulary.words[3:], "the soup"} <= kept
