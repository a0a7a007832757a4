import numpy as np
import pytest

from experiments.style_matrix import figure_3, figures_1_2, tuning
from experiments.style_matrix.search import Setting


def test_matched_sentences_have_each_rating_at_one_length():
    rng = np.random.default_rng(0)
    ratings = rng.integers(4, size=500)
    lengths = rng.integers(6, size=500) + ratings
    places = figures_1_2.matched(ratings, lengths, rng)
    assert (ratings[places] == np.arange(4)).all() and not np.ptp(lengths[places], axis=1).any()
    assert len(np.unique(places)) == places.size > 100


@pytest.mark.parametrize("degrees", [0, 30])
def test_a_turned_second_eigenvector_is_found_and_only_then(degrees):
    rng, turn = np.random.default_rng(0), np.radians(degrees)
    z = rng.normal(size=(2000, 4, 4)) * [8, 4, 2, 1]
    z[:, 2:, 1:3] @= np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    results, _ = figures_1_2.compare(z.reshape(-1, 4), np.arange(8000).reshape(-1, 4), 49, rng)
    first, second = (results["tests"][rank]["polarity"] for rank in ("first", "second"))
    assert second["degrees"] == pytest.approx(degrees, abs=4) and abs(first["degrees"]) < 2
    assert (second["p"] < 0.05) == bool(degrees)


def test_the_rules_keep_to_scale_1_but_for_the_last():
    points = {(0, 1): (30, 80), (0.5, 1): (82, 25), (0.9, 1): (95, 10), (0, 2): (81, 40)}
    dev = {
        Setting(*at): {"accuracy": accuracy, "bleu": bleu, "g_score": (accuracy * bleu) ** 0.5}
        for at, (accuracy, bleu) in points.items()
    }
    assert tuning.choose(dev, 80) == {"best_g": (0, 1), "at_accuracy": (0.5, 1), "scaled": (0, 2)}
    assert tuning.choose(dev, 99)["at_accuracy"] == (0.9, 1)


def test_bleu_at_an_accuracy_is_interpolated_and_never_extrapolated():
    curve = [{"accuracy": 60, "bleu": 20}, {"accuracy": 20, "bleu": 60}]
    assert [figure_3.bleu_at(accuracy, curve) for accuracy in (10, 30, 70)] == [None, 50, None]
