import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxstyle.text.sentences import pieces
from jaxstyle.text.tokens import tokenize


def split(raw, max_tokens=20):
    return [raw[piece[0].start : piece[-1].end] for piece in pieces(tokenize(raw), max_tokens)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Great food!!! 😀", "Dr. Lee paid $4.50 at 9 p.m. for it.", "Why?"],
        ['He said "never."', '"Fine," I said.', "(We left.)", "$5 is a lot."],
        ["... well... it was fine.", "See www.a.org/b.html now."],
        ["great food ! we will be back ."],
    ],
)
def test_a_line_is_split_into_its_sentences(sentences):
    assert split(" ".join(sentences)) == sentences


def test_chinese_is_split_without_spaces():
    assert split("菜很好吃。服务太差了！") == ["菜很好吃。", "服务太差了！"]


def test_a_long_sentence_is_cut_at_its_pauses():
    clauses = ["The soup was cold, thin and grey;", "the waiter didn't care at all,", "so we left."]
    assert split(" ".join(clauses), 10) == clauses


def test_a_contraction_is_never_cut():
    assert all(piece.endswith("don't") for piece in split("don't " * 40, 7))


def test_an_empty_line_has_no_pieces():
    assert split(" \t") == []


@settings(derandomize=True, deadline=None, database=None)
@given(st.text() | st.text("ab .,!\"'(很", max_size=200), st.integers(1, 12))
def test_pieces_fit_and_lose_nothing(raw, max_tokens):
    tokens = tokenize(raw)
    result = pieces(tokens, max_tokens)
    assert list(itertools.chain.from_iterable(result)) == tokens
    assert all(1 <= len(piece) <= max_tokens for piece in result)
