"""What the starter's word methods rewrite, leave and own up to."""

import dataclasses

import pytest

import jaxstyle
from jaxstyle.methods import gate
from jaxstyle.text import verbs

BOTH = pytest.mark.parametrize("method", ["edit", "ns"])
PAST = ["I wrote a letter.", "The server forgot our drinks.", "I heard a noise.", "We got a table."]


@pytest.fixture(scope="module")
def starter():
    return jaxstyle.load()


def test_a_broken_edit_fails_and_a_plain_one_passes(starter):
    texts = ["The waiter was rude.", "I had to spend the day getting rid of bed bugs!"]
    plain, broken = starter.rewrite(texts, "positive", method="edit")
    assert plain.status == "rewritten" and plain.quality > 0.8
    assert (broken.text, broken.status) == (texts[1], "failed") and broken.quality > 0
    assert starter.transfer(texts, "positive", method="edit", min_quality=0)[1] != texts[1]


@BOTH
def test_a_sentence_wholly_in_the_target_style_is_already(starter, method):
    for text, to in [("The bathroom was amazing.", "positive"), ("We came and we ate.", "past")]:
        (result,) = starter.rewrite([text], to, method=method)
        assert result.status == "already" and result.quality > 0.6


@BOTH
@pytest.mark.parametrize("given", [False, True])
@pytest.mark.parametrize(
    ("text", "source", "to"),
    [
        ("I came and I see.", "present", "past"),
        ("I came and I see.", "past", "present"),
        ("The food was amazing and the waiter was rude.", "negative", "positive"),
        ("The food was amazing and the waiter was rude.", "positive", "negative"),
    ],
)
def test_a_half_changed_sentence_is_not_already(starter, method, given, text, source, to):
    document = f"{text} {'It is bad.' if to != 'present' else 'It was bad.'}"
    (result,) = starter.rewrite([document], to, source=source if given else None, method=method)
    assert result.sentences[0].status != "already"


@pytest.mark.parametrize("source", [None, "negative"])
def test_neutral_sentences_of_a_document_stay(starter, source):
    neutral = "We left at 9. It is on the corner. I had the fish."
    (output,) = starter.transfer(
        [f"The waiter was rude. {neutral}"], "positive", source=source, method="edit"
    )
    assert output.endswith(neutral) and "rude" not in output


@BOTH
@pytest.mark.parametrize("protect", [None, False])
def test_a_change_of_tense_keeps_its_verbs_with_no_gate(starter, method, protect):
    results = starter.rewrite(PAST, "present", method=method, min_quality=0, protect=protect)
    for text, result in zip(PAST, results, strict=True):
        assert verbs.keeps_verbs(text, result.text, "present") and result.status != "already"
    if method == "edit":
        assert results[0].text == "I write a letter."


def test_a_verb_that_disagrees_with_a_noun_fails_at_the_gate(starter):
    # The vocabulary has "forget", and lacks "forgets".
    assert starter.rewrite(PAST[1:2], "present", method="edit")[0].status == "failed"


@BOTH
def test_a_bare_method_has_no_rule_for_verbs(starter, method):
    bare = {method: dataclasses.replace(starter.methods[method], bare=True)}
    outputs = dataclasses.replace(starter, methods=bare).transfer(PAST, "present", min_quality=0)
    assert not all(map(verbs.keeps_verbs, PAST, outputs, ["present"] * len(PAST)))


@BOTH
def test_every_figure_has_a_weight(starter, method, monkeypatch):
    names, quality = set(), gate.Gate.quality

    def spy(self, moves):
        names.update(*moves)
        return quality(self, moves)

    monkeypatch.setattr(gate.Gate, "quality", spy)
    starter.rewrite(["The food was terrible.", "The food was great."], "positive", method=method)
    starter.rewrite(["The food was great."], "present", method=method)
    assert names == gate.of(method).weights.keys()
