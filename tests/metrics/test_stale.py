import numpy as np

from jaxstyle.metrics import stale


def test_a_style_word_is_stale_unless_its_own_clause_turns_it():
    def leanings(words):
        return np.array([{"rude": -4.0, "kind": 4.0}.get(word, 0.0) for word in words])

    def belief(phrases):
        return np.array([0.0 if "not" in phrase.split() else 1.0 for phrase in phrases])

    sentences = ["was rude , rude", "was rude , not kind", "was not rude", "was kind", ""]
    held = stale.source_style(sentences, leanings, belief)
    np.testing.assert_allclose(stale.share(held[:1], held), [1, 0.5, 0, 0, 0])
