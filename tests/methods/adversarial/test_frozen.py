import sys

import jax
import numpy as np
import pytest

from jaxstyle.methods.adversarial import frozen
from jaxstyle.methods.adversarial.bidirectional import Architecture, Bidirectional
from jaxstyle.nn.batches import Encoded, in_order
from jaxstyle.runtime import bundle
from jaxstyle.text.sentences import MAX_TOKENS
from jaxstyle.text.vocabulary import Vocabulary
from tests import tiny_elmo

pytestmark = pytest.mark.usefixtures("float32")

SENTENCES = [
    "the soup was cold .",
    "",
    "cold was the soup .",
    "an extraordinarily naïve crème brûlée 🍮",
    " ".join(["very"] * (MAX_TOKENS - 1) + ["cold"]),
    "the <unk> was cold .",
    *"abcdefg",  # More than a row has slots for.
]
VOCABULARY = Vocabulary.build(SENTENCES)
DATA = Encoded.from_text(SENTENCES, VOCABULARY)


@pytest.fixture(params=["elmo", "bidirectional"])
def encoder(request, tmp_path, float32):
    if request.param == "elmo":
        options = tiny_elmo.options()
        tiny_elmo.write(tmp_path, options, tiny_elmo.weights(options))
        return frozen.read_elmo(tmp_path, VOCABULARY)
    module, rng = Bidirectional(Architecture(6, 4), len(VOCABULARY)), np.random.default_rng(0)
    shapes = jax.eval_shape(module.init, jax.random.key(0), next(in_order(DATA)))["params"]
    params = jax.tree.map(lambda x: rng.normal(0, 0.5, x.shape).astype(np.float32), shapes)
    return frozen.Frozen(module, params)


@pytest.mark.parametrize(
    ("activation", "lstm"),
    [
        ("relu", {}),
        ("tanh", {"cell_clip": None, "proj_clip": None, "use_skip_connections": False}),
    ],
)
def test_elmo_in_packed_rows_equals_numpy_on_each_sentence(tmp_path, activation, lstm):
    options = tiny_elmo.options(**lstm)
    options["char_cnn"]["activation"] = activation
    weights = tiny_elmo.weights(options)
    encoder = frozen.read_elmo(tiny_elmo.write(tmp_path, options, weights), VOCABULARY)
    z = encoder.encode(DATA)
    assert (z.shape, z.dtype, encoder.size) == ((len(SENTENCES), 36), np.float32, 36)
    for sentence, vector in zip(SENTENCES, z, strict=True):
        x = tiny_elmo.token_vectors(options, weights, sentence.split())
        expected = np.r_[x.min(0), x.mean(0), x.max(0)] if sentence else 0
        np.testing.assert_allclose(vector, expected, atol=1e-5)


def test_a_vector_depends_on_its_sentence_and_word_order_alone(encoder):
    z = encoder.encode(DATA)
    alone = [encoder.encode(Encoded.from_text([each], VOCABULARY))[0] for each in SENTENCES]
    backwards = encoder.encode(Encoded.from_text(SENTENCES[::-1], VOCABULARY))
    np.testing.assert_allclose(alone, z, atol=1e-5)
    np.testing.assert_allclose(backwards[::-1], z, atol=1e-5)
    assert np.abs(z[0] - z[2]).max() > 0.01
    assert not z[1].any()
    assert encoder.encode(Encoded.from_ids([])).shape == (0, encoder.size)
    least, mean, most = np.split(z[-1], 3)  # Of one word, as no boundary counts.
    assert least.any() and (least == mean).all() and (mean == most).all()


def test_a_bundle_holds_all_that_an_encoder_needs(encoder, tmp_path, monkeypatch):
    bundle.write(tmp_path / "model", {}, {"encoder": encoder.stored()})
    monkeypatch.setitem(sys.modules, "h5py", None)
    opened = bundle.read(tmp_path / "model")
    stored = opened.parts["encoder"].settings, opened.arrays("encoder")
    again = frozen.restored(*stored, VOCABULARY)
    np.testing.assert_allclose(again.encode(DATA), encoder.encode(DATA), atol=5e-3)
    assert ("stand-in" in again.name) == isinstance(encoder.module, Bidirectional)
    with pytest.raises(ValueError, match="words"):
        frozen.restored(*stored, Vocabulary(VOCABULARY.words[:-1]))
