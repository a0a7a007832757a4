import types

import jax
import numpy as np
import pytest

from jaxstyle.methods.edit.phrases import Phrases
from jaxstyle.methods.seq2seq import base
from jaxstyle.nn.batches import Sampler
from jaxstyle.recipes import adapter, cross_aligned, editor
from jaxstyle.text.pairs import Pair
from jaxstyle.training import shards
from tests import hosts_job, tiny_bart


@pytest.fixture(scope="module")
def streams(toy_data, tiny_base):
    """Each recipe's batches, of three shards or nearly."""
    words, phrases = (
        toy_data.batches(192, 1),
        Phrases.build(toy_data.vocabulary, toy_data.train, 50),
    )
    words.sampler.size -= 10  # So that the shards' candidates differ.
    texts = zip(*tiny_bart.pairs("tense", 60).values(), strict=True)
    pairs = [Pair(old, new, "past", "present") for old, new in texts]
    examples = adapter.examples(base.find(tiny_base), ["past", "present"], pairs)
    full = cross_aligned.Settings(rows=168, sampled_softmax=False, shuffle=2)
    return {
        "words": words,
        "editor": editor.Stream(words, phrases, Sampler(np.ones(len(phrases)))),
        "cross-aligned": cross_aligned.Stream(toy_data, full, 1),
        "frozen": cross_aligned.Stream(
            toy_data, cross_aligned.Settings(rows=192), 1, hosts_job.Lengths()
        ),
        "adapter": adapter.Stream(examples, 12, 1),
    }


@pytest.mark.parametrize("count", [2, 3, 12])
@pytest.mark.parametrize("name", ["words", "editor", "cross-aligned", "frozen", "adapter"])
def test_the_parts_of_any_number_of_hosts_make_up_the_batch(streams, name, count):
    stream = streams[name]
    assert isinstance(stream, shards.Divisible)
    each = stream.rows // count
    parts = [stream.part(5, range(n * each, (n + 1) * each)) for n in range(count)]
    joined = jax.tree.map(lambda *arrays: np.concatenate(arrays), *parts)
    jax.tree.map(np.testing.assert_array_equal, joined, stream(5))
    assert len(jax.tree.leaves(joined)[0]) == stream.rows


def test_each_shard_has_random_draws_of_its_own(streams):
    first, second, _ = np.split(streams["editor"](5)[1].lengths_BxT, 3)
    assert (first != second).mean() > 0.3


def test_a_frozen_encoders_vectors_are_those_of_the_batchs_sentences(streams, toy_data):
    batch, _, z_BxKxD = streams["frozen"](5)
    used, expected_NxD = batch.index_BxK >= 0, hosts_job.Lengths().encode(toy_data.train)
    np.testing.assert_array_equal(z_BxKxD[used], expected_NxD[batch.index_BxK[used]])
    assert not used.all() and not z_BxKxD[~used].any()


def test_a_table_is_built_a_piece_at_a_time(monkeypatch):
    monkeypatch.setattr(shards, "_BUILT_AT_ONCE", 4)
    table = shards.Table(10, 1, lambda start, stop: np.arange(start, stop)[:, None] + 0.5)
    index = np.array([[1, 2], [9, -1], [0, 9]])
    assert table.take(index, range(1, 3))[..., 0].tolist() == [[9.5, 0], [0.5, 9.5]]


@pytest.mark.parametrize(
    ("ways", "expected"),
    [(6, [(0, 2), (2, 4), (4, 6)]), (3, [(0, 2), (0, 3), (1, 3)]), (2, [(0, 2)] * 3)],
)
def test_a_host_draws_every_part_that_one_of_its_devices_takes(ways, expected):
    devices = [types.SimpleNamespace(process_index=n // 2) for n in range(6)]
    mesh = types.SimpleNamespace(devices=np.reshape(devices, (-1, ways)))
    assert [shards.places(mesh, host) for host in range(3)] == [range(*e) for e in expected]
