import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jaxstyle import style
from jaxstyle.runtime.errors import UserError

Z = np.random.default_rng(0).normal(size=(300, 4))
COUNTS = np.round(50 * Z).astype(np.int64)
FAR = style.fit(Z + 1e9)


@pytest.mark.parametrize(
    "z",
    [
        *(Z + offset for offset in (1e4, 1e9, -1e9, np.array([0, 0, 1e9, 0]))),
        *(Z * scale for scale in (1e60, 1e-60)),
        *(COUNTS + offset for offset in (2**31, -(10**12))),
        (COUNTS + 10**12).astype(np.uint64),
        jnp.asarray(COUNTS + 10**9, jnp.int32),
        (Z + 1e9).tolist(),
    ],
)
def test_vectors_that_float32_cannot_hold_whiten_and_come_back(z):
    fitted = style.fit(z)
    neutral = style.neutralize(fitted, z)
    np.testing.assert_allclose(neutral.mean(axis=0), 0, atol=1e-4)
    np.testing.assert_allclose(np.cov(neutral.T), np.eye(4), atol=1e-6)
    for same in (style.stylize(fitted, neutral), style.apply(style.fit_map(fitted, fitted), z)):
        np.testing.assert_allclose(same, z, rtol=0, atol=1e-4 * fitted.eigenvalues[0] ** 0.5)


def test_float32_vectors_keep_their_spread_in_a_far_style():
    z = jnp.asarray(Z, jnp.float32)
    near = style.fit(z)
    by_map = style.apply(style.fit_map(near, FAR), z)
    for moved in (by_map, style.stylize(FAR, style.neutralize(near, z))):
        np.testing.assert_allclose(moved - 1e9, Z, atol=1e-4)


def test_a_far_style_is_traced_only_in_float64():
    for call in (
        lambda: jax.jit(style.neutralize)(FAR, Z + 1e9),
        lambda: jax.vmap(lambda z: style.stylize(FAR, z))(Z),
        lambda: jax.jit(style.apply)(style.fit_map(style.fit(Z), FAR), Z),
    ):
        with pytest.raises(UserError, match="jax_enable_x64"):
            call()
    with jax.enable_x64(True):
        neutral = jax.jit(style.neutralize)(FAR, Z + 1e9)
    np.testing.assert_allclose(np.cov(np.asarray(neutral).T), np.eye(4), atol=1e-6)


def test_a_large_constant_dimension_needs_no_float64():
    assert not style.fit(np.column_stack([Z, np.full(len(Z), 1e9)])).needs_float64


@pytest.mark.parametrize(
    ("z", "message"), [(COUNTS + 2**60, "rounded"), (COUNTS - 2**60, "rounded"), (Z * 1j, "real")]
)
def test_what_float64_cannot_hold_is_refused(z, message):
    for call in (style.fit, lambda z: style.neutralize(FAR, z)):
        with pytest.raises(UserError, match=message):
            call(z)


def test_a_style_is_fitted_where_jax_has_no_cpu(monkeypatch):
    def local_devices(backend):
        raise RuntimeError(f"Unknown backend {backend}. Available backends are ['cuda']")

    z = Z * [1, 1e-4, 10, 3]
    expected = style.fit(z)
    monkeypatch.setattr(jax, "local_devices", local_devices)
    for found, same in zip(*map(jax.tree.leaves, (style.fit(z), expected)), strict=True):
        np.testing.assert_allclose(found, same, rtol=1e-6, atol=1e-12)
