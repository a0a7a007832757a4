import numpy as np
import pytest
import scipy.stats

from jaxstyle.metrics import bootstrap


def means(values, seed=0, resamples=2000):
    return bootstrap.resample_totals(values[:, None], resamples, (seed,))[:, 0] / len(values)


def test_the_interval_of_a_mean_is_the_normal_one():
    values = np.random.default_rng(0).normal(3, 2, 1500)
    resampled = means(values)
    assert resampled[0] == pytest.approx(values.mean())
    expected = scipy.stats.norm.interval(0.95, values.mean(), scipy.stats.sem(values))
    assert bootstrap.interval(resampled) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("gain", [0.0, 0.01, 0.05])
def test_the_paired_test_agrees_with_the_paired_t_test(gain):
    generator = np.random.default_rng(1)
    first = generator.normal(0, 5, 400)  # Sentences differ far more than the systems do.
    second = first + generator.normal(gain, 0.2, 400)
    expected = scipy.stats.ttest_rel(first, second).pvalue
    ours = bootstrap.paired_p_value(means(first), means(second))
    assert ours == pytest.approx(expected, abs=0.03)


def test_a_system_does_not_differ_from_itself():
    values = np.arange(50.0)
    assert bootstrap.paired_p_value(means(values), means(values)) == 1
