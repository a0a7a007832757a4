"""From raw text to scripts and back, with no network in between."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxstyle.methods.interface import Sentence
from jaxstyle.methods.seq2seq import base, prose, rows, script
from jaxstyle.methods.seq2seq.prose import Prose
from jaxstyle.recipes import lessons
from jaxstyle.text.edits import apply_edits
from jaxstyle.text.pairs import Pair
from jaxstyle.text.tokens import tokenize

PARTS = ["The", "soup", "wasn't", "Zoë", " ", " ", "  ", ",", "!!", '"', "<s>", "汤", "🙂", "4.5"]
TEXTS = (
    st.lists(st.sampled_from(PARTS), min_size=1, max_size=12)
    .map("".join)
    .map(str.strip)
    .filter(bool)
)
QUICK = settings(derandomize=True, max_examples=300, deadline=None, database=None)


@pytest.fixture(scope="module")
def speller(tiny_base):
    return base.find(tiny_base).speller


@given(old=TEXTS, new=TEXTS)
@QUICK
def test_a_script_makes_its_target_and_feeds_each_token_at_its_place(speller, old, new):
    source, target = speller.source(old), speller.source(new)
    actions = script.between(source, target)
    assert script.played(source, actions, speller) == new
    assert min(source.tokens[1:-1]) > 3  # The user's "<s>" is not BEGIN.
    for step in script.steps_of(source, actions)[1:]:
        assert target.tokens[step.positions - 1] == step.tokens


@given(old=TEXTS, new=TEXTS)
@QUICK
def test_edits_make_the_rewrite_and_stay_inside_the_sentence(old, new):
    raw = f"Before. {old} After."
    sentence = Sentence(raw, [t._replace(start=t.start + 8, end=t.end + 8) for t in tokenize(old)])
    assert apply_edits(raw, prose.edits(sentence, new)) == f"Before. {new} After."


@pytest.mark.parametrize(
    ("raw", "read", "rewrite", "expected"),
    [
        (
            "i do n't pay $ _num_ .",
            "I don't pay $5.",
            "I didn't pay $5.",
            "i did n't pay $ _num_ .",
        ),
        ("THE SOUP WAS COLD!", "The soup was cold!", "The soup was hot!", "THE SOUP WAS HOT!"),
        ("it was bad, i think", "it was bad, i think", "I think so.", "I think so."),
        ("Damn, that is good.", "Damn, that is good.", "that is good.", "That is good."),
        ("Damn iPhones break.", "Damn iPhones break.", "iPhones break.", "iPhones break."),
    ],
)
def test_a_rewrite_is_written_as_its_source_was(raw, read, rewrite, expected):
    sentence = Sentence(raw, tokenize(raw))
    assert Prose.of(sentence).text == read
    new = Prose.of(sentence).rewritten(rewrite).text
    assert apply_edits(raw, prose.edits(sentence, new)) == expected


def test_fixed_spans_are_widened_to_words_and_follow_a_rewrite():
    old = Prose("Bad soup at Joe's Diner, $4", [(12, 15), (25, 27)])
    assert old.fixed_words(script.split(old.text)) == [(3, 4), (6, 8)]
    new = old.rewritten("Very good soup at Joe's Diner for $4")
    assert [new.text[a:b] for a, b in new.fixed] == ["Joe", "$4"]


def test_rows_hold_every_item_once_and_never_overflow():
    sizes = [[n % 13 + 1, n % 5 + 1] for n in range(500)]
    packed = rows.pack(sizes, [32, 14])
    assert sorted(n for row in packed for n in row) == list(range(500))
    filled = [[sum(sizes[n][side] for n in row) for side in range(2)] for row in packed]
    assert all(a <= 32 and b <= 14 for a, b in filled) and len(packed) < 1.15 * 3500 / 32


@pytest.mark.parametrize(("tidy", "expected"), [(10, "that is bad"), (30, "That is bad.")])
def test_capitals_and_stops_are_learnt_only_where_the_writers_agree(tidy, expected):
    targets = ["That is bad."] * tidy + ["that is bad"] * (30 - tidy)
    pairs = lessons.written([Pair("damn that is bad", each, "a", "b") for each in targets])
    assert pairs[0].target == expected


def test_case_tells_no_style_and_some_targets_are_left_alone():
    pairs = lessons.varied([Pair(f"so damn {n}x", f"so {n}x", "a", "b") for n in range(400)], 0)
    changed = [pair for pair in pairs if pair.source != pair.target]
    assert len(changed) == 400 and 15 < len(pairs) - 400 < 60
    assert all(pair.source[0] == pair.target[0] for pair in pairs)
    assert 60 < sum(pair.source[0] == "S" for pair in changed) < 140
