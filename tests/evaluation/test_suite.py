import dataclasses
import json

import numpy as np
import pytest
import sacrebleu

from jaxstyle.evaluation import Judges, evaluate, tables
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import read_corpus
from jaxstyle.text.pairs import Pair
from tests import grammar

CHEATS = {
    "constant": lambda s, p: (
        f"the soup was {'tasty' if 'positive' in grammar.styles_of(p) else 'stale'} ."
    ),
    "appended": lambda s, p: f"{s} {p}",
    "empty": lambda s, p: "",
}


@pytest.fixture(scope="module")
def result(toy_corpus, judges, system):
    systems = {"perfect": system(), "twin": system()}
    systems |= {name: system(rewrite) for name, rewrite in CHEATS.items()}
    systems["one way"] = system() | {"positive": toy_corpus.sentences("test", "positive")}
    references = [system(), system(lambda s, p: s)]
    return evaluate(toy_corpus, systems, references=references, resamples=200, judges=judges)


def test_style_words_that_survive_are_stale(result):
    assert result.scores["perfect"]["stale"] < 5 < 70 < result.scores["appended"]["stale"]


def test_bleu_and_its_means_are_the_standard_ones(result):
    sources, outputs, truths = (
        [sentence for each in texts.values() for sentence in each]
        for texts in (result.sources, result.outputs["constant"], result.outputs["perfect"])
    )
    scores = result.scores["constant"]
    for name, references in {"bleu": [sources], "reference_bleu": [truths, sources]}.items():
        expected = sacrebleu.corpus_bleu(outputs, references, tokenize="none", force=True)
        assert scores[name] == pytest.approx(expected.score)
    assert scores["g_score"] == pytest.approx(np.sqrt(scores["accuracy"] * scores["bleu"]))
    assert scores["mean"] == pytest.approx((scores["accuracy"] + scores["bleu"]) / 2)


def test_content_ignores_style_words_and_has_a_lower_bound(result):
    assert result.scores["perfect"]["content"] == pytest.approx(1)
    assert result.scores["perfect"]["content_floor"] < result.scores["(retrieve)"]["content"]


def test_empty_outputs_fail_and_are_not_dropped(result):
    scores = result.scores["empty"]
    assert scores["empty"] == 100
    assert [scores[name] for name in ("accuracy", "bleu", "content")] == [0] * 3


def test_directions_intervals_and_tests(result):
    found = result.summary["systems"]["one way"]
    unchanged = {name: each["scores"]["unchanged"] for name, each in found["directions"].items()}
    assert unchanged == {"negative to positive": 0, "positive to negative": 100}
    low, high = found["intervals"]["bleu"]
    assert low < found["scores"]["bleu"] < high
    assert result.summary["systems"]["twin"]["p_values"]["bleu"] == 1


def test_the_summary_is_json_and_signs_every_score(result):
    summary = json.loads(json.dumps(result.summary, allow_nan=False))
    assert summary == result.summary
    assert summary["signatures"].keys() == result.scores["perfect"].keys()
    assert "CBOW" in summary["signatures"]["content"]
    assert tables.terminal(summary).splitlines()[2].startswith("perfect")


def test_tense_is_scored_like_any_style(toy_corpus, judges):
    swaps = dict(zip(*(verbs.values() for verbs in grammar.VERBS.values()), strict=True))
    swaps |= {new: old for old, new in swaps.items()}
    outputs = {
        tense: [
            " ".join(swaps.get(word, word) for word in sentence.split())
            for sentence in toy_corpus.sentences("dev", tense)
        ]
        for tense in grammar.VERBS
    }
    found = evaluate(toy_corpus, {"tense": outputs}, split="dev", limit=20, judges=judges)
    assert found.summary["sentences"] == {"past to present": 20, "present to past": 20}
    assert found.scores["tense"]["g_score"] > found.scores["(retrieve)"]["g_score"] + 10


def test_own_vectors_and_lexicon_change_only_the_content_cosine(
    toy_corpus, judges, system, result, tmp_path
):
    words = judges.vocabulary.words
    table = np.random.default_rng(0).normal(size=(len(words), 5))
    rows = (" ".join([word, *map(str, row)]) for word, row in zip(words, table, strict=True))
    (tmp_path / "glove.txt").write_text("\n".join(rows))
    (tmp_path / "few.txt").write_text("tasty\n")
    files = {"vectors": tmp_path / "glove.txt", "lexicon": [tmp_path / "few.txt"]}
    found = evaluate(toy_corpus, {"perfect": system()}, judges=judges, resamples=0, **files)
    assert found.scores["perfect"]["content"] < 0.99
    assert found.scores["perfect"]["stale"] == result.scores["perfect"]["stale"]
    assert "glove.txt" in found.summary["signatures"]["content"]
    assert found.summary["signatures"]["stale"] == result.summary["signatures"]["stale"]


def test_three_styles_with_the_classifier_alone(judges, tmp_path):
    kinds = grammar.NOUNS
    for kind, nouns in kinds.items():
        for split, endings in {"train": grammar.PLACES[2:], "test": ["here !"]}.items():
            lines = (f"the {noun} {ending}\n" for noun in nouns for ending in endings)
            (tmp_path / f"{split}.{kind}.txt").write_text("".join(lines))
    corpus = read_corpus([str(tmp_path)])
    own = Judges(corpus, judges.settings)
    outputs = {(a, b): corpus.sentences("test", "food") for a in kinds for b in kinds if a != b}
    found = evaluate(corpus, {"hungry": outputs}, classifier_only=True, resamples=0, judges=own)
    for name, each in found.summary["systems"]["hungry"]["directions"].items():
        assert each["scores"]["accuracy"] == (100 if name.endswith("to food") else 0)
    assert len(found.summary["sentences"]) == 6 and "joint" not in found.scores["hungry"]
    assert tables.leading_score(found.summary) == "g_score"
    assert not (own.folder / "language_model.msgpack").exists()


@pytest.mark.parametrize(
    "options, message",
    [
        ({"against": "other"}, "no system 'other'"),
        ({"resamples": 10**9}, "resamples must be"),
        ({"references": [{"negative": ["a"]}]}, r"Reference 1 .* has 1 lines"),
        ({"vectors": "absent.txt"}, "Cannot read the word vectors"),
    ],
)
def test_mistakes_are_found_before_any_training(toy_corpus, system, options, message, monkeypatch):
    monkeypatch.setattr("jaxstyle.training.loop.train", lambda *_: pytest.fail("trained"))
    with pytest.raises(UserError, match=message):
        evaluate(toy_corpus, {"mine": system()}, **options)


def test_pairs_are_scored_by_the_judges_and_on_their_own_references(toy_corpus, judges, system):
    perfect = system()["negative"][:9]
    rows = zip(toy_corpus.sentences("test", "negative"), perfect, strict=False)
    pairs = {"test": [Pair(*row, "negative", "positive") for row in rows]}
    corpus, mine = dataclasses.replace(toy_corpus, pairs=pairs), {"mine": {"negative": perfect}}
    found = evaluate(corpus, mine, pairs=True, judges=judges, resamples=0).scores
    assert found["mine"]["reference_g_score"] == pytest.approx(100)
    assert found["(copy)"]["accuracy"] == 0 and found["(retrieve)"]["reference_bleu"] < 90
