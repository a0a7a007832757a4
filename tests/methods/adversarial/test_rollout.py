import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jaxstyle.methods.adversarial import rollout
from jaxstyle.nn import noise
from jaxstyle.nn.recurrent import GRU
from jaxstyle.text.vocabulary import END

STEPS, ROWS, INPUTS, SIZE, WORDS, TEMPERATURE = 6, 3, 4, 5, 7, 0.5


@pytest.mark.usefixtures("float32")
def test_states_and_gradients_agree_with_autodiff_on_the_plain_loop():
    rng, cell = np.random.default_rng(0), GRU(SIZE, INPUTS)

    def normal(*shape):
        return jnp.array(rng.normal(size=shape))

    params = cell.init(jax.random.key(0), normal(1, INPUTS), method="gates")
    starts = jnp.array(rng.random((STEPS, ROWS)) < 0.25).at[0].set(True)
    scales, probe = (normal(STEPS, ROWS, INPUTS), normal(STEPS, ROWS, SIZE)), normal(STEPS, ROWS, 1)

    def ours(params, rows, vectors, initial, offsets):
        weights = rollout.Weights.of(cell.bind(params), rows, vectors)
        steps = rollout.Steps(starts, initial, offsets, *scales)
        return (rollout.roll_out(TEMPERATURE, 1.0, weights, steps) * probe).sum()

    def plain(params, rows, vectors, initial, offsets):
        bound, h, x, total = cell.bind(params), 0.0, 0.0, 0.0
        for t in range(STEPS):
            x = jnp.where(starts[t, :, None], vectors[END], x) * scales[0][t]
            h = bound.step(jnp.where(starts[t, :, None], initial[t], h), bound.gates(x))
            x = jax.nn.softmax(((h * scales[1][t]) @ rows.T + offsets[t]) / TEMPERATURE) @ vectors
            total += (h * probe[t]).sum()
        return total

    inputs = (normal(WORDS, SIZE), normal(WORDS, INPUTS))
    inputs += (normal(STEPS, ROWS, SIZE), normal(STEPS, ROWS, WORDS))
    got, expected = (
        jax.jit(jax.value_and_grad(f, range(5)))(params, *inputs) for f in (ours, plain)
    )
    assert all(np.abs(leaf).max() > 1e-3 for leaf in jax.tree.leaves(expected))
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=1e-4, rtol=1e-4), got, expected)


def test_windowed_gumbel_noise_samples_the_softmax():
    chances, keys = np.array([0.6, 0.3, 0.1]), jax.random.split(jax.random.PRNGKey(0), 2000)
    chosen = (np.log(chances) + noise.windows(jax.random.gumbel, keys, 4, 3)).argmax(-1)
    for step in np.asarray(chosen):
        np.testing.assert_allclose(np.bincount(step) / len(step), chances, atol=0.04)
    scales = noise.dropout_scales(0.25, keys, 4, 3)
    assert (scales == 0).mean() == pytest.approx(0.25, abs=0.02)
    assert scales.mean() == pytest.approx(1, abs=0.03)
