"""What the contract of all methods does not cover."""

import dataclasses
import functools
import json
import subprocess
import sys

import jax
import numpy as np
import pytest

import jaxstyle
from benchmarks.seq2seq import plain
from jaxstyle.cli.main import main
from jaxstyle.methods.interface import Options
from jaxstyle.methods.seq2seq import bart, engine, prose, rows, scoring, search
from jaxstyle.methods.seq2seq.prose import Prose
from jaxstyle.methods.seq2seq.script import Steps
from jaxstyle.recipes import adapter, editor, self_training, seq2seq
from jaxstyle.recipes.job import Job
from jaxstyle.runtime import storage
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import datasets
from jaxstyle.training import step
from jaxstyle.training.clock import Deadline
from tests import grammar, tiny_bart


@pytest.fixture
def method(seq2seq_model):
    return dataclasses.replace(seq2seq_model.methods["seq2seq"])  # With nothing on a device yet.


@pytest.fixture(scope="module")
def texts(toy_corpus):
    short = list(map(prose.of_text, toy_corpus.sentences("dev", "negative")))
    return [*short, *(" and ".join(short[n : n + 2 + n]) for n in range(5)), "Qx " * 25 + short[0]]


@pytest.fixture
def exact(float32):
    jax.clear_caches()
    yield
    jax.clear_caches()


def test_the_fast_decoder_is_plain_greedy_decoding_and_scores_as_training_does(
    exact, method, texts, monkeypatch
):
    monkeypatch.setattr(engine, "CHUNK", 400)
    sources = [Prose(text, []) for text in texts]
    found = method.versions(sources, "positive", Options())
    expected = plain.decode(method, texts, "positive")
    assert expected.count(None) < 3
    for text, own, plainly in zip(texts, found, expected, strict=True):
        assert plainly is None or (own[0].text if own else text) == plainly
    spelt, style = (
        [method.base.speller.source(text) for text in texts[:20]],
        method.styles.index("past"),
    )
    monkeypatch.setattr("jaxstyle.methods.seq2seq.script._REPEAT", 0.0)
    beams = search.search(method.network, spelt, [[]] * 20, style, 3)
    data = [
        rows.Example.acting(s, f.actions, style)
        for s, own in zip(spelt, beams, strict=True)
        for f in own
    ]
    totals = scoring.log_chances(method.network, data, (32, 32, 16)).sum(1)
    np.testing.assert_allclose([f.log_chance for own in beams for f in own], totals, atol=2e-3)
    assert len(data) > 40


def test_a_first_word_is_written_after_a_full_stop_and_not_after_begin(method):
    net = method.module.bind({"params": method.params, "base": {"bart": method.base.weights}})
    zeros, hints = np.zeros(3, int), np.zeros((3, 128), np.float32)
    steps = Steps(np.array([bart.BEGIN, 4, 5]), zeros + 1, zeros + 1, zeros, zeros)
    begin, stop, other = net.step_inputs(steps, zeros, hints, hints).tolist()
    assert begin == stop != other


def test_no_script_touches_a_fixed_span(method):
    text = "The soup was bland and the pizza was stale."
    start = text.index("bland")
    (free,), (held,) = method.versions(
        [Prose(text, []), Prose(text, [(start, start + 5)])], "positive", Options()
    )
    assert "bland" not in free.text and "was bland and" in held.text and "stale" not in held.text


def test_a_long_text_is_rewritten_to_its_end(seq2seq_model):
    (text,) = seq2seq_model.transfer(
        [", ".join(["the soup was bland"] * 40)], "present", min_quality=0
    )
    assert text.count("the soup") == text.count("bland") == 40 and "is bland" in text[-60:]


def test_a_script_that_never_ends_is_a_failure(seq2seq_model, method):
    chooser = method.params["chooser"]
    always = chooser | {"bias": chooser["bias"] + 99 * (np.arange(len(chooser["bias"])) == 0)}
    looping = dataclasses.replace(method, params=method.params | {"chooser": always})
    model = dataclasses.replace(seq2seq_model, methods={"seq2seq": looping})
    (result,) = model.rewrite(["The soup was bland."], "positive")
    assert (result.text, result.status) == ("The soup was bland.", "failed")


def test_a_bundle_holds_no_base_and_runs_without_other_frameworks(seq2seq_folder, tiny_base):
    settings = json.loads((seq2seq_folder / "bundle.json").read_text())["parts"]["seq2seq"][
        "settings"
    ]
    assert settings["base"]["source"] == str(tiny_base)
    assert not [
        name for name in np.load(seq2seq_folder / "seq2seq.weights.npz") if "weight" in name
    ]
    code = (
        f"import sys, jaxstyle; model = jaxstyle.load({str(seq2seq_folder)!r});"
        "print(model.transfer(['We hate the soup.'], 'past'), *sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.startswith("['We hated the soup.']")
    assert not {"torch", "transformers", "huggingface_hub", "scipy.optimize"} & set(printed.split())


def test_an_adapter_that_does_not_fit_its_base_gets_one_message(seq2seq_model, method):
    broken = dataclasses.replace(method, params=method.params | {"kinds": np.zeros((4, 3))})
    with pytest.raises(UserError, match="does not fit its base"):
        dataclasses.replace(seq2seq_model, methods={"seq2seq": broken}).transfer(["Bad."], "past")


def test_a_style_is_added_through_the_other_methods(seq2seq_model, toy_model, toy_corpus):
    both = dataclasses.replace(toy_model, methods={**seq2seq_model.methods, **toy_model.methods})
    added = both.add_style("hedged", [s for s in toy_corpus.train.sentences if "seem" in s][:300])
    assert (added.method_for("past"), added.method_for("hedged")) == ("seq2seq", "edit")
    assert added.transfer(["the soup was bland ."], "hedged") == ["the soup seemed bland ."]


def test_the_training_step_is_split_over_devices_and_lowers_for_tpu(method):
    speller = method.base.speller
    examples = [rows.Example.of(*map(speller.source, ("So bad.", "So good.")), 0, speller)] * 99
    stream, objectives = (
        adapter.Stream(examples, 8, 0),
        [adapter.objective(method.module, adapter.Settings())],
    )
    mesh = step.make_mesh(stream(0))
    state = step.initial_state(method.params, objectives, 0, mesh)
    arguments = (
        state,
        step.stacked([stream(0)], mesh),
        1,
        10,
        step.replicated(method.base.weights, mesh),
    )
    export = jax.export.export(step.make_steps(objectives, mesh), platforms=["tpu"])
    assert mesh.size == jax.device_count() and "all_reduce" in export(*arguments).mlir_module()


def test_the_command_learns_one_way_from_a_table_of_pairs(tiny_base, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(adapter, "Settings", tiny_bart.SETTINGS)
    monkeypatch.setattr(editor, "sized", lambda _: editor.Settings(size=8, vector_size=8, epochs=1))
    pairs = zip(*tiny_bart.pairs("tense", 400).values(), strict=True)
    (tmp_path / "pairs.csv").write_text(
        "past,present\n" + "".join(f'"{a}","{b}"\n' for a, b in pairs)
    )
    out = tmp_path / "model"
    train = ["train", f"--out={out}", f"--pairs={tmp_path}/pairs.csv"]
    assert main([*train, f"--base={tmp_path}/typo"]) == 1  # It leaves nothing in the way.
    assert main([*train, f"--base={tiny_base}"]) == 0
    model = jaxstyle.load(out)
    assert set(model.methods) == {"seq2seq", "edit"}
    assert model.classify(["We loved the patio."], like="past") == ["past"]
    assert "when distilled" in capsys.readouterr().err
    assert main(["inspect", f"--model={out}"]) == 0 and "past to present" in capsys.readouterr().out
    assert main(["transfer", f"--model={out}", "--to=present", "We loved the patio."]) == 0
    assert capsys.readouterr().out == "We love the patio.\n"
    assert main(["transfer", f"--model={out}", "--to=past", "--method=seq2seq", "We love it."]) == 1
    assert "did not learn to go to past" in capsys.readouterr().err


def test_without_pairs_it_learns_from_the_edit_method_and_resumes(
    tiny_base, toy_model, toy_corpus, tmp_path, monkeypatch
):
    monkeypatch.setattr(adapter, "Settings", functools.partial(tiny_bart.SETTINGS, epochs=2.0))
    styles = grammar.ATTRIBUTES["sentiment"]
    corpus = datasets.from_texts(
        {name: toy_corpus.sentences("train", name)[:700] for name in styles}
    )
    assert seq2seq.needs(corpus) == ["edit"]

    def learn():
        folder = storage.path(tmp_path)
        deadline, others = Deadline.after(3600), dict(toy_model.methods)
        job = Job(
            corpus=corpus,
            folder=folder,
            seed=0,
            minutes=60,
            deadline=deadline,
            base=str(tiny_base),
            trained=others,
            record={},
            build_words=None,
        )
        return seq2seq.learn(job)

    first, sources = learn(), toy_corpus.sentences("test", "negative")
    outputs = jaxstyle.Model(corpus.attributes, {"seq2seq": first}).transfer(sources, "positive")
    moods = [grammar.styles_of(text) & set(styles) for text in outputs]
    assert moods.count({"positive"}) > 0.8 * len(sources)
    monkeypatch.setattr(self_training, "signs", lambda *_: pytest.fail("made its pairs again"))
    jax.tree.map(np.testing.assert_array_equal, learn().params, first.params)
