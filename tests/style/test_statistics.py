import functools

import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxstyle import style
from jaxstyle.runtime.errors import UserError

Z = np.random.default_rng(0).normal(2.0, 3.0, (60, 5))


def assert_describes(moments, z, tolerance=1e-10):
    assert moments.count == len(z)
    np.testing.assert_allclose(moments.mean, z.mean(axis=0), atol=tolerance)
    np.testing.assert_allclose(moments.scatter / (len(z) - 1), np.cov(z.T), atol=tolerance)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.integers(0, len(Z)), max_size=6), st.randoms(use_true_random=False))
def test_any_split_merged_in_any_order_gives_the_whole(cuts, random):
    batches = np.split(Z, sorted(cuts))
    random.shuffle(batches)
    assert_describes(functools.reduce(style.merge, map(style.moments, batches)), Z)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("shape", [(200_000, 3), (2500, 300), (2048, 257)])
def test_an_input_of_several_blocks_gives_the_whole(shape, order):
    z = np.random.default_rng(1).normal(size=shape) + np.linspace(0, 9, shape[0])[:, None]
    found = style.moments(np.asarray(z, order=order))
    assert_describes(found, z)
    np.testing.assert_array_equal(found.scatter, found.scatter.T)


@pytest.mark.parametrize("apart", [slice(0), slice(1), slice(500), slice(None, None, 235)])
@pytest.mark.parametrize("offset", [0, 10**12])
def test_the_scatter_has_float64_accuracy_whichever_vectors_lie_apart(apart, offset):
    """Every 235th is just what the first guess at the mean reads."""
    whole = np.random.default_rng(2).integers(-100, 100, (30_000, 2))
    whole[apart] += 10**6
    exact = whole.astype(object)
    scatter = (len(exact) * exact.T @ exact - np.outer(exact.sum(0), exact.sum(0))) / len(exact)
    error = style.moments(whole + offset).scatter - scatter.astype(float)
    assert np.abs(error).max() < 1e-13 * scatter.max()


def test_a_constant_dimension_has_no_scatter_at_all():
    z = np.random.default_rng(3).normal(size=(5000, 3))
    z[:, 1] = 1e9 / 7
    found = style.moments(z)
    assert found.mean[1] == 1e9 / 7 and not found.scatter[1].any()


def test_a_large_mean_does_not_swamp_the_variance():
    merged = style.merge(style.moments(Z[:25] + 1e8), style.moments(Z[25:] + 1e8))
    np.testing.assert_allclose(merged.scatter, style.moments(Z).scatter, atol=1e-4)


@pytest.mark.parametrize("dtype", [jnp.bfloat16, jnp.float32, jnp.int8])
def test_narrow_types_are_summed_in_float64(dtype):
    z = jnp.asarray(Z, dtype)
    assert_describes(style.moments(z), np.asarray(z).astype(np.float64))


def test_the_input_is_left_alone():
    z = Z.copy()
    style.moments(z)
    np.testing.assert_array_equal(z, Z)


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("row", [0, 150_000, 150_001])
@pytest.mark.filterwarnings("error")
def test_a_non_finite_vector_is_named(value, row):
    z = np.zeros((160_000, 2))
    z[row, 1], z[-1, 1] = value, -value
    with pytest.raises(UserError, match=f"Vector {row} contains NaN or infinity"):
        style.moments(z)


@pytest.mark.parametrize(
    ("z", "message"),
    [(Z[0], "shape"), (Z[None], "shape"), (Z[:, :0], "shape"), (Z * 1j, "real"), ([["a"]], "real")],
)
def test_what_is_not_a_table_of_numbers_is_refused(z, message):
    with pytest.raises(UserError, match=message):
        style.moments(z)


def test_different_widths_do_not_merge():
    with pytest.raises(UserError, match="5 and of 1 dimensions"):
        style.merge(style.moments(Z), style.moments(Z[:, :1]))
