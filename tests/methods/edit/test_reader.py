"""The reader's shared states and notes give what reading each sentence afresh does."""

import jax
import numpy as np
import pytest

from jaxstyle.methods.edit import fitting, network, reader
from jaxstyle.methods.edit.infiller import Architecture, Gaps, Infiller
from jaxstyle.nn.batches import ROW_LENGTH, Encoded, in_order
from jaxstyle.nn.linear import compute_dtype
from jaxstyle.text.vocabulary import END

MODULE = Infiller(Architecture(8, 4), 7, 7, (2, 3))


@pytest.fixture(scope="module")
def params():
    batch = next(in_order(Encoded.from_ids([[3]]), np.zeros((1, 2), np.int32)))
    gaps, rng = Gaps(batch.tokens_BxT, batch.tokens_BxT, None), np.random.default_rng(0)
    shapes = jax.eval_shape(MODULE.init, jax.random.key(0), batch, gaps)["params"]
    return jax.tree.map(lambda x: rng.normal(0, 0.5, x.shape).astype(np.float32), shapes)


@jax.jit
def afresh(params, tokens_NxT, labels_Nx2xA):
    net, tokens = MODULE.bind({"params": params}), tokens_NxT.T
    reading, offsets = net.read(tokens, tokens, net.tables()), net.style(labels_Nx2xA)
    left, right = net.gap_sides(reading)
    context = left + jax.numpy.roll(right, -1, axis=0)
    queries = (
        net.gap_query(context[:, :, None], offsets[:, :, 0]),
        net.next_query(reading.before_TxBxH[:, :, None], offsets[:, :, 1]),
    )
    fits = [net.log_chance(query, tokens[..., None]).swapaxes(0, 1) for query in queries]
    return fits, [jax.nn.log_softmax(each[:, 0]) for each in net.classify(reading, tokens)]


@pytest.mark.parametrize("capacity", [96, 2048])
def test_results_hold_as_the_memory_fills_and_labels_change(params, monkeypatch, capacity):
    monkeypatch.setattr(reader, "FEW", reader.FEW._replace(capacity=capacity))
    own, rng = (
        reader.Reader(MODULE, params, network.prepare(MODULE, params), 0),
        np.random.default_rng(1),
    )
    for _ in range(3):
        sizes = [0, ROW_LENGTH - 1, *rng.integers(1, 9, 38)]
        data = Encoded.from_ids(rng.integers(3, 6, size) for size in sizes)
        tokens, labels = data.padded(np.arange(40)), rng.integers(0, 2, (40, 2, 2), np.int32)
        labels[::2] = labels[0]
        (in_gap, in_turn), chances = afresh(params, tokens, labels)
        fits = own.map(fitting.fits, data, labels)
        close = {"atol": 2e-2 if compute_dtype() == "bfloat16" else 1e-4}
        np.testing.assert_allclose(fits[tokens > END, 0], in_gap[tokens > END], **close)
        np.testing.assert_allclose(fits[tokens >= END, 1], in_turn[tokens >= END], **close)
        found = own.map(reader.Held.classified, data)
        np.testing.assert_allclose(found, np.hstack(chances), **close)


def test_an_edit_costs_only_the_states_that_it_changes(params):
    own = reader.Reader(MODULE, params, network.prepare(MODULE, params), 0)
    old, new = (
        own.map(lambda held: (held.before_M, held.after_M), Encoded.from_ids([ids]))
        for ids in ([3, 4, 5, 6], [3, 6, 5, 6])
    )
    assert (old[0] == new[0]).tolist() == [True, True, False, False, False]
    assert (old[1] == new[1]).tolist() == [False, False, True, True, True]


def test_parts_cover_the_sentences_within_the_limit():
    lengths = np.random.default_rng(0).integers(1, ROW_LENGTH + 1, 500)
    for most in (96, 1000, 10**5):
        parts = [lengths[rows] for rows in reader.parts(lengths, most)]
        assert np.array_equal(np.concatenate(parts), lengths)
        assert all(0 < part.sum() <= most for part in parts)
