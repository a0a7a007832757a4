import pathlib
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxstyle.text.tokens import Token, tokenize, words

DATA = pathlib.Path(__file__).parents[3] / "shared" / "data"


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("I didn't, can’t and WON'T.", "i did n't , ca n't and wo n't ."),
        ("It's Joe's; we cannot.", "it 's joe 's ; we can not ."),
        ("Paid $1,200.50 (20%) at 8am", "paid $ _num_ ( _num_ % ) at 8am"),
        ('"Good" and “bad”… so—no', "`` good '' and `` bad '' ... so -- no"),
        ("Mr. O'Neil w/ so-so a+ food!!", "mr. o'neil w/ so-so a+ food ! !"),
        ("See https://a.org/b?c=1, me@a.org.", "see https://a.org/b?c=1 , me@a.org ."),
        ("ok👨‍👩‍👧👍🏽🇫🇷", "ok 👨‍👩‍👧 👍🏽 🇫🇷"),
        ("很好吃iPhone。", "很 好 吃 iphone 。"),
        ("CAFE\u0301 Ñandú नमस्ते", "café ñandú नमस्ते"),
        ("\ufeffgood.The end\r\n", "good . the end"),
    ],
)
def test_raw_text_gets_the_corpus_spelling(raw, expected):
    assert words(raw) == expected.split()
    assert words(expected) == expected.split()


def test_tokens_index_the_raw_text():
    assert tokenize(" Don’t  42") == [Token("do", 1, 3), Token("n't", 3, 6), Token("_num_", 8, 10)]


@pytest.mark.parametrize(
    "line",
    ["it won t fit num_num of them; sad .", "`` ok '' -lrb- <unk> -rrb- ... -- 1/2 w/ dr. b."],
)
def test_corpus_text_is_left_alone(line):
    assert words(line) == line.split()


@pytest.mark.skipif(not DATA.is_dir(), reason="needs the Yelp and Amazon corpora")
@pytest.mark.parametrize("name", ["yelp", "amazon"])
def test_the_published_test_sets_are_left_alone(name):
    lines = [x for f in (DATA / name).glob("test.*") for x in f.read_text("utf-8").splitlines()]
    assert len(lines) == 1000
    assert [" ".join(words(line)) for line in lines] == lines


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.text() | st.text("anst'’ .-/1@很\u200d"))
def test_only_spaces_and_invisible_characters_lie_between_tokens(raw):
    tokens = tokenize(raw)
    assert [token.text for token in tokens] == words(raw)
    position, between = 0, ""
    for text, start, end in tokens:
        assert position <= start < end
        assert text.split() == [text]
        between += raw[position:start]
        position = end
    between += raw[position:]
    assert all(c.isspace() or unicodedata.category(c) in ("Cc", "Cf", "Cs") for c in between)
