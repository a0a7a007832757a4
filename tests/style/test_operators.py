import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import scipy.linalg
import scipy.stats

from jaxstyle import style
from jaxstyle.runtime.errors import UserError


def sample(seed, size=400, width=12, condition=100.0):
    """Vectors whose covariance has the given condition number, in a random basis."""
    rng = np.random.default_rng(seed)
    basis = scipy.stats.ortho_group.rvs(width, random_state=rng)
    scales = np.geomspace(1, condition**-0.5, width)
    return rng.normal(size=(size, width)) * scales @ basis + rng.normal(size=width)


def covariance(z):
    return np.cov(np.asarray(z, np.float64).T)


@pytest.mark.parametrize("condition", [1.0, 1e3, 1e6])
def test_operators_agree_with_scipy_in_float64(condition):
    z = sample(0, condition=condition)
    root = scipy.linalg.sqrtm(covariance(z))
    fitted = style.fit(z)
    np.testing.assert_allclose(fitted.covariance, covariance(z), atol=1e-13)
    with jax.enable_x64(True):
        neutral = scipy.linalg.solve(root, (z - z.mean(axis=0)).T).T
        np.testing.assert_allclose(style.neutralize(fitted, z), neutral, atol=1e-8)
        np.testing.assert_allclose(style.stylize(fitted, z), z @ root + z.mean(axis=0), atol=1e-10)


def test_wide_roots_agree_with_scipy():
    z = sample(0, size=1500, width=150, condition=1e6)
    fitted, root = style.fit(z), scipy.linalg.sqrtm(covariance(z))
    np.testing.assert_allclose(fitted.root, root, atol=1e-11)
    np.testing.assert_allclose(fitted.inverse_root @ root, np.eye(150), atol=1e-8)


def test_float32_whitening_holds_at_condition_one_million():
    z = sample(1, size=3000, width=300, condition=1e6).astype(np.float32)
    neutral = jax.jit(style.neutralize)(style.fit(z), z)
    assert neutral.dtype == jnp.float32
    assert np.abs(covariance(neutral) - np.eye(300)).max() < 1e-4
    assert np.abs(np.mean(neutral, axis=0)).max() < 1e-4


def test_fitting_leaves_x64_off():
    style.fit(sample(0))
    assert jnp.zeros(1).dtype == jnp.float32


def test_eigenvectors_are_ordered_and_signed():
    fitted = style.fit(sample(2))
    values, vectors = fitted.eigenvalues, fitted.eigenvectors
    np.testing.assert_allclose(values, scipy.linalg.eigvalsh(fitted.covariance)[::-1])
    np.testing.assert_allclose(fitted.covariance @ vectors, vectors * values, atol=1e-12)
    np.testing.assert_array_equal(vectors.max(axis=0), np.abs(vectors).max(axis=0))


@pytest.mark.parametrize("scale", [1e-12, 1.0, 1e12])
def test_fewer_samples_than_dimensions_whiten_within_their_span(scale):
    z = (sample(3, size=6) * scale).astype(np.float32)
    fitted = style.fit(z)
    neutral = style.neutralize(fitted, z)
    spectrum = scipy.linalg.eigvalsh(covariance(neutral))
    np.testing.assert_allclose(spectrum, [0] * 7 + [1] * 5, atol=1e-4)
    np.testing.assert_allclose(style.stylize(fitted, neutral), z, atol=1e-5 * scale)


def test_rounding_is_not_taken_for_variation():
    z = (sample(4)[:, :3] @ sample(5)[:3]).astype(np.float32)
    fitted = style.fit(z)
    reloaded = style.from_covariance(fitted.mean, fitted.covariance.astype(np.float32))
    assert np.count_nonzero(fitted.eigenvalues) == np.count_nonzero(reloaded.eigenvalues) == 3


def test_a_constant_dimension_maps_to_zero_and_comes_back():
    z = sample(4)
    z[:, 3] = 0.1
    fitted = style.fit(z)
    neutral = style.neutralize(fitted, z + np.eye(12)[3])
    np.testing.assert_allclose(covariance(neutral), np.diag(np.arange(12) != 3), atol=1e-4)
    np.testing.assert_allclose(neutral[:, 3], 0, atol=1e-5)
    np.testing.assert_allclose(style.stylize(fitted, neutral), z, atol=1e-5)


def test_identical_vectors_have_no_direction_at_all():
    fitted = style.fit(np.full((7, 3), 0.1))
    np.testing.assert_array_equal(style.neutralize(fitted, np.ones((2, 3))), 0)
    np.testing.assert_allclose(style.stylize(fitted, np.ones((2, 3))), 0.1)


def test_shrinkage_moves_towards_a_scaled_identity_or_the_prior():
    z, prior = sample(5), style.fit(sample(6))
    own = covariance(z)
    sphere = np.eye(12) * np.trace(own) / 12
    np.testing.assert_allclose(style.fit(z, 0.25).covariance, 0.75 * own + 0.25 * sphere)
    shrunk = style.fit(style.moments(z), 0.25, prior)
    np.testing.assert_allclose(shrunk.covariance, 0.75 * own + 0.25 * prior.covariance)
    np.testing.assert_allclose(shrunk.root @ shrunk.root, shrunk.covariance)
    np.testing.assert_allclose(shrunk.mean, z.mean(axis=0))


def test_shrinkage_whitens_unseen_vectors_better_from_few_examples():
    few, unseen = np.split(sample(7, condition=4.0), [14])

    def error(shrinkage):
        neutral = style.neutralize(style.fit(few, shrinkage), unseen)
        return np.linalg.norm(covariance(neutral) - np.eye(12))

    assert error(0.5) < error(0.0) / 4


def test_jit_vmap_and_pmap_change_nothing():
    z = sample(8, size=8 * jax.device_count() + 8)[8:]
    source, target = style.fit(sample(8)), style.fit(sample(9))

    def transfer(source, target, z):
        return style.stylize(target, style.neutralize(source, z))

    expected = transfer(source, target, z)
    shards = z.reshape(jax.device_count(), 8, 12)
    for actual in (
        jax.jit(transfer)(source, target, z),
        jax.vmap(transfer, (None, None, 0))(source, target, z),
        jax.pmap(transfer, in_axes=(None, None, 0))(source, target, shards),
    ):
        np.testing.assert_allclose(np.reshape(actual, z.shape), expected, atol=1e-5)


def test_the_gradient_is_the_precision_matrix_even_at_repeated_eigenvalues():
    fitted = style.from_covariance([1, 2, 3, 4], np.diag([4, 4, 0.25, 0]))

    def energy(fitted, z):
        return jnp.square(style.neutralize(fitted, z)).sum() / 2

    by_style, by_z = jax.grad(energy, (0, 1))(fitted, jnp.array([2.0, 4, 4, 9]))
    np.testing.assert_allclose(by_z, [0.25, 0.5, 4, 0], atol=1e-6)
    np.testing.assert_allclose(by_style.mean, -by_z)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda z: style.fit(z[:1]), "at least 2 samples.*got 1"),
        (lambda z: style.fit(z[:0]), "at least 2 samples.*got 0"),
        (lambda z: style.fit(z * np.nan), "NaN"),
        (lambda z: style.fit(z, 1.5), "between 0 and 1"),
        (lambda z: style.fit(z, np.nan), "between 0 and 1"),
        (lambda z: style.fit(z, 0.5, style.fit(z[:, :1])), "dimensions"),
        (lambda z: style.neutralize(style.fit(z), z[:, :1]), "1 and of 12 dimensions"),
        (lambda z: style.from_covariance(z[0], np.eye(3)), "shape"),
        (lambda z: style.from_covariance([0], [[np.inf]]), "NaN or infinity"),
        (lambda z: style.from_covariance([0, 0], [[1, 2], [2, 1]]), "negative eigenvalue"),
    ],
)
def test_bad_input_says_what_is_wrong(call, message):
    with pytest.raises(UserError, match=message):
        call(sample(0))


def test_the_text_stack_is_not_imported():
    code = "import sys; from jaxstyle import style; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"jaxstyle.text", "flax", "gensim", "regex", "orbax"} & set(modules)
