import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxstyle.nn import batches
from jaxstyle.nn.batches import Batches, Encoded

SENTENCES = st.lists(st.lists(st.integers(2, 50), max_size=31), min_size=1, max_size=80)


def corpus(count=3000, words=3000):
    rng = np.random.default_rng(0)
    sizes = rng.integers(3, 16, count)
    return Encoded.from_ids((rng.zipf(1.3, size) % (words - 3) + 3).tolist() for size in sizes)


@given(SENTENCES)
@settings(derandomize=True, max_examples=40, deadline=None)
def test_packing_keeps_every_sentence_whole_with_its_label(sentences):
    found = {}
    for batch in batches.in_order(
        Encoded.from_ids(sentences), np.arange(len(sentences))[:, None], 8
    ):
        for row, slot in np.argwhere(batch.index_BxK >= 0):
            number = batch.index_BxK[row, slot]
            assert number not in found and batch.labels_BxKxA[row, slot, 0] == number
            found[number] = batch.tokens_BxT[
                row, batch.starts_BxK[row, slot] : batch.ends_BxK[row, slot]
            ]
    assert [found[n].tolist() for n in range(len(sentences))] == sentences


def test_little_is_padding():
    data = corpus()
    assert len(data.ids) / (len(batches.pack(data.lengths)) * batches.ROW_LENGTH) > 0.93


def test_an_epoch_visits_each_sentence_once_and_a_step_depends_on_nothing_before_it():
    data = corpus()
    stream = Batches(data, None, vocabulary_size=3000)
    steps = [stream(step) for step in range(int(stream.steps_per_epoch) + 1)]
    epoch = np.concatenate([batch.index_BxK for batch in steps])[: len(stream.index)]
    np.testing.assert_array_equal(np.sort(epoch[epoch >= 0]), np.arange(len(data)))
    again = Batches(data, None, vocabulary_size=3000)(5)
    np.testing.assert_array_equal(again.candidates.ids_GxC, steps[5].candidates.ids_GxC)
    assert (Batches(data, None, seed=1)(5).tokens_BxT != again.tokens_BxT).any()


def test_each_shards_candidates_are_distinct_and_hold_its_targets():
    batch = Batches(corpus(), None, rows=128, vocabulary_size=3000)(0)
    shards = zip(batch.candidates.ids_SxC, np.split(batch.candidates.targets_BxT, 2), strict=True)
    for (ids, places), tokens in zip(shards, np.split(batch.tokens_BxT, 2), strict=True):
        assert len(set(ids)) == len(ids) < 1000
        np.testing.assert_array_equal(ids[places], tokens)
