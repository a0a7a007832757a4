"""The maps on a tiny BART's token states."""

import json
import re

import jax
import numpy as np
import pytest

from experiments import binary
from experiments.style_matrix import page, pretrained, token_maps, token_states
from experiments.style_matrix.search import Setting
from jaxstyle import style
from jaxstyle.methods.seq2seq import bart, base, prose
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import read_corpus


@pytest.fixture
def coder(tiny_base, float32):
    """With a decoder that heeds its source and its past. The random one repeats its input."""
    found = base.find(tiny_base)
    weights = jax.tree.map(np.array, found.weights)
    for attention in ("self_attn", "encoder_attn"):
        for part in ("q_proj", "k_proj", "v_proj", "out_proj"):
            weights["decoder"]["layers_0"][attention][part]["weight"] *= 4
    return token_states.Autoencoder(
        base.Base(found.name, found.architecture, weights, found.speller)
    )


@pytest.fixture(scope="module")
def examples(toy_folders):
    corpus = read_corpus([toy_folders["tense"]])
    return {name: corpus.sentences("train", name)[:40] for name in ("past", "present")}


def test_the_cached_decoder_writes_what_the_plain_forward_pass_would(coder, examples):
    texts = [prose.of_text(text) for own in examples.values() for text in own]  # Two batches.
    written = coder.decode(coder.encode(texts))
    sources = [coder.base.speller.source(text).tokens for text in texts]
    inputs = [[bart.END, bart.BEGIN, *own] for own in written]

    def padded(rows):
        return np.array([row + [bart.PAD] * (max(map(len, rows)) - len(row)) for row in rows])

    plain = jax.jit(bart.Bart(coder.base.architecture).apply)
    logits = np.array(plain({"base": coder.base.weights}, padded(sources), padded(inputs)))
    logits[..., [bart.BEGIN, bart.PAD, bart.UNKNOWN]] = -np.inf
    for source, own, chosen in zip(sources, written, logits.argmax(-1).tolist(), strict=True):
        most = len(source) - 2 + token_states.SPARE
        assert len(own) <= most and [*own, bart.END][:most] == chosen[1 : len(own) + 2][:most]
    assert len({tuple(own[:4]) for own in written}) > 10
    assert max(len(set(own)) for own in written) > 3


def test_scale_0_changes_nothing_and_a_second_run_computes_nothing(coder, examples, tmp_path):
    sources = {("past", "present"): examples["past"][:5], ("present", "past"): examples["present"]}
    ways = [(kind, scale) for kind in style.MAP_KINDS for scale in (0.0, 3.0)]
    outputs = token_maps.TokenMaps(coder, examples, 0.01, tmp_path).rewrite(sources, ways)
    plain = {
        direction: [
            token_maps.in_corpus_spelling(coder.base.speller.read(tokens))
            for tokens in coder.decode(coder.encode([prose.of_text(text) for text in own]))
        ]
        for direction, own in sources.items()
    }
    for (_, scale), own in outputs.items():
        assert (own == plain) == (scale == 0)

    coder.encode = coder.decode = None
    assert token_maps.TokenMaps(coder, examples, 0.01, tmp_path).rewrite(sources, ways) == outputs


def test_a_sentence_beyond_the_positions_is_refused(coder):
    with pytest.raises(UserError, match="over 252"):
        coder.encode(["so " * 300])


@pytest.mark.parametrize(("accuracy", "scale"), [(50, 1.5), (70, 2), (90, 2), (5, 0)])
def test_a_scale_is_found_on_the_rising_part_of_its_curve(accuracy, scale):
    points = {0: (10, 100), 1: (30, 90), 2: (70, 60), 3: (45, 20), 4: (55, 1)}
    curve = {Setting(scale=n): {"accuracy": a, "bleu": b} for n, (a, b) in points.items()}
    assert pretrained.scale_at(accuracy, curve) == scale


@pytest.mark.usefixtures("small_judges")
def test_the_binary_scores_then_waits_for_its_reading(
    toy_folders, tiny_base, toy_model_folder, tmp_path
):
    argv = ["pretrained", f"--yelp={toy_folders['sentiment']}", f"--workdir={tmp_path}"]
    argv += [f"--yelp_tense={toy_folders['tense']}", f"--verdicts={tmp_path / 'verdicts.csv'}"]
    argv += [f"--base={tiny_base}", f"--model={toy_model_folder}", "--examples=40"]
    argv += ["--dev_sentences=4", "--test_sentences=4", "--read_sentences=3"]
    flags = binary.parse(pretrained.Flags, [*argv, "--scales", "1", "--mean_scales", "2"])
    with pytest.raises(SystemExit, match="Have these read"):
        pretrained.run(flags)
    (sheet,), (path,) = tmp_path.rglob("*.sheet.txt"), tmp_path.rglob("results.json")
    before = json.loads(path.read_text())
    assert str(tmp_path.parent) not in path.read_text()
    assert [point["scale"] for point in before["tense"]["dev"]["mean"]] == [0, 2]
    assert before["attitude"]["systems"]["Copy"]["scores"]["unchanged"] == 100

    lines = re.findall(r"^(\d+)\t(.*)$", sheet.read_text(), re.MULTILINE)
    answers = "".join(f"{n} {'U' if text == '(unchanged)' else 'G'}\n" for n, text in lines)
    sheet.with_name(sheet.name.replace("sheet", "answers")).write_text(answers)
    after = pretrained.run(flags)
    for attribute in ("tense", "attitude"):
        for read in after[attribute]["read"].values():
            assert len(read["verdicts"]) == 6
            assert read["right"] == pytest.approx(100 - read["unchanged"])
    assert "Right, %" in page._pretrained_read(after)[0]
    assert "Right, %" not in page._pretrained_read(before)[0]
