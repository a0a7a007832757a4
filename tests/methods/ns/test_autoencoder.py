import dataclasses

import jax
import numpy as np
import optax
import pytest

from jaxstyle.nn.batches import Encoded, Sampler
from jaxstyle.nn.codec import Codec
from jaxstyle.recipes import autoencoder
from jaxstyle.training import loop
from jaxstyle.training.step import Context

TINY = autoencoder.Settings(
    size=48, vector_size=24, epochs=30, learning_rate=1e-2, readout_factor=2
)


@pytest.mark.parametrize(
    "changes",
    [
        {"backwards": False},
        {"cell": "lstm", "size": 64},
        {"cell": "bigru", "sampling_per_epoch": 0.005},
    ],
    ids=["gru", "lstm", "bigru"],
)
def test_every_encoder_reconstructs_classifies_and_ignores_its_neighbours(toy_data, changes):
    settings = dataclasses.replace(TINY, **changes)
    codec, dev = autoencoder.train(toy_data, settings), toy_data.corpus.dev
    assert autoencoder.reconstruct(codec, toy_data, dev.sentences)[1] > 80
    z = codec.encode(toy_data.dev)
    assert z.shape[1] == settings.size
    for chances, labels in zip(codec.classify(z), dev.labels_NxA.T, strict=True):
        assert (chances.argmax(1) == labels)[labels >= 0].mean() > 0.95
    alone = codec.encode(Encoded.from_text(dev.sentences[7:8], toy_data.vocabulary))
    np.testing.assert_allclose(alone[0], z[7], atol=0.02)
    initial = autoencoder.prepare(toy_data, settings)[1]
    np.testing.assert_array_equal(codec.params["vectors"], initial["vectors"])


@pytest.mark.parametrize("rows", [64, 256])
def test_one_device_and_four_make_the_same_update(toy_data, float32, rows):
    settings = dataclasses.replace(TINY, rows=rows, sampling_per_epoch=0.3)
    _, params, objective, stream = autoencoder.prepare(toy_data, settings)
    stream.sampler, stream.steps_per_epoch = Sampler(np.bincount(toy_data.train.ids)), 1
    stream.sampler.size -= 10  # So that the shards' candidates differ.
    objective = dataclasses.replace(objective, optimizer=optax.sgd(0.5))
    one, four = (
        loop.train(params, [objective], stream, loop.Run(3), devices=jax.devices()[:count])
        for count in (1, 4)
    )
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=2e-6), one, four)
    assert abs(one["decoder"]["hidden_n"] - params["decoder"]["hidden_n"]).max() > 1e-3


def test_scheduled_sampling_starts_with_the_second_epoch(toy_data):
    def losses(sampling, steps):
        settings = dataclasses.replace(TINY, sampling_per_epoch=sampling)
        _, params, objective, stream = autoencoder.prepare(toy_data, settings)
        keys, loss = jax.random.split(jax.random.key(0), 64), jax.jit(objective.loss)
        terms = [loss(params, stream(0), Context(n, keys))["reconstruction"] for n in steps]
        return [float(term.total) for term in terms]

    (plain,), (first, later) = losses(0.0, [0]), losses(0.5, [0, 30])
    assert first == pytest.approx(plain, rel=1e-4) and later != pytest.approx(plain, rel=1e-3)


def test_without_a_classifier_there_are_no_heads(toy_data):
    module, params, *_ = autoencoder.prepare(
        toy_data, dataclasses.replace(TINY, classifier_weight=0)
    )
    assert Codec(module, params).classify(np.ones((1, 48))) == []
