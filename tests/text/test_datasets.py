import pytest

from jaxstyle.runtime.errors import UserError
from jaxstyle.text import datasets

REVIEWS = """\
text,stars
"Loved it!<br />We'll be back.\\nSoon.",5
Good.,4.0
Fine.,3
Cold soup.,"1,0"
No stars.,N/A
,16
!!!,1
"""


@pytest.fixture
def reviews(tmp_path):
    (tmp_path / "reviews.csv").write_text(REVIEWS, "utf-8")
    return tmp_path / "reviews.csv"


def test_labels_are_mapped_and_reviews_split(reviews):
    labels = {"negative": [1, 2], "positive": ["4", "5"]}
    corpus = datasets.from_table(reviews, label_column="stars", labels=labels)
    assert corpus.attributes == {"stars": ("negative", "positive")}
    assert corpus.sentences("train", "negative") == ["cold soup ."]
    positive = ["loved it !", "we 'll be back .", "soon .", "good ."]
    assert corpus.sentences("train", "positive") == positive
    skipped = {"label '3' left out": 1, "label '16' left out": 1, "no label": 1, "no words": 1}
    assert corpus.audit.skipped == skipped


def test_without_a_mapping_each_label_of_some_text_is_a_style(reviews):
    assert datasets.from_table(reviews, "text", "stars").attributes["stars"] == tuple("1345")


def test_a_label_takes_its_commonest_spelling(tmp_path):
    (tmp_path / "a.tsv").write_text("text\tlabel\na\tFORMAL\nb\tFormal \nc\tFormal\nd\tcasual\n")
    corpus = datasets.from_table(tmp_path / "a.tsv")
    assert corpus.attributes == {"label": ("Formal", "casual")}
    assert sorted(corpus.sentences("train", "Formal")) == ["a", "b", "c"]


def test_files_and_lists_give_the_same_corpus(tmp_path):
    texts = {"好": ["很好吃。再来！"], "mauvais": ["Très déçu.", "", "Nul."]}
    for style, lines in texts.items():
        (tmp_path / style).write_text("\r\n".join(lines), "utf-8-sig")
    corpus = datasets.from_files({style: tmp_path / style for style in texts})
    assert corpus.digest == datasets.from_texts(texts).digest
    assert corpus.sentences("train", "好") == ["很 好 吃 。", "再 来 ！"]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"bad": [0], "good": [5]}, "means 'bad'.*'1', '16', '3'"),
        ({"bad": [1, 3], "good": [3, 5]}, "'3' cannot mean 'bad' and 'good'"),
    ],
)
def test_a_mapping_that_cannot_be_right_is_refused(reviews, labels, message):
    with pytest.raises(UserError, match=message):
        datasets.from_table(reviews, label_column="stars", labels=labels)


def test_a_column_of_identifiers_is_no_label(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\n" + "".join(f"a,{i}\n" for i in range(999)))
    with pytest.raises(UserError, match="over 200 different values"):
        datasets.from_table(tmp_path / "a.csv")


@pytest.mark.parametrize("examples", ["one text", ["ok", float("nan")]])
def test_examples_must_be_a_list_of_strings(examples):
    with pytest.raises(UserError, match="must be a"):
        datasets.from_texts({"a": examples, "b": ["x"]})
