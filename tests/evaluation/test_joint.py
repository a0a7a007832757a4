"""The joint score's machinery, on a tiny random encoder that is fitted to made-up verdicts."""

import dataclasses
import itertools
import random

import numpy as np
import pytest

from experiments.scoring import fit
from experiments.scoring.readings import Reading
from jaxstyle.evaluation import Judges, evaluate, report, tables
from jaxstyle.evaluation.joint import encoder, inputs, judge
from jaxstyle.evaluation.measures import Measurer
from jaxstyle.evaluation.task import Direction
from jaxstyle.runtime.errors import UserError
from tests.evaluation import tiny_roberta
from tests.evaluation.conftest import flipped

UP, DOWN = Direction("negative", "positive"), Direction("positive", "negative")
SYSTEMS = {
    "G": lambda source, perfect: perfect,
    "B": lambda source, perfect: " ".join(reversed(perfect.split())),
    "S": lambda source, perfect: f"{source} {perfect}",
    "M": lambda source, perfect: " ".join(perfect.split()[-2:]),
}


@pytest.fixture(scope="module")
def folder(tiny_base, tmp_path_factory):
    folder = tiny_roberta.write(tmp_path_factory.mktemp("roberta"), tiny_base)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(encoder.FOLDER, str(folder))
        yield folder


@pytest.fixture(scope="module")
def adapter(folder, judges):
    base = encoder.load()
    read = [
        Reading("toy", letter, source, way.target, rewrite(source, flipped(source)), letter)
        for way in (UP, DOWN)
        for source in judges.corpus.sentences("train", way.source)[:200]
        for letter, rewrite in SYSTEMS.items()
    ]
    measurers = {("toy", way.target): Measurer(judges, way, []) for way in (UP, DOWN)}
    settings = fit.Settings(rank=2, epochs=6, learning_rate=5e-3)
    return judge.stored(fit.train(base, fit.examples(base, read, measurers), settings), base)


@pytest.fixture(scope="module")
def fitted(adapter, judges):
    own = Judges(judges.corpus, judges.settings)
    own.joint = judge.JointJudge.load(adapter)
    return own


@pytest.fixture(scope="module")
def result(fitted, system):
    systems = {letter: system(SYSTEMS[letter]) for letter in "BSMG"}
    systems["empty"] = system(lambda source, perfect: "")
    return evaluate(fitted.corpus, systems, judges=fitted, resamples=100)


@pytest.mark.parametrize("letter, part", [("B", "fluency"), ("S", "style"), ("M", "content")])
def test_each_part_learns_its_own_fault(result, letter, part):
    assert result.scores[letter][f"joint_{part}"] < 25 < 75 < result.scores["G"][f"joint_{part}"]


def test_the_score_is_the_product_and_ranks_the_systems(result, fitted):
    own = result.measures["S"][UP]
    product = own["joint_style"] * own["joint_content"] * own["joint_fluency"]
    np.testing.assert_allclose(own["joint"], product)
    assert tables.terminal(result.summary).splitlines()[2].startswith("G ")
    assert result.summary["systems"]["G"]["p_values"]["joint"] < 0.02
    signature = result.summary["signatures"]["joint"]
    assert f"joint:2|adapter:{fitted.joint.digest}" in signature
    assert signature in report.html_report(result)


def test_a_copy_and_an_empty_line_score_nothing(result):
    parts = ("joint", "joint_style", "joint_content", "joint_fluency")
    assert [result.scores["(copy)"][name] for name in parts] == [0, 0, 100, 100]
    assert [result.scores["empty"][name] for name in parts] == [0, 0, 0, 0]


def test_the_retrieve_baseline_is_judged_once(result, fitted, system, monkeypatch):
    monkeypatch.setattr(judge.JointJudge, "chances", lambda *_: pytest.fail("judged again"))
    again = evaluate(fitted.corpus, {"lazy": system(lambda s, p: s)}, judges=fitted, resamples=0)
    assert again.scores["(retrieve)"] == pytest.approx(result.scores["(retrieve)"])


def test_a_rewrite_scores_the_same_whatever_is_read_with_it(result, fitted, monkeypatch):
    monkeypatch.setattr(judge, "_AT_ONCE", 7)
    sources, outputs = result.sources[UP][:20][::-1], result.outputs["M"][UP][:20][::-1]
    found = Measurer(fitted, UP, sources).joint(outputs, fitted.joint)["joint_content"]
    np.testing.assert_allclose(found[::-1], result.measures["M"][UP]["joint_content"][:20], 0, 0.01)


def test_a_fault_at_the_end_of_a_long_text_is_found(fitted):
    sentences = fitted.corpus.sentences("test", "negative")[:40]
    source, good = " ".join(sentences), " ".join(map(flipped, sentences))
    seen = list(Measurer(fitted, UP, []).pairs([(source, f"{good} zebra")], fitted.joint.speller))
    assert len(seen[0]) > 3 and "zebra" in fitted.joint.speller.read(seen[0][-1].tokens)
    assert all(fitted.joint.speller.read(p.tokens)[-5] in ".!" for p in seen[0][:-1])
    apart_SxP = fitted.joint.chances([[pair] for pair in seen[0]], len(seen[0]))
    np.testing.assert_allclose(fitted.joint.chances(seen, 1)[0], apart_SxP.min(axis=0), 0, 0.01)


@pytest.mark.parametrize("seed", range(25))
def test_every_changed_word_is_read_once_in_rows_that_fit(folder, seed):
    rng, speller = random.Random(seed), encoder.load().speller
    old = rng.choices(
        ["the", "soup", "was", ",", "z" * 200], [9, 9, 9, 9, 1], k=rng.randint(1, 300)
    )
    new = list(old)
    for _ in range(rng.randint(1, 5)):
        start = rng.randint(0, len(new))
        new[start : start + rng.choice([0, 1, 80])] = ["pizza"] * rng.choice([1, 3, 150])
    found = inputs.pairs(" ".join(old), " ".join(new), [0], lambda w: np.zeros(len(w)), speller)
    assert all(len(pair.marks_TxM) == len(pair.tokens) <= inputs.WIDTH for pair in found)
    text = speller.read(list(itertools.chain(*(pair.tokens for pair in found))))
    assert text.lower().count("pizza") == new.count("pizza")


def test_a_rewrite_into_a_third_style_is_not_in_the_target(fitted, monkeypatch):
    source = fitted.corpus.sentences("test", "negative")[0]
    two = fitted.style_probabilities

    def style(third):
        def three(sentences, attribute):
            beliefs = two(sentences, attribute)
            return np.column_stack([beliefs * (1 - third), np.full(len(beliefs), third)])

        monkeypatch.setattr(fitted, "style_probabilities", three)
        return Measurer(fitted, UP, [source]).joint([flipped(source)], fitted.joint)["joint_style"]

    assert style(0.95) < 0.06 and style(0.0) > 0.7


def test_another_encoder_or_an_incomplete_folder_is_refused(folder, tmp_path, monkeypatch):
    with pytest.raises(UserError, match=f"are not those of {encoder.NAME}"):
        judge.JointJudge.load()
    monkeypatch.setenv(encoder.FOLDER, str(tmp_path))
    with pytest.raises(UserError, match=r"has no config\.json"):
        judge.JointJudge.load()


@pytest.mark.parametrize(
    "cause, said",
    [("off", "turned off"), ("hub", "cannot be downloaded"), ("words", "only English")],
)
def test_with_no_joint_score_it_says_why_and_ranks_nothing(
    judges, system, monkeypatch, cause, said
):
    monkeypatch.delenv(encoder.FOLDER, raising=False)
    own = Judges(judges.corpus, judges.settings)
    if cause == "words":  # The cached judges serve, but the text is not English.
        backwards = [each[::-1] for each in own.corpus.train.sentences]
        train = dataclasses.replace(own.corpus.train, sentences=backwards)
        own.corpus = dataclasses.replace(own.corpus, train=train)
        own.folder = judges.folder
        assert judges.accuracy and judges.perplexity
    systems = {"bad": system(SYSTEMS["B"]), "good": system()}
    found = evaluate(judges.corpus, systems, judges=own, limit=9, joint=cause != "off")
    assert not any("joint" in name for name in found.scores["good"])
    assert tables.ranking(found.summary) == ["bad", "good", "(copy)", "(retrieve)"]
    shown = tables.terminal(found.summary)
    assert said in shown and "not ranked" in shown and "Signature" not in shown
