"""The guard around a scripted method, and around the starter's on text that is easy to damage."""

import re

import pytest

import jaxstyle
from jaxstyle.methods.interface import Outcome, Version
from jaxstyle.nn import codec
from jaxstyle.recipes import assembly
from jaxstyle.text.edits import Edit


class Scripted:
    """Each version replaces one word by "nice". Its confidence falls with its rank."""

    options, max_tokens = frozenset(), 64

    def __init__(self, *words):
        self.words, self.asked = words, []

    def open(self):
        pass

    def can(self, move):
        return True

    def rewrite(self, sentences, moves, options):
        self.asked.append(([each.text for each in sentences], options.n_best))
        return [self._outcome(each, options) for each in sentences]

    def _outcome(self, sentence, options):
        found = [t for word in self.words for t in sentence.tokens if t.text == word]
        versions = [Version([Edit(t.start, t.end, "nice")], 1 / n) for n, t in enumerate(found, 1)]
        return Outcome(versions[: options.n_best], Version([], 0), False)


def scripted(*words):
    method = Scripted(*words)
    return jaxstyle.Model({"sentiment": ("negative", "positive")}, {"edit": method}), method


def test_only_a_sentence_with_no_good_version_is_asked_for_again():
    model, method = scripted("worst", "bad")
    second, first, none = model.rewrite(
        ["<p>so bad at Worst</p>", "the worst", "we saw Worst"], "positive", n_best=1
    )
    assert (second.text, second.confidence) == ("<p>so nice at Worst</p>", 0.5)
    assert second.alternatives == [second.text] and second.edits == [Edit(6, 9, "nice")]
    assert (first.text, first.confidence) == ("the nice", 1)
    assert (none.text, none.status, none.confidence) == ("we saw Worst", "failed", 0)
    assert method.asked[1] == (["so bad at Worst", "we saw Worst"], 8)


def test_text_with_no_words_reaches_no_method():
    model, method = scripted("_num_")
    texts = ["5", "2024-03-04", "<br />", "🙂 !", "https://a.org/bad", "1. {bad}"]
    assert [(r.text, r.status) for r in model.rewrite(texts, "positive")] == [
        (text, "already") for text in texts
    ]
    assert not method.asked


def test_a_bare_model_has_no_gate_unless_it_is_asked_for(toy_model, monkeypatch):
    monkeypatch.setattr("jaxstyle.methods.gate.Gate.quality", lambda *_: 0.01)
    texts, bare = ["the soup was bland ."], assembly.bare(toy_model)
    assert bare.methods["edit"].bare and bare.transfer(texts, "present") != texts
    assert toy_model.transfer(texts, "present") == texts
    assert bare.transfer(texts, "present", min_quality=None) == texts


def test_a_split_is_scored_bare(toy_corpus):
    method = Scripted()
    method.rewrite = lambda sentences, *_: (
        [Outcome([Version([Edit(0, 0, "1 ")], 1)], Version([], 0), False)] * len(sentences)
    )
    model = jaxstyle.Model(toy_corpus.attributes, {"edit": method})
    for options, bare in [({}, True), ({"protect": None}, False)]:
        outputs = assembly.transfer_split(model, toy_corpus, "dev", 1, **options)
        assert {text.startswith("1 ") for (text,) in outputs.values()} == {bare}


# The target style, and a text in which only what stands between « and » may change.
CASES = [
    ("positive", "1. «The soup was cold.»"),
    ("positive", "1. «The soup was cold.»\n2. «The bread was stale.»"),
    ("positive", "5"),
    ("positive", "2024-03-04"),
    ("positive", "«We waited »45 minutes«, terrible.»"),
    ("positive", "«The breakfast at »10:30« this morning was slow.»"),
    ("negative", "«»Best Buy« has helpful staff.»"),
    ("negative", "«We had lunch at »Happy Garden« and it was great.»"),
    ("negative", "«I love »Maria«!»"),
    ("positive", "«»May« was rude.»"),
    ("positive", "«The service at »Cold Spring Cafe« was slow.»"),
    ("past", "«I shop at »Toys Are Fun«.»"),
    ("negative", "<p>«The food was great.»</p>"),
    ("negative", '<img alt="good" src="a.png"> «The pizza was great.»'),
    ("positive", "«A dull film.»<br /><br />«The acting is bad.»"),
    ("negative", "«It was »*«tasty»*«.»"),
    ("negative", "«Dear »{best}«, the pizza was great.»"),
    ("negative", "«Best place in town»\n«Great food.»"),
    ("positive", "Food:\t«awful»\nStaff:\t«rude»"),
    ("positive", "«THE FOOD WAS TERRIBLE.»"),
    ("positive", "«Terrible Food And Rude Staff»"),
]


@pytest.fixture(scope="module")
def starter():
    return jaxstyle.load()


@pytest.mark.parametrize("method", ["edit", "ns"])
@pytest.mark.parametrize(("to", "marked"), CASES)
def test_the_starter_changes_only_the_words(starter, method, to, marked):
    raw = re.sub("[«»]", "", marked)
    (output,) = starter.transfer([raw], to, method=method, min_quality=0)
    kept = map(re.escape, re.split("«.*?»", marked))
    assert re.fullmatch(r"[^\d<>*\t\n]*".join(kept), output)
    assert output != raw or method == "ns" or "«" not in marked


def test_emphasis_goes_with_its_word_and_run_on_sentences_are_both_rewritten(starter):
    texts = ["It was **not** very good.", "the room was dirty.it smelled bad."]
    plain, run_on = starter.transfer(texts, "positive", method="edit")
    assert plain == "It was very good."
    assert re.fullmatch(r"the room was (?!dirty)\w+\.it smelled (?!bad)\w+\.", run_on)


def test_an_ns_rewrite_does_not_depend_on_its_batch(starter, toy_corpus, monkeypatch):
    """Rounding would tell in one sentence of hundreds, so the shapes are compared too."""
    shapes, decode = set(), codec._screen

    def spy(*arguments):
        shapes.add(tuple(each.shape for each in arguments[4:7]))
        return decode(*arguments)

    monkeypatch.setattr(codec, "_screen", spy)
    rare = " ".join(starter.methods["ns"].vocabulary.words[2000:2020])
    texts = [*toy_corpus.sentences("test", "negative"), rare]
    options = {"method": "ns", "source": "negative", "protect": False, "min_quality": 0}
    alone = [starter.rewrite([text], "positive", **options)[0] for text in texts]
    assert starter.rewrite(texts, "positive", **options) == alone and len(shapes) == 1
