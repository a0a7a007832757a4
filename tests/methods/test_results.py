"""The gate, statuses, flips and the fallback, around a method that does as it is told."""

import copy
import math

import numpy as np
import pytest

import jaxstyle
from jaxstyle.methods import gate
from jaxstyle.methods.interface import Outcome, Version
from jaxstyle.runtime.errors import Unavailable, UserError
from jaxstyle.text.edits import Edit

# By target, each word's rewrite and the chance that it is right.
SWAPS = {
    "positive": {"bad": ("good", 0.9), "meh": ("wow", 0.2)},
    "negative": {"good": ("bad", 0.8)},
}


def sure(chance):
    return ({"certain": math.log(chance / (1 - chance))},)


class Told:
    """It takes a text with "good" or "!" for positive, and any other for negative."""

    options, max_tokens = frozenset(), 64

    def __init__(self, targets=SWAPS, missing=False):
        self.targets, self.missing, self.opened = targets, missing, 0

    def open(self):
        self.opened += 1
        if self.missing:
            raise Unavailable("No base.")

    def can(self, move):
        return move.target in self.targets

    def classify(self, sentences, styles):
        return np.array([[0, 2 * ("good" in s.text or "!" in s.text) - 0.5] for s in sentences])

    def rewrite(self, sentences, moves, options):
        return [self._outcome(each, SWAPS[moves[0].target]) for each in sentences]

    def _outcome(self, sentence, swaps):
        found = [(t, *swaps[t.text]) for t in sentence.tokens if t.text in swaps]
        versions = [Version([Edit(t.start, t.end, new)], 1.0, sure(p)) for t, new, p in found]
        return Outcome(versions[:1], Version([], 0.25, sure(0.95)), not found)


def model(**methods):
    return jaxstyle.Model({"sentiment": ("negative", "positive")}, methods or {"edit": Told()})


def test_a_rewrite_below_the_bar_comes_back_as_its_source_unless_the_gate_is_off():
    (held,) = model().rewrite(["So meh."], "positive", n_best=2)
    assert (held.text, held.status, held.edits, held.alternatives) == ("So meh.", "failed", [], [])
    assert (held.quality, held.confidence) == (pytest.approx(0.2), 0.25)
    assert model().transfer(["So meh."], "positive", min_quality=0) == ["So wow."]
    assert model().rewrite(["So bad."], "positive", min_quality=0.95)[0].status == "failed"


def test_each_sentence_of_a_document_has_its_span_and_a_failed_one_shows():
    text = "<p>It is **bad**. We left at 9.</p> &quot;So meh.&quot;"
    (result,) = model().rewrite([text], "positive")
    assert (result.status, result.text) == ("partial", text.replace("bad", "good"))
    assert [(text[each.start : each.end], each.status) for each in result.sentences] == [
        ("It is **bad**.", "rewritten"),
        ("We left at 9.", "already"),
        ("&quot;So meh.&quot;", "failed"),
    ]
    assert result.quality == pytest.approx(0.9 * 0.95 * 0.2)
    assert (result.method, result.to) == ("edit", "positive")


def test_the_pieces_of_a_long_sentence_fail_together():
    text = "It was bad, " + "and then we sat there, " * 20 + "and it was meh."
    (result,) = model().rewrite([text], "positive")
    assert (result.text, [each[:3] for each in result.sentences]) == (
        text,
        [(0, len(text), "failed")],
    )
    assert model().transfer([text], "positive", min_quality=0)[0].startswith("It was good")


def test_a_text_that_is_said_to_need_a_change_is_never_already():
    texts = ["We left.", "We left. It was bad.", "42"]
    given = model().rewrite(texts, "positive", source="negative")
    assert [each.status for each in given] == ["failed", "rewritten", "already"]
    assert model().rewrite(texts, "positive")[0].status == "already"


def test_a_flip_goes_back_where_the_guess_was_wrong_and_fails_with_nothing_to_flip():
    results = model().rewrite(["So bad.", "So good.", "So bad!", "We left."], flip="Sentiment")
    assert [(each.text, each.to, each.status) for each in results[:3]] == [
        ("So good.", "positive", "rewritten"),
        ("So bad.", "negative", "rewritten"),
        ("So good!", "positive", "rewritten"),
    ]
    assert (results[3].text, results[3].status) == ("We left.", "failed")
    assert {each.status for each in model().rewrite(["", "42"], flip="sentiment")} == {"already"}


def test_a_long_text_is_classified_by_all_of_it():
    assert model().classify(["We left. " + "It is good. " * 40], "positive") == ["positive"]


def test_texts_can_have_targets_of_their_own():
    targets = iter(["positive", "negative", "negative"])
    assert model().transfer(["bad", "bad", "good"], targets=targets) == ["good", "bad", "bad"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "one of to, flip and targets"),
        ({"to": "positive", "flip": "sentiment"}, "one of to, flip and targets"),
        ({"flip": "mood"}, r"no attribute 'mood'.*sentiment \(negative, positive\)"),
        ({"flip": "sentiment", "source": "negative"}, "A flip finds"),
        ({"targets": ["positive"] * 2}, "1 texts, but 2 targets"),
        ({"targets": [""]}, "no style ''.*the target of 'So bad.'"),
        ({"targets": [None]}, "The target at index 0"),
        ({"to": "positive", "min_quality": 50}, "from 0 to 1"),
        ({"to": "positive", "min_quality": math.nan}, "from 0 to 1"),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises(UserError, match=message):
        model().rewrite(["So bad."], **options)


def test_a_method_that_cannot_be_had_gives_way_once_unless_it_is_named_or_alone(capsys):
    first = Told(missing=True)
    both = model(seq2seq=first, edit=Told(["positive"]))
    assert [both.rewrite(["bad"], "positive")[0].method for _ in range(3)] == ["edit"] * 3
    assert first.opened == 1 and capsys.readouterr().err.count("\n") == 1
    for options in ({"to": "positive", "method": "seq2seq"}, {"to": "negative"}):
        with pytest.raises(UserError, match="No base"):
            both.rewrite(["bad"], **options)
    first.missing = False
    assert copy.copy(both).method_for("positive") == "seq2seq"


def test_the_quality_of_several_moves_is_that_of_all_being_right():
    own = gate.Gate({"a": 2.0, "b": -1.0}, 0.5)
    assert own.quality([{"a": 1, "b": 2, "new": 9}, {}, gate.GIVEN]) == 0.25
    assert own.quality([{"a": 9}, gate.UNMADE]) == 0
