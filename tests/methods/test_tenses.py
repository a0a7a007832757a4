import pytest

from jaxstyle.methods import tenses
from jaxstyle.text.vocabulary import Vocabulary


@pytest.mark.parametrize(
    ("old", "new", "tense", "kept"),
    [
        ("i wrote a letter", "i 'm a letter", "present", "i write a letter"),
        ("the server forgot it", "the server forget it", "present", "the server forgets it"),
        ("most states said so", "most states says so", "present", "most states say so"),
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
