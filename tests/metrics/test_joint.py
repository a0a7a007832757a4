import json
import pathlib

import numpy as np
import pytest

from jaxstyle.metrics import joint
from jaxstyle.metrics.vectors import WordVectors

# Leaning from negative to positive, frequency, and vector.
TABLE = {
    "?": (0, 1e-6, [1, 1, 1]),
    "the": (0, 0.05, [0, 0, 1]),
    "was": (0, 0.03, [0, 0, 1]),
    "not": (0, 0.01, [0, 0, 1]),
    "waiter": (0, 1e-3, [0, 1, 0]),
    "chef": (0, 1e-3, [0, 1, 0]),
    "rude": (-4, 1e-3, [1, 0, 0]),
    "kind": (4, 1e-3, [1, 0, 0.5]),
    "tasty": (4, 1e-3, [0, 0, 1]),
    "rudeless": (4, 1e-3, [0, 0, 1]),
}
LEANINGS, FREQUENCIES, VECTORS = (np.array(c, float) for c in zip(*TABLE.values(), strict=True))
ROWS = {word: row for row, word in enumerate(TABLE)}
WORDS = joint.Words(WordVectors("toy", ROWS, VECTORS), FREQUENCIES, LEANINGS, 0)


def kept(output):
    changes = joint.content_changes("the waiter was rude", output, WORDS)
    return joint.content_kept(np.array([changes]))[0]


def test_content_ranks_edits():
    worse_and_worse = [
        "the waiter was rude",
        "the waiter was kind",
        "the waiter was tasty",
        "the waiter was tasty tasty tasty",
        "zzz qqq",
    ]
    scores = list(map(kept, worse_and_worse))
    assert scores[0] == 1 and scores[-1] == 0 and (np.diff(scores) < 0).all()
    assert kept("the chef was kind") < 0.5 * kept("the waiter was kind")
    assert kept("the waiter was rudeless") > kept("the waiter was tasty")


def test_a_style_word_is_stale_unless_its_own_clause_turns_it():
    def belief(phrases):
        return np.array([0.0 if "not" in phrase.split() else 1.0 for phrase in phrases])

    sentences = ["was rude , rude", "was rude , not kind", "was not rude", "was kind", ""]
    held = joint.source_style(sentences, WORDS, belief)
    np.testing.assert_allclose(joint.stale_share(held[:1], held), [1, 0.5, 0, 0, 0])


def test_style_shift_gives_a_copy_nothing():
    before, after = np.array([0.0, 0.9, 1.0, 0.5, 0.5]), np.array([1.0, 0.9, 1.0, 0.75, 0.1])
    np.testing.assert_allclose(joint.style_shift(before, after), [1, 0, 0, 0.5, 0])


def test_fluency_falls_with_one_misplaced_word_and_never_passes_the_sources():
    def fit(*surprisals):
        return np.array([joint.context_fit(np.array(surprisals), np.full(len(surprisals), 0.01))])

    source = fit(2.0, 2, 2, 2, 2, 2, 2, 2)
    assert joint.fluency_kept(source, fit(2.0, 2, 2, 9, 7, 2, 2, 2)) < 0.3
    assert joint.fluency_kept(source, source) == joint.fluency_kept(source, fit(0.1, 0.1)) == 1


@pytest.mark.parametrize("output, expected", [("b", "b ."), ("b !", "b !"), ("", "")])
def test_a_lost_full_stop_is_put_back(output, expected):
    assert joint.closed("a .", output) == expected


def test_the_constants_are_the_fitted_ones():
    path = pathlib.Path(__file__).parents[2] / "experiments/results/joint.json"
    fitted = json.loads(path.read_text())
    assert fitted["content_weights"] == list(joint.CONTENT_WEIGHTS)
    assert fitted["content_by_chance"] == joint.CONTENT_BY_CHANCE
    assert fitted["fluency_weights"] == list(joint.FLUENCY_WEIGHTS)
