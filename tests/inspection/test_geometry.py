import dataclasses

import numpy as np
import pytest

from jaxstyle import inspection, style
from jaxstyle.inspection import figures, geometry
from jaxstyle.nn.batches import Encoded
from jaxstyle.runtime.errors import UserError


def test_styles_that_share_a_direction_get_the_same_sign():
    def along(*direction):
        return style.from_covariance([0, 0], np.outer(direction, direction) + 0.1 * np.eye(2))

    a, b, corpus = along(1, -0.9), along(0.9, -1), along(1, -0.99)
    assert a.eigenvectors[:, 0] @ b.eigenvectors[:, 0] < -0.99
    assert geometry.aligned(a, corpus)[0] @ geometry.aligned(b, corpus)[0] > 0.99


def test_the_ends_are_the_extreme_sentences_of_the_style(toy_model):
    operators, sentences = toy_model.methods["ns"], toy_model.examples["past"]
    past, matrix = operators.style("past"), inspection.style_matrices(toy_model)["past"]
    z = operators.codec.encode(Encoded.from_text(sentences, operators.vocabulary))
    neutral = np.asarray(style.neutralize(past, z))
    assert len(matrix.directions) == geometry.DIRECTIONS
    for direction, vector in zip(matrix.directions, matrix.eigenvectors, strict=False):
        places = neutral @ vector
        assert direction.high[0] == (
            pytest.approx(places.max(), abs=0.02),
            sentences[places.argmax()],
        )
        assert direction.low[0] == (
            pytest.approx(places.min(), abs=0.02),
            sentences[places.argmin()],
        )
        share = vector @ past.covariance @ vector / np.trace(past.covariance)
        assert direction.share == pytest.approx(share)


def test_a_corpus_replaces_the_examples_of_the_styles_that_it_has(toy_model, toy_corpus):
    sentiment = dataclasses.replace(toy_corpus, attributes={"mood": ("negative", "glad")})
    matrices = inspection.style_matrices(toy_model, sentiment)
    assert matrices["negative"].sentences == len(toy_corpus.sentences("train", "negative"))
    assert matrices["past"].sentences == len(toy_model.examples["past"])
    foreign = dataclasses.replace(toy_corpus, attributes={"mood": ("sad", "glad")})
    with pytest.raises(UserError, match="none of the model's styles"):
        inspection.style_matrices(toy_model, foreign)


def test_a_style_added_from_past_sentences_lies_nearest_to_past(toy_model):
    table = inspection.distances(toy_model.add_style("bygone", toy_model.examples["past"]))
    np.testing.assert_array_equal(table, table.T)
    assert geometry.style_names(toy_model)[table[-1, :-1].argmin()] == "past"


def test_scaling_to_a_plane_is_torgersons_from_the_distances_alone():
    vectors = np.random.default_rng(0).normal(size=(8, 30)) + 3
    centring = np.eye(8) - 1 / 8
    squares = np.square(vectors[:, None] - vectors).sum(-1)
    values, axes = np.linalg.eigh(-centring @ squares @ centring / 2)
    expected = (axes * np.abs(values) ** 0.5)[:, :-3:-1]
    np.testing.assert_allclose(abs(figures.scaled_to_plane(vectors)), abs(expected), atol=1e-9)
