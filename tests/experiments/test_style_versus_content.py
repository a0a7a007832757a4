"""Every binary of the adversarial models from its CPU flagfile, made tiny, in one workdir."""

import dataclasses
import json
import pathlib

import numpy as np
import pytest

import jaxstyle
from experiments import binary
from experiments.style_matrix import baselines
from experiments.style_versus_content import sheets, table_1, table_2, train
from jaxstyle.cli.main import main
from jaxstyle.methods.adversarial import frozen
from jaxstyle.nn.batches import Encoded
from jaxstyle.runtime.errors import UserError
from tests import grammar, tiny_elmo

pytestmark = pytest.mark.usefixtures("small_judges")
FLAGS = pathlib.Path(binary.__file__).parent / "flags"
TINY = ["--size=24", "--style_size=8", "--vector_size=24", "--filters=4", "--epochs=18"]
TINY += ["--learning_rate=1e-2", "--readout_factor=2", "--dropout=0.2", "--beam=2"]
VARIANTS = ["--variants", "base", "multi"]


@pytest.fixture(scope="module")
def workdir(tmp_path_factory):
    return tmp_path_factory.mktemp("workdir")


@pytest.fixture(scope="module")
def run(workdir, toy_folders):
    def call(module, *arguments):
        flagfile = FLAGS.joinpath(*module.__name__.split(".")[1:]).with_suffix(".cpu.flags")
        places = [f"--data={toy_folders['sentiment']}", f"--workdir={workdir}"]
        argv = ["binary", f"--flagfile={flagfile}", *places, *TINY, *map(str, arguments)]
        results = module.run(binary.parse(module.Flags, argv))
        assert str(workdir.parent) not in json.dumps(results)
        return results

    return call


def test_a_trained_bundle_serves_the_command_line(run, workdir, toy_folders, capsys):
    assert run(train, "--variant=base")["collapse"] == "none"
    assert "discriminator 1" in capsys.readouterr().err
    (folder,) = workdir.glob("*/base-*")
    sources = toy_folders["sentiment"] / "test.negative.txt"
    command = ["transfer", f"--model={folder / 'model'}", "--to=positive", "--beam=2"]
    assert main([*command, "--min_quality=0", f"--input={sources}"]) == 0
    outputs = capsys.readouterr().out.splitlines()
    assert outputs == (folder / "outputs" / "test.negative.txt").read_text().splitlines()
    assert np.mean(["positive" in grammar.styles_of(output) for output in outputs]) > 0.8
    assert main(["inspect", f"--model={folder / 'model'}"]) == 0
    assert "collapse" in capsys.readouterr().out

    model = jaxstyle.load(folder / "model")
    with pytest.raises(UserError, match="no strength"):
        model.transfer(["the soup is bland ."], "positive", strength=2)
    with pytest.raises(UserError, match="only by training"):
        model.add_style("new", sources.read_text().splitlines())
    with pytest.raises(UserError, match=r"dropout was 0\.2, now 0\.1"):
        run(train, "--variant=base", "--dropout=0.1")


def test_table_1_scores_and_compares(run, toy_model_folder):
    results = run(table_1, *VARIANTS, f"--edit_model={toy_model_folder}")
    scores = {name: each["scores"] for name, each in results["systems"].items()}
    assert list(scores) == ["base", "multi", "edit"]
    assert all(each["accuracy"] > 80 for each in scores.values())
    assert all(each["content"] > each["content_floor"] for each in scores.values())
    trained = sum(results["systems"][name]["training_minutes"] for name in ("base", "multi"))
    assert results["minutes"] >= results["training_minutes"] == pytest.approx(trained)
    change = results["differences"]["multi"]
    assert change["scores"]["bleu"] == pytest.approx(
        scores["multi"]["bleu"] - scores["base"]["bleu"]
    )
    assert (
        change["intervals"]["bleu"][0] < change["scores"]["bleu"] < change["intervals"]["bleu"][1]
    )
    assert list(results["samples"]["negative"]) == ["Source", *scores]


def test_the_probe_finds_style_and_finds_none_in_shuffled_labels(run, toy_model_folder):
    others = [f"--{name}_model={toy_model_folder}" for name in ("ns", "edit")]
    systems = run(table_2, "--variants=base", *others, "--probe_size=16")["systems"]
    assert min(systems[name]["scores"]["withheld"] for name in ("ns", "edit")) > 95
    assert systems["base"]["scores"]["told"] > systems["base"]["scores"]["withheld"] - 10
    assert np.mean([each["scores"]["shuffled"] for each in systems.values()]) < 70


def test_the_sheets_hide_the_models(run, tmp_path):
    run(sheets, f"--out={tmp_path}", "--samples=4", "--raters=1")
    key = json.loads((tmp_path / "key.json").read_text())["items"].values()
    assert {item.get("system") for item in key} == {"base", "multi", "(source)", None}
    assert "multi" not in "".join(p.read_text("utf-8") for p in (tmp_path / "raters").iterdir())


def test_the_frozen_encoder_stays_frozen(run, workdir, toy_corpus, tmp_path):
    options = tiny_elmo.options(projection_dim=4)
    folder = tiny_elmo.write(tmp_path, options, tiny_elmo.weights(options))
    assert run(train, "--variant=frozen", f"--elmo={folder}", "--epochs=2")["encoder"] == "ELMo"
    model = jaxstyle.load(*workdir.glob("*/frozen-*/model"))
    method = model.methods["adversarial"]
    before = frozen.read_elmo(folder, method.vocabulary)
    sentences = Encoded.from_text(toy_corpus.sentences("dev", "positive"), method.vocabulary)
    np.testing.assert_allclose(method.encode(sentences, None), before.encode(sentences), atol=0.05)
    assert "encoder" not in method.params
    assert dataclasses.asdict(method.module.architecture)["size"] == before.size


def test_the_first_papers_baselines(run):
    sizes = ["--embedding_size=32", "--embedding_vector_size=24", "--embedding_epochs=40"]
    systems = run(baselines, *sizes, "--embedding_beam=2")["systems"]
    assert systems["Cross-Aligned"]["scores"]["accuracy"] > 80
    assert systems["Style-Embedding"]["scores"]["bleu"] > 15
