import pytest

from jaxstyle.text import verbs


@pytest.mark.parametrize(
    ("present", "past"),
    [
        ("She writes and we read.", "She wrote and we read."),
        ("I'm sure that it's here.", "I was sure that it was here."),
        ("They don’t know, and can't ask.", "They didn’t know, and could not ask."),
        ("it does n't fit , i cannot go", "it did n't fit , i could n't go"),
        ("i dont care", "i didn't care"),
        ("We've left.", "We had left."),
        ("He vlogs and they unfriend him.", "He vlogged and they unfriended him."),
    ],
)
def test_verbs_that_only_change_tense_are_kept_in_one_direction(present, past):
    assert verbs.keeps_verbs(present, past, "past") and verbs.keeps_verbs(past, present, "present")
    assert not verbs.keeps_verbs(present, past, "present")
    assert not verbs.keeps_verbs(past, present, "past")


@pytest.mark.parametrize(
    ("present", "past"),
    [
        ("I'm a teacher.", "I became a teacher."),
        ("He cuts it.", "He trimmed it."),
        ("He cuts it.", "He cutted it."),
        ("He takes it.", "He taken it."),
        ("He doesn't go.", "He did go."),
        ("The dog barks.", "The cat barked."),
        ("It is here.", "It had here."),
    ],
)
def test_any_other_change_is_not(present, past):
    assert not verbs.keeps_verbs(present, past, "past")
    assert not verbs.keeps_verbs(past, present, "present")


@pytest.mark.parametrize(
    ("old", "new", "tense", "right"),
    [
        (" cuts", " trimmed", "past", " cut"),
        (" Swims and dives", " Swum and dived", "past", " Swam and dived"),
        (" fled", " escapes", "present", " flees"),
        (" fled", " pass", "present", " flee"),
        (" Rises", " rose", "past", " Rose"),
        (" is", " seemed", "past", " seemed"),
        (" table cloth", " were", "past", " were"),
    ],
)
def test_another_verb_gives_way_to_the_sources(old, new, tense, right):
    assert verbs.mended(old, new, tense) == right
