import csv
import pathlib
import re

import pytest

import jaxstyle

HERE = pathlib.Path(__file__).parent
# Wordings that are as good as the one in rewrites.tsv.
AS_GOOD = {
    "The breakfast at 10:30 this morning was fast.",
    "May was friendly.",
    "A fun film.<br /><br />The acting is good.",
    "Worst place in town\nTerrible food.",
    "Food:\twonderful\nStaff:\tfriendly",
    "The staff were rude.",
    "I am not hungry.",
}
KNOWN_MISS = "We waited 45 minutes, great."  # It reads as sarcasm.


@pytest.fixture(scope="module")
def model():
    return jaxstyle.load()


@pytest.fixture(scope="module")
def second_copy():
    return jaxstyle.load()


@pytest.fixture
def online(with_base, second_copy):
    assert second_copy.method_for("positive") == "seq2seq"
    return second_copy


@pytest.mark.parametrize("starter", ["model", "online"])
@pytest.mark.parametrize(
    ("text", "to", "expected"),
    [
        ("The worst pizza in town.", "positive", "The best pizza in town."),
        ("The waiter was rude.", "present", "The waiter is rude."),
        ("Best pizza in town!", "negative", "Worst pizza in town!"),
        ("I wrote a letter.", "present", "I write a letter."),
        ("She didn't care.", "present", "She doesn't care."),
        ("Maria is friendly.", "negative,past", "Maria was rude."),
        ("We left at 9.", "positive", "We left at 9."),
    ],
)
def test_the_starter_rewrites_raw_text_with_its_base_or_without(
    request, starter, text, to, expected
):
    assert request.getfixturevalue(starter).transfer([text], to) == [expected]


def test_without_its_base_it_names_the_method_that_served_and_refuses_the_other_styles(model):
    assert model.rewrite(["It was bad."], "positive")[0].method == "edit"
    with pytest.raises(jaxstyle.UserError, match="cannot be downloaded"):
        model.transfer(["gotta go"], "formal")


def test_it_has_every_method_and_fits_in_the_package(model):
    (output,) = model.transfer(["The food was terrible."], "positive", method="ns", min_quality=0)
    assert output.startswith("The food") and model.classify([output], "positive") == ["positive"]
    files = (pathlib.Path(jaxstyle.__file__).parent / "starter").iterdir()
    assert sum(path.stat().st_size for path in files) < 35e6


def test_nine_in_ten_known_faults_are_right(online):
    with open(HERE / "rewrites.tsv", encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    cells = ([cell.replace("\\n", "\n").replace("\\t", "\t") for cell in row] for row in rows)
    _, targets, texts, right = zip(*cells, strict=True)
    found = zip(texts, online.transfer(texts, targets=targets), right, strict=True)
    missed = [(text, new) for text, new, best in found if new != best and new not in AS_GOOD]
    assert {new for text, new in missed if new != text} <= {KNOWN_MISS}
    assert len(missed) <= len(rows) / 10, missed


def test_the_readmes_rewrites_are_the_starters(online):
    readme = (HERE.parent / "README.md").read_text("utf-8")
    targets, texts, shown = zip(
        *re.findall(r"(?m)^\| `(\w+)` \| (.*) \| (.*) \|$", readme), strict=True
    )
    assert online.transfer(texts, targets=targets) == list(shown)


def test_plain_praise_is_positive_and_only_toxic_text_goes_one_way(online):
    texts = ["The staff were friendly.", "The rooms were clean.", "The rooms were dirty."]
    assert online.classify(texts, "positive") == ["positive", "positive", "negative"]
    assert online.rewrite(["shut up, you idiot"], "nontoxic")[0].status != "already"
    with pytest.raises(jaxstyle.UserError, match="did not learn to go to toxic"):
        online.transfer(texts, "toxic")
