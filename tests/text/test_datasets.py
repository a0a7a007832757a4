import pandas as pd
import pytest

from jaxstyle.runtime.errors import UserError
from jaxstyle.text import datasets, labelled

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


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ("one text", "must be a list"),
        (pd.DataFrame({"text": ["x"]}), "one column"),
        (["ok", float("nan")], "index 1 of 'a' is nan"),
        (["ok", "ok", None], "index 2 of 'a' is None"),
    ],
)
def test_examples_must_be_a_list_of_strings(examples, message):
    with pytest.raises(UserError, match=message):
        datasets.from_texts({"a": examples, "b": ["x"]})


def test_every_spelling_of_a_number_is_one_label():
    spellings = {
        "-1": ["-1", "-1.0", "−1", "-01,00", "-1e0", "-10E-1", -1.0],
        "1": ["+1", "1.", "1e0", "1.000000e+00", " 1 "],
        "0": ["-0", "-0.0", ".0", "0e5"],
        "0.5": [".5", "0,50", "5e-1"],
        "100": ["1e2", "100.0"],
        "1e": ["1E"],
    }
    for label, forms in spellings.items():
        assert {labelled.plain_label(form) for form in forms} == {label}
    corpus = labelled.by_style([("train", "a", "-1.0"), ("train", "b", "-1")], None, {}, "", "")
    assert list(corpus) == [("-1", "train")]


@pytest.mark.parametrize(
    ("written", "raw"),
    [
        (r'A \""fine\"" day', 'A "fine" day'),
        (r"A \"fine\" day, it\'s", 'A "fine" day, it\'s'),
        (r"One\r\ntwo\n\nthree\tFour<BR/>five", "One two three Four five"),
        (r"Caf\u00e9 \ud83d\ude00 \ud83d", "Café 😀"),
        ("B&amp;B &#34;ok&#34; &quot;", 'B&B "ok" "'),
        (r"AT&T in C:\temp, a&copy=1 <3", r"AT&T in C:\temp, a&copy=1 <3"),
    ],
)
def test_the_escapes_of_a_dump_are_not_text(written, raw):
    assert datasets.from_texts({"a": [written], "b": ["x"]}).unpaired("a") == [raw]


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx", "a.csv.gz", "a.jsonl", "utf16.csv"])
def test_every_kind_of_table_gives_the_same_corpus(tmp_path, name):
    texts, path = ["Très déçu.", "Très bien."], tmp_path / name
    frame = pd.DataFrame({"text": texts, "label": [-1.0, 1.0], "formal": ["Déçu.", "Bien."]})
    encoding = "utf-16" if name == "utf16.csv" else None
    {
        ".parquet": frame.to_parquet,
        ".xlsx": frame.to_excel,
        ".jsonl": lambda path: frame.to_json(path, orient="records", lines=True),
    }.get(path.suffix, lambda path: frame.to_csv(path, encoding=encoding))(path)
    expected = datasets.from_texts({"-1": texts[:1], "1": texts[1:]})
    corpus = datasets.from_table(path, encoding=encoding)
    assert (corpus.attributes["label"], corpus.train.raw) == (("-1", "1"), expected.train.raw)
    assert datasets.read_examples(path, encoding=encoding) == texts
    from_lists = datasets.from_pairs(frame[["text", "formal"]])
    assert datasets.from_pairs(path, encoding=encoding).raw_digest == from_lists.raw_digest
