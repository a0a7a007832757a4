import dataclasses
import json
import pathlib

import pytest

import jaxstyle
from experiments import add_style, binary, edit_transfer, ns_transfer
from jaxstyle.recipes import editor
from jaxstyle.recipes.assembly import bare
from jaxstyle.runtime.errors import UserError
from tests import grammar

pytestmark = pytest.mark.usefixtures("small_judges")
FLAGS = pathlib.Path(binary.__file__).parent / "flags"


def flags(module, *arguments):
    return binary.parse(module.Flags, ["binary", *map(str, arguments)])


def test_ns_transfer_trains_scores_and_guards_its_workdir(toy_folders, tmp_path):
    chosen = flags(
        ns_transfer,
        *(f"--flagfile={FLAGS / 'yelp_gru.flags'}", f"--data={toy_folders['tense']}"),
        *(f"--workdir={tmp_path}", "--size=48", "--vector_size=24", "--epochs=25"),
        *("--learning_rate=1e-2", "--readout_factor=2", "--drop_rates", 0, 0.5, "--scales", 1.25),
    )
    (tmp_path / "log.txt").write_text("")
    ns_transfer.run(chosen)
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["accuracy"] > 80 and results["bleu"] > 20 and results["reconstruction_bleu"] > 90
    assert results["g_score"] == pytest.approx((results["accuracy"] * results["bleu"]) ** 0.5)
    assert results["settings"]["size"] == 48 and len(results["dev"]) == 4
    sources = (toy_folders["tense"] / "test.past.txt").read_text().splitlines()
    outputs = bare(jaxstyle.load(tmp_path / "model")).transfer(sources, "present", source="past")
    assert (tmp_path / "outputs" / "test.past.txt").read_text().splitlines() == outputs
    with pytest.raises(UserError, match=r"epochs was 25\.0, now 3"):
        ns_transfer.run(dataclasses.replace(chosen, epochs=3))


def test_the_edit_method_trains_and_then_takes_a_style_from_examples(
    toy_folders, tmp_path, monkeypatch
):
    small = editor.Settings(size=32, vector_size=16, epochs=25, learning_rate=1e-2)
    monkeypatch.setattr(editor, "sized", lambda _: small)
    sentiment, tense = toy_folders.values()
    arguments = (f"--data={sentiment}", f"--workdir={tmp_path}", f"--kept={tense}")
    results = edit_transfer.run(
        flags(edit_transfer, *arguments, "--strengths", 0, "--ablation_sentences=9")
    )
    # Nothing but a tense label tells "hate" from "hated", which a quarter of the sentences need.
    assert results["accuracy"] > 95 and results["other_attribute_kept"] > 70
    assert results["by_strength"]["0.0"]["unchanged"] == 100
    assert results["dev_without"].keys() == edit_transfer.ABLATIONS.keys()
    outputs = (tmp_path / "outputs" / "test.negative.txt").read_text().splitlines()
    assert not any("negative" in grammar.styles_of(output) for output in outputs)

    arguments = (
        f"--data={tense}",
        f"--workdir={tmp_path / 'added'}",
        f"--models={tmp_path / 'model'}",
    )
    added = add_style.run(flags(add_style, *arguments, "--examples", 200))["edit"]
    assert added["together"][200]["accuracy"] > 85 and added["alone"][200]["accuracy"] > 70


def test_added_styles_are_scored_under_the_method_that_writes_them(toy_model):
    methods = {"seq2seq": None, "ns": None, "edit": toy_model.methods["edit"]}
    model = add_style.learner(dataclasses.replace(toy_model, methods=methods))
    assert list(model.methods) == ["edit"]


def test_reversals_are_counted_with_and_without_the_check(toy_model_folder, toy_corpus, tmp_path):
    for split, count in (("train", 200), ("dev", 20)):
        texts = [s for s in toy_corpus.sentences(split, "past") if " was " in s][:count]
        rows = "".join(f"{text},{text.replace(' was ', ' seemed ')}\n" for text in texts)
        (tmp_path / f"{split}.csv").write_text(f"plain,hedged\n{rows}")
    places = f"--data={tmp_path}", f"--workdir={tmp_path}", f"--models={toy_model_folder}"
    results = add_style.run(flags(add_style, *places, "--meaning", "--examples", 200))
    assert results["200 together"]["Changed"] > 15 and "200 alone, unchecked" in results
    assert results["200 together"]["Other sentiment"] == 0
