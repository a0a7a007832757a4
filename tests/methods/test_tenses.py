import pytest

from jaxstyle.methods import tenses
from jaxstyle.text.vocabulary import Vocabulary


@pytest.mark.parametrize(
    ("old", "new", "tense", "kept"),
    [
        ("i wrote a letter", "i 'm a letter", "present", "i write a letter"),
        ("she forgot it", "she forget it", "present", "she forgets it"),
        ("the server forgot it", "the server gets it", "present", "the server forgets it"),
        ("was i wrong ?", "is i wrong ?", "present", "am i wrong ?"),
        ("i too was hungry", "i too is hungry", "present", "i too am hungry"),
        ("if it were hot", "if it are hot", "present", "if it is hot"),
        ("tom and i were there", "tom and i am there", "present", "tom and i are there"),
        ("i just took it", "i just takes it", "present", "i just take it"),
        ("i was there", "i is there", "present", "i am there"),
        ("did i ask ?", "does i ask ?", "present", "do i ask ?"),
        ("the dogs of tom barked", "the dogs of tom bark", "present", "the dogs of tom bark"),
        ("they are n't here", "they was n't here", "past", "they were n't here"),
        ("he vlogs", "he vlogged", "past", "he vlogged"),
        ("the place is big", "the restaurant was big", "past", None),
        ("you want it", "i wanted it", "past", None),
        ("it is very big", "it was big", "past", None),
        ("it is big", "it is big", "past", None),
    ],
)
def test_a_rewrite_keeps_its_verbs_in_their_right_forms_or_is_dropped(old, new, tense, kept):
    assert tenses.kept(old.split(), new.split(), tense) == (kept and kept.split())


@pytest.mark.parametrize(
    ("text", "past", "present"),
    [
        ("i order a steak and {} very happy", "was", "am"),
        ("{} i wrong ?", "was", "am"),
        ("i too {} hungry", "was", "am"),
        ("the servers already {}", "knew", "know"),
        ("the drinks sure {} good", "tasted", "taste"),
        ("the kids next door {} it", "loved", "love"),
        ("the menus {} old", "looked", "look"),
        ("james {} a salad", "ordered", "orders"),
        ("the people behind it {} us", "loved", "love"),
        ("one of these {} good", "tasted", "tastes"),
        ("places such as this {} rare", "were", "are"),
        ("my wife and he {} it", "loved", "love"),
        ("i {} of it", "dreamt", "dream"),
    ],
)
def test_a_right_verb_is_never_overwritten(text, past, present):
    past, present = text.format(past).split(), text.format(present).split()
    assert tenses.kept(past, present, "present") == present
    assert tenses.kept(present, past, "past") == past


@pytest.mark.parametrize(
    ("old", "new", "doubt"),
    [
        ("she forgot it", "she forgets it", 0),
        ("the server forgot it", "the server forgets it", 0),
        ("the server forgot it", "the server forget it", 3),
        ("the servers already knew", "the servers already know", 0),
        ("the servers already knew", "the servers already knows", 3),
        ("the menus looked old", "the menus look old", 1),
        ("i ordered it and was happy", "i order it and am happy", 0),
        ("i ordered it and was happy", "i order it and is happy", 3),
        ("the soup was hot", "the soup am hot", 3),
    ],
)
def test_a_verb_that_disagrees_with_its_likely_subject_is_doubted(old, new, doubt):
    assert tenses.doubts(old.split(), new.split(), "present")["number guessed"] == doubt


@pytest.mark.parametrize(
    ("text", "tense", "doubt"),
    [
        ("it was slow as we move", "past", 2),
        ("it was slow when it moves", "past", 2),
        ("it was late and the waiter brings us tea", "past", 1),
        ("it was a place that serves tea", "past", 1),
        ("it is late , the waiter brought us tea", "present", 1),
        ("i take it and tucked a bag in", "present", 1),
        ("the pork chops were dry", "past", 0),
        ("smith offered three reasons", "past", 0),
        ("the food served here is good", "present", 0),
    ],
)
def test_a_verb_that_is_left_behind_is_doubted(text, tense, doubt):
    assert tenses.doubts(text.split(), text.split(), tense)["verb left"] == doubt


@pytest.mark.parametrize(
    ("text", "tense", "needed"),
    [
        ("i came and i see", "past", True),
        ("i came and i see", "present", True),
        ("my father clears his throat", "past", True),
        ("all these factors lifted your mood", "present", True),
        ("i came to see the show", "past", False),
        ("did they go ?", "past", False),
        ("we put it there", "past", False),
        ("the door is closed", "present", False),
    ],
)
def test_a_verb_of_the_other_tense_needs_a_change(text, tense, needed):
    assert tenses.needs_change(text.split(), tense) == needed


def test_the_rules_are_for_english_tenses_alone():
    english, dutch = (Vocabulary.build([text]) for text in ("the soup was", "de soep was is"))
    assert tenses.applies(("Past", "Present"), english)
    assert not tenses.applies(("past", "present"), dutch)
    assert not tenses.applies(("negative", "positive"), english)
