"""ELMo against the activations that come with AllenNLP's test model."""

import json
import pathlib

import h5py
import jax
import numpy as np
import pytest

from jaxstyle.methods.adversarial import elmo, elmo_files

FOLDER = pathlib.Path(__file__).parents[4] / "shared" / "data" / "elmo"
pytestmark = [
    pytest.mark.skipif(not FOLDER.is_dir(), reason="needs AllenNLP's test model"),
    pytest.mark.usefixtures("float32"),
]


def test_word_vectors_match_the_reference():
    model = elmo_files.read(FOLDER)
    words = (FOLDER / "vocab_test.txt").read_text("utf-8").split("\n")
    with h5py.File(FOLDER / "elmo_token_embeddings.hdf5") as file:
        expected = file["embedding"][()]
    vectors = elmo.word_vectors(model.encoder, model.encoder_params, words)
    np.testing.assert_allclose(vectors, expected, rtol=0, atol=1e-4)


@pytest.mark.parametrize("reverse", [False, True])
def test_top_layer_matches_the_reference(reverse):
    """The reference keeps its state between batches, so each of its rows is one long sequence."""
    model, step = elmo_files.read(FOLDER), -1 if reverse else 1
    groups = json.loads((FOLDER / "sentences.json").read_bytes())
    rows = [
        [word for text in group for word in ["<S>", *text.split(), "</S>"][::step]]
        for group in groups
    ]
    words = np.array([row + ["</S>"] * (max(map(len, rows)) - len(row)) for row in rows]).T
    x = elmo.word_vectors(model.encoder, model.encoder_params, words.ravel().tolist())
    params = model.directions["backwards" if reverse else "forwards"]
    top = jax.jit(elmo.Direction(model.architecture, reverse).apply)(
        {"params": params}, x.reshape(*words.shape, -1)[::step], np.zeros(words.shape, bool)
    )[-1]
    top, inner = np.asarray(top)[::step], ~np.isin(words, ["<S>", "</S>"])
    for row, group in enumerate(groups):
        with h5py.File(FOLDER / f"lm_embeddings_{row}.hdf5") as file:
            expected = np.concatenate(
                [file[str(n)][int(reverse)][::step] for n in range(len(group))]
            )
        np.testing.assert_allclose(top[inner[:, row], row], expected, rtol=0, atol=1e-4)
