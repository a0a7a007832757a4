# ruff: noqa: E402
"""The baseline is only fair if it computes what our model computes."""

import itertools
import json

import jax
import numpy as np
import pytest

torch = pytest.importorskip("torch")

from benchmarks import speed, torch_autoencoder, torch_training
from jaxstyle.methods.ns.autoencoder import Architecture, Autoencoder
from jaxstyle.nn.batches import Encoded, Sampler, in_order
from jaxstyle.recipes import autoencoder

torch.set_num_threads(1)  # Its threads spin, and crawl beside other test workers.

WORDS = 40


@pytest.fixture(scope="module")
def sentences():
    rng = np.random.default_rng(0)
    return Encoded.from_ids(rng.integers(3, WORDS, length) for length in rng.integers(1, 9, 20))


@pytest.mark.parametrize("backwards", [False, True])
def test_losses_and_gradients_are_those_of_the_flax_model(sentences, backwards, float32):
    rng = np.random.default_rng(1)
    labels = rng.integers(-1, [2, 3], (len(sentences), 2))
    [packed] = jax.device_put(list(in_order(sentences, labels)))
    module = Autoencoder(Architecture("gru", 6, 5, backwards), WORDS, (2, 3))
    shapes = jax.eval_shape(module.init, jax.random.key(0), packed)["params"]
    params = jax.tree.map(lambda x: rng.normal(0, 0.5, x.shape).astype(np.float32), shapes)

    def flax_loss(params):
        terms = module.apply({"params": params}, packed, 1.0).values()
        return sum(term.total / term.size for term in terms)

    expected, gradients = jax.jit(jax.value_and_grad(flax_loss))(params)
    model = torch_autoencoder.Autoencoder(params, backwards)
    wanted = torch_autoencoder.Autoencoder(gradients, backwards).state_dict()
    batch = torch_autoencoder.Batch.of(sentences, np.arange(len(sentences)))
    # With so few words every one is a candidate, so the sampled softmax is the full one.
    for sampler in (None, Sampler(np.ones(WORDS))):
        model.zero_grad()
        z = model.encode(batch)
        loss = model.reconstruction_loss(batch, z, sampler)
        loss = loss + model.classifier_loss(z, torch.tensor(labels))
        loss.backward()
        assert loss.item() == pytest.approx(float(expected), rel=1e-5)
        for name, weight in model.named_parameters():
            if weight.requires_grad and "bias_hh" not in name:  # Flax has a third of that bias.
                np.testing.assert_allclose(weight.grad, wanted[name], atol=1e-5, err_msg=name)


def test_each_weight_learns_at_the_rate_that_the_recipe_gives_it(toy_data):
    """Adam's first update is the learning rate, whatever the size of the gradient."""
    settings = autoencoder.Settings(size=32, vector_size=32)
    _, params, objective, _ = autoencoder.prepare(toy_data, settings)
    own = objective.own(params)

    @jax.jit
    def first_update(own):
        gradients = jax.tree.map(jax.numpy.ones_like, own)
        return objective.optimizer.update(gradients, objective.optimizer.init(own), own)[0]

    job = torch_training.Job(toy_data, settings, params, steps=100, steps_per_epoch=50, seed=0)
    model, before = job.model(), job.model().state_dict()
    next(torch_training.updates(job, model, None, "float32"))
    wanted = torch_autoencoder.Autoencoder(params | first_update(own), False).state_dict()
    for name, weight in model.named_parameters():
        if weight.requires_grad:
            rate = float(wanted[name].abs().max()) * float(objective.schedule(1 / job.steps))
            moved = (weight.detach() - before[name]).abs().max()
            assert float(moved) == pytest.approx(rate, rel=0.01), name


def test_an_epoch_holds_each_sentence_once_in_batches_of_even_size_and_like_length():
    lengths = np.random.default_rng(0).integers(2, 12, 5000)
    epoch = list(itertools.islice(torch_training.sorted_batches(lengths, 50.2, seed=0), 50))
    np.testing.assert_array_equal(np.sort(np.concatenate(epoch)), np.arange(5000))
    assert max(abs(lengths[batch].sum() - lengths.sum() / 50) for batch in epoch) < 12
    assert max(np.ptp(lengths[batch]) for batch in epoch) == 1


def test_all_systems_learn_and_their_transfers_agree(toy_folders, float32, monkeypatch):
    monkeypatch.setattr(torch_training, "tune_process", lambda: None)  # It cannot be undone.
    monkeypatch.setattr(torch_training, "PRECISIONS", ("float32",))
    flags = speed.Flags(str(toy_folders["tense"]), epochs=5, size=32, evaluations=3, sentences=200)
    results = json.loads(json.dumps(speed.measure(flags)))
    training = results["training"]
    for name in ("jaxstyle", "pytorch_sampled_softmax_tuned", "pytorch_full_softmax"):
        losses = [loss for _, loss in training[name]["seconds_and_cross_entropy"]]
        assert losses[-1] <= training["target_cross_entropy"] < losses[0]
    assert training["jaxstyle"]["compilation_seconds"] > 0
    for name in ("jaxstyle", "jaxstyle_whole_vocabulary"):
        assert results["transfer"][name]["percent_same_as_pytorch_float32"] >= 99


def test_a_given_models_transfer_is_timed_alone(
    toy_folders, toy_model_folder, float32, monkeypatch
):
    monkeypatch.setattr(torch_training, "tune_process", lambda: None)
    monkeypatch.setattr(speed, "SHORTLIST", 16)
    flags = speed.Flags(str(toy_folders["tense"]), sentences=100, model=str(toy_model_folder))
    ((name, results),) = speed.measure(flags).items()
    assert name == "transfer" and results["jaxstyle"]["percent_same_as_pytorch_float32"] >= 95
