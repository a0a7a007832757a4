# ruff: noqa: E402
"""The PyTorch step is only a fair peer if it computes what ours computes."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

torch = pytest.importorskip("torch")

from benchmarks import adversarial, torch_cross_aligned, torch_training
from jaxstyle.methods.adversarial.cross_aligned import Architecture, CrossAligned, Inputs
from jaxstyle.nn.batches import ROW_LENGTH, SLOTS, Encoded, assemble
from jaxstyle.recipes.cross_aligned import Settings

torch.set_num_threads(1)

WORDS, COUNT, LENGTH = 20, 8, 5
SIZES = {"size": 6, "style_size": 3, "vector_size": 5, "filters": 2}


def test_losses_and_gradients_are_those_of_the_flax_model(float32, monkeypatch):
    monkeypatch.setattr(jax.random, "gumbel", lambda key, shape: jnp.zeros(shape))
    monkeypatch.setattr(torch_cross_aligned.CrossAligned, "noise", lambda _, *s: torch.zeros(s))
    rng, settings = np.random.default_rng(0), Settings(**SIZES, dropout=0, temperature=0.5)
    sentences = Encoded.from_ids(rng.integers(3, WORDS, (COUNT, LENGTH)).tolist())
    index = np.full((4, SLOTS), -1)
    index[:, :2] = [[0, 1], [4, 5], [2, 3], [6, 7]]
    inputs = Inputs(assemble(sentences, index), np.tile(np.arange(ROW_LENGTH), (4, 1)))
    module = CrossAligned(Architecture(**SIZES), WORDS, False, 0, 0.5, settings.feedback)
    arguments = (jax.device_put(inputs), jax.random.split(jax.random.PRNGKey(0), 4))
    shapes = jax.eval_shape(module.init, jax.random.key(0), *arguments)["params"]
    params = jax.tree.map(lambda x: rng.normal(0, 0.5, x.shape).astype(np.float32), shapes)

    def total(params):
        terms = module.apply({"params": params}, *arguments)
        means = {name: term.total / term.size for name, term in terms.items()}
        weights = [settings.adversarial_weight if "adversarial" in name else 1 for name in means]
        return sum(map(jnp.multiply, weights, means.values())), means

    gradients, expected = jax.jit(jax.grad(total, has_aux=True))(params)
    model = torch_cross_aligned.CrossAligned(params, settings)
    tokens = torch.tensor(sentences.ids.reshape(COUNT, -1).T).long()
    terms = model(tokens, torch.arange(WORDS), torch.zeros(WORDS), tokens)
    model.gradients(terms)
    for name, term in terms.items():
        assert term.item() == pytest.approx(float(expected[name]), rel=1e-4), name
    wanted = torch_cross_aligned.CrossAligned(gradients, settings).state_dict()
    for name, weight in model.named_parameters():
        if "bias_hh" not in name:  # Flax has a third of that bias.
            np.testing.assert_allclose(weight.grad, wanted[name], atol=1e-4, err_msg=name)


def test_both_frameworks_are_timed(toy_folders, monkeypatch):
    monkeypatch.setattr(torch_training, "tune_process", lambda: None)  # It cannot be undone.
    flags = adversarial.Flags(data=str(toy_folders["tense"]), steps=1, repeats=1, **SIZES)
    rates = adversarial.measure(flags)["tokens_a_second"]
    assert [name.split(",")[0] for name in rates] == ["jaxstyle", "PyTorch", "PyTorch"]
    assert min(rates.values()) > 0
