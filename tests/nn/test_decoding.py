import itertools

import jax
import jax.numpy as jnp
import numpy as np

from jaxstyle.nn import decoding
from jaxstyle.nn.batches import Encoded
from jaxstyle.text.vocabulary import END

TABLE = np.random.default_rng(0).normal(size=(4, 4, 4)).astype(np.float32)  # Two tokens of context.
DECODER = decoding.Decoder(
    lambda state, token: (token[..., None], jnp.array(TABLE)[state[..., 0], token])
)
STARTS = jnp.arange(4)[:, None]


def cut(row):
    return row[: row.index(END)]


def test_a_beam_of_one_is_greedy_and_limits_hold():
    limits = jnp.array([9, 2, 0, 31])
    tokens = decoding.greedy(DECODER, STARTS, limits)
    np.testing.assert_array_equal(decoding.beam(DECODER, STARTS, limits, 1)[0][:, 0], tokens)
    assert all(len(cut(row)) <= limit for row, limit in zip(tokens.tolist(), limits, strict=True))


def test_a_wide_beam_finds_what_trying_everything_finds():
    chances = np.asarray(jax.nn.log_softmax(TABLE))

    def score(start, words):
        path = [start, END, *words, END][:4]
        return sum(chances[tuple(path[n : n + 3])] for n in range(len(path) - 2))

    tokens, scores = decoding.beam(DECODER, STARTS, jnp.full(4, 2), 4)
    every = [list(s) for n in range(3) for s in itertools.product([0, 2, 3], repeat=n)]
    for start in range(4):
        best = sorted(every, key=lambda words: -score(start, words))[:4]
        assert [cut(row) for row in tokens[start].tolist()] == best
        np.testing.assert_allclose(scores[start], [score(start, s) for s in best], rtol=1e-5)


def test_a_short_shortlist_still_reaches_the_sources_own_words(toy_model, toy_corpus):
    codec = toy_model.methods["ns"].codec
    data = Encoded.from_text(toy_corpus.dev.sentences, toy_model.methods["ns"].vocabulary)
    z, sources = codec.encode(data), data.padded(np.arange(len(data))).tolist()
    for beam in (1, 3):
        outputs = codec.decode(z, data, beam, shortlist=4)[:, 0].tolist()
        assert np.mean([cut(a) == cut(b) for a, b in zip(outputs, sources, strict=True)]) > 0.9
