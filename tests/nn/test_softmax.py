import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from jaxstyle.nn import linear
from jaxstyle.nn.batches import ROW_LENGTH, SHARD_ROWS, Sampler
from jaxstyle.nn.softmax import Readout, argmax, top_k
from jaxstyle.runtime.errors import UserError


@pytest.mark.parametrize("z_weight", [0.0, 0.3])
def test_loss_and_gradient_agree_with_autodiff(float32, z_weight):
    rng = np.random.default_rng(0)
    params = {"rows": rng.normal(size=(9, 4)), "bias": rng.normal(size=9)}
    x, targets, probe = rng.normal(size=(2, 3, 4)), rng.integers(9, size=(2, 3)), rng.random((2, 3))

    def ours(params, x):
        return (
            Readout(9, 4, z_weight).bind({"params": params}).losses(x, targets, None) * probe
        ).sum()

    def plain(params, x):
        logits = x @ params["rows"].T + params["bias"]
        losses = optax.softmax_cross_entropy_with_integer_labels(logits, targets)
        return ((losses + z_weight * jax.nn.logsumexp(logits, axis=-1) ** 2) * probe).sum()

    got, expected = (jax.jit(jax.value_and_grad(f, (0, 1)))(params, x) for f in (ours, plain))
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=1e-5), got, expected)


@pytest.mark.parametrize("classes", [9, 1100])
def test_the_loss_alone_is_the_same_in_blocks(float32, classes):
    rng = np.random.default_rng(0)
    params = {"rows": rng.normal(size=(classes, 4)), "bias": rng.normal(size=classes)}
    x, targets = rng.normal(size=(2, 3, 4)), rng.integers(classes, size=(2, 3))
    losses = Readout(classes, 4, 0.3).bind({"params": params}).losses(x, targets, None)
    logits = x @ params["rows"].T + params["bias"]
    plain = optax.softmax_cross_entropy_with_integer_labels(logits, targets)
    np.testing.assert_allclose(losses, plain + 0.3 * jax.nn.logsumexp(logits, -1) ** 2, rtol=1e-5)


def test_the_sampled_softmax_has_no_gradient_at_the_true_distribution(float32):
    chances = 1 / np.arange(1, 5001) ** 1.2
    chances /= chances.sum()
    sampler, rng = Sampler(chances), np.random.default_rng(0)
    targets = rng.choice(len(chances), (8 * SHARD_ROWS, ROW_LENGTH), p=chances)
    sample = sampler(targets, rng)

    def pull_on_rare_words(sample):
        def loss(bias):
            readout = Readout(5000, 1).bind(
                {"params": {"rows": jnp.zeros((5000, 1)), "bias": bias}}
            )
            return readout.losses(jnp.zeros((*targets.shape, 1)), targets, sample).mean()

        return abs(jax.jit(jax.grad(loss))(np.log(chances))[500:].sum())

    assert sampler.size < 1000
    assert pull_on_rare_words(sample) < 0.015
    uncorrected = sample._replace(log_chance_GxC=0 * sample.log_chance_GxC)
    assert pull_on_rare_words(uncorrected) > 0.06


def test_argmax_takes_the_first_of_equals():
    x = np.random.default_rng(0).integers(50, size=(40, 333)).astype(np.float32)
    np.testing.assert_array_equal(argmax(jnp.array(x)), x.argmax(1))


def test_top_k_is_exact():
    x = jnp.array(np.random.default_rng(0).normal(size=(40, 333)))
    np.testing.assert_array_equal(top_k(x, 4), jax.lax.top_k(x, 4))


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-5), ("bfloat16", 0.1)])
def test_matmul_has_the_gradient_of_a_product(monkeypatch, precision, tolerance):
    monkeypatch.setenv("JAXSTYLE_PRECISION", precision)
    a, b, g = (
        np.random.default_rng(0).normal(size=s).astype("f") for s in [(5, 3), (3, 4), (5, 4)]
    )
    value, backward = jax.vjp(linear.matmul, a, b)
    for got, expected in zip((value, *backward(g)), (a @ b, g @ b.T, a.T @ g), strict=True):
        np.testing.assert_allclose(got, expected, atol=tolerance)


def test_a_cpu_without_bfloat16_instructions_stays_in_float32(monkeypatch):
    monkeypatch.delenv("JAXSTYLE_PRECISION", raising=False)
    monkeypatch.setattr(linear, "_has_bfloat16", lambda: False)
    assert linear.compute_dtype() == jnp.float32
    monkeypatch.setenv("JAXSTYLE_PRECISION", "int4")
    with pytest.raises(UserError, match="bfloat16 or float32"):
        linear.compute_dtype()
