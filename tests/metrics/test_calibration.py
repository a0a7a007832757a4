import numpy as np
import pytest

from jaxstyle.metrics import calibration


def test_auc_counts_ordered_pairs_and_halves_ties():
    assert calibration.auc([0.1, 0.5, 0.5, 0.9], [False, False, True, True]) == 3.5 / 4


def test_true_chances_have_little_error_and_sure_ones_much():
    chances = np.random.default_rng(0).random(20_000)
    right = np.random.default_rng(1).random(20_000) < chances
    assert calibration.error(chances, right) < 0.02
    assert calibration.error([1.0] * 20_000, right) == pytest.approx(0.5, abs=0.02)
