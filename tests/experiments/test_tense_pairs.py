import itertools

import pytest

for module in "spacy", "lemminflect", "en_core_web_sm":
    pytest.importorskip(module)

from experiments.starter.tense_examples import examples  # noqa: E402
from experiments.starter.tense_pairs import pairs  # noqa: E402


@pytest.mark.parametrize(
    "pair",
    [
        ("She wrote novels, and they sold well.", "She writes novels, and they sell well."),
        ("I was sure that the doors were open.", "I am sure that the doors are open."),
        ("He didn’t want to leave the house.", "He doesn’t want to leave the house."),
        ("The men who lived here had built it.", "The men who live here have built it."),
        ("Was the letter signed by the king?", "Is the letter signed by the king?"),
        ("They couldn't see the road.", "They can't see the road."),
    ],
)
def test_either_side_gives_the_pair(pair):
    assert pairs(pair) == [pair, pair]


@pytest.mark.parametrize(
    ("text", "past", "present"),
    [
        ("It's a long way.", "It was a long way.", None),
        ("It's been a long day.", "It had been a long day.", None),
        ("I've seen the film.", "I had seen the film.", None),
        ("I wasn't ready.", None, "I am not ready."),
        ("He says that she left.", "He said that she left.", "He says that she leaves."),
    ],
)
def test_contractions_and_mixed_tenses(text, past, present):
    assert pairs([text]) == [(past or text, present or text)]


def test_doubtful_and_tenseless_sentences_give_no_pair():
    assert not pairs(["Close the door.", "A fine day.", "He'd left.", "I wish it were so.", ""])


def test_examples_are_seeded_balanced_and_varied():
    parts = itertools.product(
        ["The farmer", "A teacher", "My aunt", "The mayor", "Her son"],
        ["opened", "painted", "carries", "finds"],
        ["box", "door", "table", "basket", "chair"],
    )
    texts = [f"{who} {verb} the {what} on day {n}." for n, (who, verb, what) in enumerate(parts)]
    made = examples({"ud_ewt": texts}, count=80)
    assert made == examples({"ud_ewt": texts}, count=80)
    assert len({source.split()[-1] for source, *_ in made}) == len(made) == 80
    assert sum(to == "past" for *_, to in made) == 40
    assert 0 < sum(source == target for source, target, *_ in made) < 0.1 * len(made)
    assert len({source.split()[2] for source, *_ in made}) > 20
    assert all(target.split()[2].endswith("s") for _, target, _, to in made if to == "present")
