import dataclasses
import types

import jax
import numpy as np
import pytest

from jaxstyle.methods.words import by_words
from jaxstyle.recipes import collapse, cross_aligned, style_embedding
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import read_corpus
from jaxstyle.text.vocabulary import END, PAD
from jaxstyle.training import loop, step


@pytest.fixture(scope="module")
def data(toy_folders):
    return WordCorpus.of(read_corpus([str(toy_folders["sentiment"])]))


def test_rows_take_the_styles_in_turn_and_words_move_only_so_far_in_their_sentence(data):
    inputs = cross_aligned.Stream(data, cross_aligned.Settings(shuffle=2), seed=0)(3)
    batch, order = inputs.batch, inputs.order_BxT
    labels = data.corpus.train.labels_NxA[batch.index_BxK, 0]
    assert (labels == np.arange(len(labels))[:, None] % 2)[batch.index_BxK >= 0].all()
    moves, marks = order - np.arange(order.shape[1]), np.isin(batch.tokens_BxT, (END, PAD))
    assert np.abs(moves).max() == 2 and not moves[marks].any()
    sentence = marks.cumsum(1)
    np.testing.assert_array_equal(np.take_along_axis(sentence, order, 1), sentence)


@pytest.mark.parametrize(("loss", "weight"), [(1.1, 2.5), (1.3, 0.0)])
def test_the_adversarial_loss_counts_only_while_both_discriminators_are_good(loss, weight):
    values = {
        "discriminator 0": 0.5,
        "discriminator 1": loss,
        "adversarial 0": 1,
        "adversarial 1": 1,
    }
    terms = {name: step.Term(value * 4.0, 4.0) for name, value in values.items()}
    module = types.SimpleNamespace(
        bind=lambda _: lambda *_: dict(terms), architecture=cross_aligned.Architecture()
    )
    objective = cross_aligned.objective(module, cross_aligned.Settings(adversarial_weight=2.5))
    context = step.Context(0, None)
    found = jax.vmap(lambda _: objective.loss({}, None, context), axis_name=step.AXIS)(np.ones(2))
    assert found["adversarial 0"].weight[0] == found["adversarial 1"].weight[0] == weight


def test_style_embedding_has_two_sides_that_share_no_parameter(data):
    settings = style_embedding.Settings(size=4, style_size=2, vector_size=24)
    _, params, (guess, write), stream = style_embedding.prepare(data, settings)
    assert set(guess.own(params)) == {"adversary"} == set(params) - set(write.own(params))
    terms = jax.jit(write.loss)(params, stream(0), None)
    assert terms["entropy"].weight == -1
    assert 0 < terms["entropy"].total / terms["entropy"].size <= np.log(2)


def test_both_sides_of_style_embedding_train_on_several_devices(data):
    settings = style_embedding.Settings(size=4, style_size=2, vector_size=24)
    _, params, objectives, stream = style_embedding.prepare(data, settings)
    trained = loop.train(params, objectives, stream, loop.Run(2), devices=jax.devices())
    same = jax.tree.map(np.array_equal, params, trained)
    assert not any(jax.tree.all(same[name]) for name in params)


@pytest.mark.parametrize("kind", ["to copying", "to one sentence", "none"])
def test_collapse_is_detected(data, kind):
    rates, styles = data.style_log_frequencies(), data.only_styles()

    def search(sources, source, target, options):
        own = [row[row > END].tolist() for row in sources.padded(np.arange(len(sources)))]
        others = data.corpus.sentences("train", target)[: len(own)]
        others = [data.vocabulary.encode(each.split()) for each in others]
        chosen = {"to copying": own, "to one sentence": others[:1] * len(own), "none": others}
        return [[ids] for ids in chosen[kind]]

    def log_chances(sources, _):
        return by_words(rates, sources)

    method = types.SimpleNamespace(
        styles=styles, read=lambda x: x, search=search, log_chances=log_chances
    )
    report = collapse.dev_report(data, method)
    assert report["collapse"] == kind
    assert report["accuracy"] == (0 if kind == "to copying" else 100)


def test_word_vectors_come_from_a_glove_file_when_one_is_given(data, tmp_path):
    file = tmp_path / "glove.txt"
    file.write_text("soup 1 2 3\nzebra 0 0 1\nrude -1 0 2\n")
    vectors = data.word_vectors(3, file)
    np.testing.assert_array_equal(
        vectors[data.vocabulary.encode(["soup", "rude"])], [[1, 2, 3], [-1, 0, 2]]
    )
    assert len(np.unique(vectors, axis=0)) == len(data.vocabulary)
    with pytest.raises(UserError, match="3 numbers a word"):
        data.word_vectors(100, file)


def test_other_corpora_and_batches_are_refused(data, toy_data):
    settings = cross_aligned.Settings()
    with pytest.raises(UserError, match=r"one attribute of 2 styles.*past, present"):
        cross_aligned.train(toy_data, settings)
    with pytest.raises(UserError, match="multiple of 64"):
        cross_aligned.Stream(data, dataclasses.replace(settings, rows=40), 0)


def test_devices_can_split_a_batch_and_the_step_lowers_for_tpu(data, float32):
    settings = cross_aligned.Settings(size=4, style_size=2, vector_size=24, filters=2, shuffle=3)
    module, params, stream = cross_aligned.prepare(data, settings)
    params = jax.device_put(params)
    terms = jax.jit(lambda arguments: module.apply({"params": params}, *arguments))
    whole = (stream(0), jax.random.split(jax.random.PRNGKey(0), settings.rows))
    halves = [terms(jax.tree.map(lambda x, n=n: np.split(x, 2)[n], whole)) for n in range(2)]
    for name, term in terms(whole).items():
        added = np.add(halves[0][name][:2], halves[1][name][:2])
        np.testing.assert_allclose(added, term[:2], rtol=1e-4)

    objectives, mesh = [cross_aligned.objective(module, settings)], step.make_mesh(stream(0))
    arguments = (step.initial_state(params, objectives, 0, mesh), step.stacked([stream(0)], mesh))
    export = jax.export.export(step.make_steps(objectives, mesh), platforms=["tpu"])
    assert "all_reduce" in export(*arguments, 1, 10).mlir_module()
