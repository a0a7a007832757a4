import sys

import pytest

from jaxstyle import tense
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import tokens

pytest.importorskip("HanTa")

CASES = {
    "past": [
        "The soup was cold.",
        "I didn’t like it.",
        "We had already eaten.",
        "We couldn't find the door.",
        "They let us in early and the room was clean.",
        "Ordered the soup.",
        "They actively excluded experts.",
        "I waited 45 minutes!",
        "they didnt call",
        "it didn t work .",
    ],
    "present": [
        "It's good.",
        "She doesn't work here.",
        "I've had better.",
        "Have you had lunch?",
        "I can't stand it.",
        "I really like the curry.",
        "The bread is baked daily.",
        "Here's two examples.",
        "it s great .",
        "they dont care",
    ],
    None: [
        "",
        "Great sports bar!",
        "Reservations highly recommended.",
        "The place is clean and the waiter was kind.",
        "I won't go back.",
        "it won t work .",
        "I would recommend it.",
        "If I could, I would leave.",
        "Joe's pizza.",
        "汤很冷 🙂",
    ],
}


@pytest.mark.parametrize(
    ("sentence", "expected"), [(s, label) for label, group in CASES.items() for s in group]
)
def test_raw_and_tokenised_sentences_get_their_label(sentence, expected):
    assert tense.label(sentence) == expected
    assert tense.label(" ".join(tokens.words(sentence))) == expected


def test_mixed_and_tenseless_sentences_can_be_told_apart():
    assert tense.tenses("It was good and it is cheap.") == {"past", "present"}
    assert tense.tenses("Good and cheap.") == set()


def test_a_huge_word_does_not_stall_the_tagger():
    assert tense.label(f"It was {'ab' * 20_000}.") == "past"


def test_a_sentence_past_the_limit_is_refused():
    with pytest.raises(UserError, match="limit"):
        tense.label("it was " * tense.MAX_WORDS)


def test_no_model_is_loaded_from_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "morphmodel_en.pgz").write_text("not a model")
    monkeypatch.chdir(tmp_path)
    tense._tagger.cache_clear()
    assert tense.label("It was cold.") == "past"


def test_a_missing_tagger_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "HanTa", None)
    tense._tagger.cache_clear()
    with pytest.raises(UserError, match=r"jaxstyle\[tense\]"):
        tense.label("It was cold.")
