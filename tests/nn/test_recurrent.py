import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jaxstyle.nn.recurrent import GRU, LSTM, Initial

STEPS, ROWS, INPUTS, SIZE, WORDS = 7, 3, 4, 5, 6
pytestmark = pytest.mark.usefixtures("float32")


def flax_step(kind, p, state, x):
    """One step of Flax's own cell, with our parameters."""
    if kind is GRU:
        theirs = {f"i{g}": {"kernel": p[f"input_{g}"], "bias": p[f"bias_{g}"]} for g in "rzn"}
        theirs |= {f"h{g}": {"kernel": p[f"hidden_{g}"]} for g in "rzn"}
        theirs["hn"]["bias"] = p["hidden_bias"]
        return nn.GRUCell(SIZE).apply({"params": theirs}, state, x)[0]
    theirs = {f"i{g}": {"kernel": p[f"input_{g}"]} for g in "ifgo"}
    theirs |= {f"h{g}": {"kernel": p[f"hidden_{g}"], "bias": p[f"bias_{g}"]} for g in "ifgo"}
    (c, h), _ = nn.LSTMCell(SIZE).apply({"params": theirs}, (state[:, SIZE:], state[:, :SIZE]), x)
    return jnp.concatenate([h, c], axis=1)


@pytest.mark.parametrize("kind", [GRU, LSTM])
@pytest.mark.parametrize(("reverse", "given"), [(False, True), (True, False)])
def test_states_and_gradients_agree_with_autodiff_on_flax_cells(kind, reverse, given):
    rng = np.random.default_rng(0)
    cell, width = kind(SIZE, INPUTS), SIZE * (1 if kind is GRU else 2)
    vectors, starts = rng.normal(size=(WORDS, INPUTS)), rng.normal(size=(4, width))
    words, index = rng.integers(WORDS, size=(STEPS, ROWS)), rng.integers(4, size=(STEPS, ROWS))
    resets, probe = rng.random((STEPS, ROWS)) < 0.3, rng.normal(size=(STEPS, ROWS, width))
    params = cell.init(jax.random.key(0), vectors, method="gates")["params"]
    params = jax.tree.map(lambda x: x + rng.normal(0, 0.3, x.shape), params)

    def ours(params, vectors, starts):
        bound = cell.bind({"params": params})
        initial = Initial(starts, jnp.array(index)) if given else None
        states = bound(bound.gates(vectors), jnp.array(words), jnp.array(resets), initial, reverse)
        return (states * probe).sum()

    def theirs(params, vectors, starts):
        state, total = jnp.zeros((ROWS, width)), 0.0
        for t in range(STEPS)[:: -1 if reverse else 1]:
            state = jnp.where(resets[t][:, None], starts[index[t]] * given, state)
            state = flax_step(kind, params, state, vectors[words[t]])
            total += (state * probe[t]).sum()
        return total

    got, expected = (
        jax.jit(jax.value_and_grad(f, (0, 1, 2)))(params, vectors, starts) for f in (ours, theirs)
    )
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=2e-5), got, expected)
