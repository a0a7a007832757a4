"""From raw text to scripts and back, with no network in between."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxstyle.methods import guard
from jaxstyle.methods.interface import Sentence
from jaxstyle.methods.seq2seq import base, mending, prose, rows, script
from jaxstyle.methods.seq2seq.prose import Prose
from jaxstyle.recipes import adapter, lessons, seq2seq
from jaxstyle.runtime.errors import UserError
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
    actions = script.between(source, target, speller)
    made = Prose(old, []).rewritten(script.spans(source, actions, speller)).text
    assert made in (new, prose.capitalised(new))
    assert min(source.tokens[1:-1]) > 3  # The user's "<s>" is not BEGIN.
    for step in script.steps_of(source, actions)[1:]:
        assert target.tokens[step.positions - 1] == step.tokens


@given(old=TEXTS, new=TEXTS)
@QUICK
def test_edits_make_the_rewrite_and_stay_inside_the_sentence(old, new):
    raw = f"Before. {old} After."
    sentence = Sentence(raw, [t._replace(start=t.start + 8, end=t.end + 8) for t in tokenize(old)])
    assert (
        apply_edits(raw, prose.edits(sentence, Prose(old, []), Prose(new, [])))
        == f"Before. {new} After."
    )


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
    new = Prose.of(sentence).rewritten([(0, len(script.split(read)), f" {rewrite}")])
    assert apply_edits(raw, prose.edits(sentence, Prose.of(sentence), new)) == expected


@pytest.mark.parametrize(
    ("raw", "changes", "expected"),
    [
        (
            "It is so bad for Bob.",
            [(0, 4, " Even"), (6, 6, " it is so good")],
            "Even for Bob it is so good.",
        ),
        ("<b>Damn</b> it is slow.", [(0, 1, "")], "<b></b>It is slow."),
        ("Damn john@x.com is slow.", [(0, 1, "")], "john@x.com is slow."),
        ("THE FOOD WAS BAD #FAIL @JOE", [(3, 4, " good")], "THE FOOD WAS GOOD #FAIL @JOE"),
        ("bad on main st .", [(0, 1, " Good")], "good on main st ."),
        ("it was bad ... .", [(2, 3, "n't bad")], "it was n't bad ... ."),
    ],
)
def test_only_what_was_changed_is_edited_and_the_guard_takes_it(raw, changes, expected):
    ((sentence, passage, _),) = guard.pieces(raw, 60, ())
    old = Prose.of(sentence)
    new = old.rewritten(changes)
    assert [new.text[a:b] for a, b in new.fixed] == [old.text[a:b] for a, b in old.fixed]
    assert apply_edits(raw, passage.restored(prose.edits(sentence, old, new))) == expected


def test_fixed_spans_are_widened_to_words():
    old = Prose("Bad soup at Joe's Diner, $4", [(12, 15), (25, 27)])
    assert old.fixed_words(script.split(old.text)) == [(3, 4), (6, 8)]


def test_a_change_of_case_that_all_writers_make_is_learnt():
    pairs = [Pair("This is SO good.", "This is so good.", "a", "b")] * 25
    assert lessons.written(pairs) == pairs


def test_having_no_pair_is_a_mistake_with_a_message():
    with pytest.raises(UserError, match="no pair to train on"):
        adapter.Stream([], 8, 0)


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


def test_a_capital_is_marked_and_not_respelt(speller):
    old, new = "so zoë met i in paris ok", "Zoë met I in Paris, all Right"
    source = speller.source(old)
    actions = script.between(source, speller.source(new), speller)
    written = speller.read([each.written for each in actions if each.written != script.NONE])
    assert written == "^^^, all Right"
    assert Prose(old, []).played(source, actions, speller).text == new


@pytest.mark.parametrize(
    ("text", "change", "expected"),
    [
        ("Do not stay here.", (0, 2, " Stay"), "Stay here."),
        ("It is some kind of fun.", (2, 3, " is a"), "It is a kind of fun."),
        ("Ugh, is it real?", (0, 1, ""), "Is it real?"),
        ("I could go.", (1, 2, " couldn't couldn't"), "I couldn't go."),
        ("We do not care.", (1, 3, " really really"), "We really care."),
        ("It was bad bad.", (2, 4, " good good"), "It was good good."),
        ("We hadn't had it.", (1, 2, " had"), "We had had it."),
        ("It’s what we like.", (3, 4, " don't like"), "It’s what we don’t like."),
    ],
)
def test_a_span_doubles_no_word_and_keeps_the_apostrophe(text, change, expected):
    changes = mending.mended(script.split(text), [change], None)
    assert Prose(text, []).rewritten(changes).text == expected


def test_a_mark_with_no_word_to_raise_is_never_written(speller):
    source, (mark,) = speller.source("lol 2 dogs"), speller.spell(script.CAPITAL)
    none = script.NONE
    steps = [(none, *source.bounds[:2]), (mark, none, none), (none, none, none)]
    assert script.spans(source, [script.Actions(*each) for each in steps], speller) == [(0, 1, "")]


@pytest.mark.parametrize(
    ("raw", "tidy"),
    [
        ("I NEED 12 FORMS FROM {HR} NOW.", "I need 12 forms from {HR} now."),
        ("i do n't owe $ 40 .", "I don't owe $ 40."),
        ("It is fine.", "It is fine."),
    ],
)
def test_tidy_text_comes_back_as_prose_with_its_fixed_tokens(raw, tidy):
    ((sentence, passage, _),) = guard.pieces(raw, 60, ())
    read = Prose.of(sentence, tidy=True)
    assert apply_edits(raw, passage.restored(prose.edits(sentence, read, read, tidy=True))) == tidy


def test_verbs_are_held_to_only_where_the_pairs_hold_to_them():
    plain = [Pair("I go today.", "I went today.", "present", "past")] * 9
    assert seq2seq.keep_verbs(plain)
    assert not seq2seq.keep_verbs([*plain, Pair("I go today.", "I went then.", "present", "past")])
