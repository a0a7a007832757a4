import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxstyle.evaluation import report
from tests.evaluation import made_up
from tests.evaluation.made_up import DOWN, UP


def embedded(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def test_edits_mark_the_words_that_differ():
    assert report.edits("the soup was bad .", "soup was very good . yes") == (
        ["", "the", " soup was ", "bad", " ."],
        ["soup was ", "very good", " . ", "yes", ""],
    )


@given(st.text("ab \t\u3000😀"), st.text("ab \t\u3000😀"))
def test_edits_lose_no_text_and_keep_the_same_words_on_both_sides(source, output):
    old, new = report.edits(source, output)
    assert ("".join(old), "".join(new)) == (source, output)
    assert " ".join(old[::2]).split() == " ".join(new[::2]).split()


def test_the_likeliest_wrong_are_changed_rewrites_of_any_direction_worst_first():
    evaluation = made_up.evaluation()
    worst = [(DOWN, 3), (UP, 5), (UP, 1), (UP, 0)]
    assert report.likeliest_wrong(evaluation, "careful", 4) == worst
    assert len(report.likeliest_wrong(evaluation, "careful", 1000)) == 2 * made_up.SIZE - 2
    assert report.likeliest_wrong(evaluation, "(copy)", 4) == []


def test_a_long_evaluation_is_sampled_but_its_worst_rewrites_are_not(monkeypatch):
    monkeypatch.setattr(report, "MAX_SENTENCES", 8)
    page = report.html_report(made_up.evaluation())
    data = embedded(page)
    assert [place["line"] for place in data["places"]] == [1, 11, 21, 31] * 2
    assert "car 3" not in json.dumps(data) and "the <ins>car</ins> 3 was <ins>bad</ins> ." in page


@pytest.mark.parametrize(
    ("measures", "expected"),
    [
        ({}, {}),
        ({"outside_accuracy": [True, False]}, {"wrong style": [False, True]}),
        (
            {"accuracy": [True, False], "stale": [0.9, 0.9]},
            {"wrong style": [False, True], "source style left": [True, False]},
        ),
        (
            {"accuracy": [True, False], "joint_style": [0.4, 0.6], "joint": [0.3, 0.6]},
            {"wrong style": [True, False], "likely wrong": [True, False]},
        ),
    ],
)
def test_failures_are_of_what_was_measured(measures, expected):
    plain = {"unchanged": [False, True], "empty": [False, False]}
    found = report.failures({name: np.array(each) for name, each in (plain | measures).items()})
    assert {name: fails_N.tolist() for name, fails_N in found.items()} == plain | expected


def test_the_page_names_no_other_file():
    assert not re.search(r"https?:|src=|href=|url\(", report.html_report(made_up.evaluation()))


def test_a_name_that_is_not_text_can_be_written():
    assert b"careful?" in report.html_report(made_up.evaluation(extra="\udcff")).encode()
