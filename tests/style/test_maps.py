import jax
import jax.numpy as jnp
import numpy as np
import pytest
import scipy.linalg

from jaxstyle import style
from jaxstyle.runtime.errors import UserError

RNG = np.random.default_rng(0)
X, Y = (RNG.normal(size=(200, 6)) @ RNG.normal(size=(6, 6)) + shift for shift in (1, -2))
SOURCE, TARGET = style.fit(X), style.fit(Y)
every_kind = pytest.mark.parametrize("kind", style.MAP_KINDS)


def moved(kind, strength=1.0):
    with jax.enable_x64(True):
        return np.asarray(style.apply(style.fit_map(SOURCE, TARGET, kind), X, strength))


@pytest.mark.parametrize(("kind", "spread_like"), [("ns", Y), ("ot", Y), ("mean", X)])
def test_mapped_vectors_have_the_promised_moments(kind, spread_like):
    np.testing.assert_allclose(moved(kind).mean(axis=0), Y.mean(axis=0))
    np.testing.assert_allclose(np.cov(moved(kind).T), np.cov(spread_like.T), atol=1e-9)


def test_ns_is_the_two_operators():
    expected = style.stylize(TARGET, style.neutralize(SOURCE, X))
    np.testing.assert_allclose(moved("ns"), expected, atol=1e-4)


def test_optimal_transport_agrees_with_scipy():
    root = scipy.linalg.sqrtm(np.cov(X.T))
    inverse = scipy.linalg.inv(root)
    expected = inverse @ scipy.linalg.sqrtm(root @ np.cov(Y.T) @ root) @ inverse
    np.testing.assert_allclose(style.fit_map(SOURCE, TARGET, "ot").matrix, expected, atol=1e-8)


def test_optimal_transport_moves_least_and_by_the_distance():
    def cost(kind):
        step = moved(kind) - X
        return np.square(step.mean(axis=0)).sum() + np.trace(np.cov(step.T))

    assert cost("ot") < cost("ns")
    assert cost("ot") == pytest.approx(style.distance(SOURCE, TARGET, corrected=False) ** 2)


def test_distance_has_its_closed_form_on_diagonal_styles():
    a = style.from_covariance([0, 0], np.diag([1, 0]))
    b = style.from_covariance([2, 0], np.diag([4, 4]))
    assert style.distance(a, b) == style.distance(b, a) == pytest.approx(3)
    assert style.distance(SOURCE, SOURCE) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("kind", ["ns", "ot"])
def test_two_ill_conditioned_styles_still_match(kind):
    spectrum = np.geomspace(1, 1e-6, 6)
    source, target = (
        style.from_covariance(s.mean, s.eigenvectors * spectrum @ s.eigenvectors.T)
        for s in (SOURCE, TARGET)
    )
    whitened = source.root @ style.fit_map(source, target, kind).matrix @ target.inverse_root
    np.testing.assert_allclose(whitened.T @ whitened, np.eye(6), atol=1e-8)


@every_kind
@pytest.mark.parametrize("size", [3, 200])
def test_a_style_mapped_to_itself_is_unchanged(kind, size):
    fitted = style.fit(X[:size])
    same = style.apply(style.fit_map(fitted, fitted, kind), X[:size])
    np.testing.assert_allclose(same, X[:size], atol=1e-5)


@every_kind
def test_strength_walks_the_line_from_source_to_result(kind):
    np.testing.assert_array_equal(moved(kind, 0.0), X)
    strengths = np.linspace(-1, 2, len(X))[:, None]
    np.testing.assert_allclose(moved(kind, strengths), X + strengths * (moved(kind) - X))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(6,), (5,), (6, 6), (2, 1)])
def test_strengths_belong_to_vectors_even_if_they_are_as_many_as_the_dimensions(shape, dtype):
    z = X[: np.prod(shape)].reshape(*shape, 6).astype(dtype)
    along, strengths = style.fit_map(SOURCE, TARGET), RNG.uniform(size=shape)
    expected = z + strengths[..., None] * (style.apply(along, z) - z)
    for given in (strengths, strengths.tolist(), strengths[..., None]):
        np.testing.assert_allclose(style.apply(along, z, given), expected, atol=1e-4)
    np.testing.assert_allclose(jax.jit(style.apply)(along, z, strengths), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("rows", "shape"), [(slice(5), (6,)), (slice(5), (4, 1)), (slice(6), (6, 6)), (0, (6,))]
)
def test_strengths_of_another_shape_are_refused(rows, shape):
    with pytest.raises(UserError, match="one for each vector"):
        style.apply(style.fit_map(SOURCE, TARGET), X[rows], np.ones(shape))


def test_stacked_maps_run_under_jit_and_vmap():
    maps = [style.fit_map(SOURCE, TARGET, kind) for kind in style.MAP_KINDS]
    stacked = jax.tree.map(lambda *leaves: jnp.stack(leaves), *maps)
    actual = jax.jit(jax.vmap(style.apply, (0, None, None)))(stacked, X, 0.5)
    np.testing.assert_allclose(actual, [moved(kind, 0.5) for kind in style.MAP_KINDS], atol=1e-4)


def test_the_derivative_in_strength_is_the_step():
    step = jax.jacrev(style.apply, 2)(style.fit_map(SOURCE, TARGET), X[0], 0.3)
    np.testing.assert_allclose(step, moved("ns")[0] - X[0], atol=1e-4)


def test_an_unknown_kind_lists_the_known_ones():
    with pytest.raises(UserError, match="ns, mean, ot"):
        style.fit_map(SOURCE, TARGET, "pca")


def test_styles_of_different_widths_have_no_map():
    with pytest.raises(UserError, match="6 and of 2 dimensions"):
        style.fit_map(SOURCE, style.fit(Y[:, :2]), "mean")
