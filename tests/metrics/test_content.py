import numpy as np
import pytest
from scipy.spatial import distance

from jaxstyle.metrics.content import content_cosine
from jaxstyle.metrics.vectors import WordVectors

VECTORS = WordVectors(
    "toy",
    {"soup": 0, "tea": 1, "was": 2, "good": 3, "bad": 4},
    np.array([[1.0, 0], [0, 2], [-1, 4], [9, 9], [-9, -9]]),
)


def cosine(source, output):
    return content_cosine([source], [output], VECTORS, {"good", "bad"})[0]


def test_matches_the_equations_worked_by_hand():
    expected = 1 - distance.cosine([-1, 0, 0, 2, 1, 4], [-1, 2, -0.5, 3, 0, 4])
    assert cosine("soup was good", "tea was good") == pytest.approx(expected)


def test_style_words_and_words_without_a_vector_do_not_count():
    assert cosine("soup was good", "soup was zzz bad") == pytest.approx(1)


@pytest.mark.parametrize(
    "source, output, expected", [("good", "bad", 1), ("soup", "bad", 0), ("good", "", 0)]
)
def test_sentences_with_nothing_left(source, output, expected):
    assert cosine(source, output) == expected
