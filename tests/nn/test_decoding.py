import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import jaxstyle
from jaxstyle import style
from jaxstyle.nn import decoding, screening
from jaxstyle.nn.batches import Encoded
from jaxstyle.text.vocabulary import END, PAD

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


@pytest.mark.parametrize("words", [700, 769])
def test_screening_finds_the_best_word_in_any_tier(words, float32):
    rng = np.random.default_rng(0)
    rows, bias = rng.normal(size=(words, 64)).astype("f"), rng.normal(size=words).astype("f")
    readout, bias[PAD] = {"rows": rows, "bias": bias}, 1000
    state, live = rng.normal(size=(150, 64)).astype("f"), np.arange(150) % 7 > 0
    # One state's best word is far beyond its tier's reach, and is found as its own.
    state[1], own = rows[5] + 1.2 * rows[-2], np.zeros((150, 2), int)
    own[1, 0] = words - 2

    @jax.jit
    def advance(readout, *arguments):
        tiers = screening.tiers(readout, 128)
        return screening.advance(lambda state, _: (-state, state), readout, tiers, *arguments)

    after, found = advance(readout, own, state, np.full(150, END), live)
    np.testing.assert_array_equal(found[live], 1 + (state @ rows.T + bias)[live, 1:].argmax(1))
    np.testing.assert_array_equal(after, np.where(live[:, None], -state, state))


def test_the_starters_greedy_outputs_are_those_of_the_whole_vocabulary():
    ns = jaxstyle.load().methods["ns"]
    along = style.fit_map(ns.style("negative"), ns.style("positive"))
    z = np.random.default_rng(0).multivariate_normal(*ns.moments["negative"], 192).astype("f")
    lengths = Encoded.from_ids([[END + 1] * 8] * 192)
    made_up = ns.codec.decode(z, lengths, shortlist=None, move=(along, 0.0))
    data = Encoded.from_ids(map(cut, made_up[:, 0].tolist()))
    z, move = ns.codec.encode(data), (along, 1.0)
    screened, whole = (ns.codec.decode(z, data, shortlist=n, move=move) for n in (1024, None))
    assert (whole >= 1024).any((1, 2)).mean() > 0.2
    assert (screened == whole).all((1, 2)).mean() >= 0.97
