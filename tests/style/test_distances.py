import numpy as np
import pytest

from jaxstyle import style

WIDTH = 96
SCALES = np.geomspace(1, 0.2, WIDTH)
KNOWN = style.from_covariance(np.zeros(WIDTH), np.diag(SCALES**2))


def fitted(seed, count, shift=0.0, shrinkage=0.0):
    z = np.random.default_rng(seed).normal(size=(count, WIDTH)) * SCALES + shift
    return style.fit(z, shrinkage, KNOWN)


@pytest.mark.parametrize(
    ("first", "second", "shrinkage"),
    [(750, 750, 0), (30, 30, 0), (96, 96, 0), (50, 5000, 0), (200, 200, 0.7), (200, 200, 1)],
)
def test_the_floor_is_the_distance_between_samples_of_one_style(first, second, shrinkage):
    a, b = fitted(1, first, shrinkage=shrinkage), fitted(2, second, shrinkage=shrinkage)
    assert style.distance_floor(a, b) == pytest.approx(style.distance(a, b, False), rel=0.15)
    assert style.distance(a, b) == pytest.approx(style.distance(b, a), abs=1e-5)


def test_the_corrected_distance_finds_a_small_shift_and_none_where_there_is_none():
    a, same, shifted = fitted(1, 750), fitted(2, 750), fitted(2, 750, 1 / WIDTH**0.5)
    assert style.distance(a, shifted, corrected=False) > 1.3
    assert style.distance(a, shifted) == pytest.approx(1, abs=0.1)
    assert style.distance(a, same) < 0.3


def test_a_known_style_has_no_error_of_its_own():
    sample = fitted(3, 100)
    assert style.distance_floor(KNOWN, KNOWN) == 0
    floor = style.distance_floor(KNOWN, sample)
    assert floor == pytest.approx(style.distance(KNOWN, sample, False), rel=0.1)
    stored = style.from_covariance(sample.mean, sample.covariance, sample.count)
    assert style.distance_floor(KNOWN, stored) == floor


def test_styles_that_never_vary_have_no_floor_between_equals():
    point = style.fit(np.ones((5, 3)))
    assert style.distance_floor(point, point) == style.distance(point, point) == 0
