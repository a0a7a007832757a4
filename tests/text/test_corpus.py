import pytest

from jaxstyle.runtime.errors import UserError
from jaxstyle.text import tokens
from jaxstyle.text.corpus import read_corpus
from jaxstyle.text.sentences import MAX_TOKENS


def folder(path, **files):
    path.mkdir()
    for name, lines in files.items():
        (path / f"{name.replace('_', '.')}.txt").write_text("\n".join(lines), "utf-8")
    return str(path)


def test_train_is_cleaned_and_test_is_kept_as_given(tmp_path):
    good, bad = ["Nice!", "nice !", "", "so so", "seen"], ["It's bad.", "so so"]
    corpus = read_corpus(
        [folder(tmp_path / "a", train_good=good, train_bad=bad, test_bad=["z", "seen", "z"])]
    )
    assert corpus.attributes == {"style": ("bad", "good")}
    assert corpus.train.sentences == ["it 's bad .", "nice !"]
    assert corpus.train.labels_NxA.tolist() == [[0], [1]]
    assert corpus.sentences("test", "bad") == ["z", "seen", "z"]
    assert (corpus.audit.duplicates, corpus.audit.conflicts, corpus.audit.leaks) == (1, 1, 1)


def test_raw_text_is_kept_row_for_row(tmp_path):
    a = [f"It's  A{i}, OK?" for i in range(50)]
    files = {"train_a": [*a, a[0].upper()], "train_b": ["as is ."], "test_b": ["Last."]}
    corpus = read_corpus([folder(tmp_path / "a", **files)])
    for split in (corpus.train, corpus.dev, corpus.test):
        assert [" ".join(tokens.words(raw)) for raw in split.raw] == split.sentences
    both = corpus.raw_sentences("train", "a") + corpus.raw_sentences("dev", "a")
    assert sorted(both) == sorted(f"It's A{i}, OK?" for i in range(50))
    assert corpus.raw_sentences("train", "b")[0] is corpus.sentences("train", "b")[0]
    assert corpus.unpaired("a") == corpus.raw_sentences("train", "a")
    assert corpus.pairs == {"train": [], "dev": [], "test": []}


def test_only_the_raw_digest_sees_case(tmp_path):
    one, other = (
        read_corpus([folder(tmp_path / str(i), train_a=[text], train_b=["b"])])
        for i, text in enumerate(["Yes!", "yes!"])
    )
    assert one.raw_digest != other.raw_digest
    # Checkpoints resume by this value.
    assert one.digest == other.digest and one.digest.startswith("0b27063a90c4cc27")


def test_a_table_and_a_folder_are_read_together(tmp_path):
    (tmp_path / "a.csv").write_text("body,stars\nDéçu.,1\nBon.,5\n", "cp1252")
    specs = [
        tmp_path / "a.csv",
        "tense=" + folder(tmp_path / "b", train_past=["x"], train_now=["y"]),
    ]
    corpus = read_corpus(specs, "body", "stars", {"bad": [1], "good": [5]}, "cp1252")
    assert corpus.attributes == {"stars": ("bad", "good"), "tense": ("now", "past")}
    assert corpus.unpaired("bad") == ["Déçu."]


def test_a_sentence_in_two_folders_is_one_row_with_both_labels(tmp_path):
    mood = folder(tmp_path / "a", train_bad=["was bad"], train_good=["nice"])
    tense = folder(tmp_path / "b", train_past=["was bad"], train_present=["is here"])
    corpus = read_corpus([f"mood={mood}", f"tense={tense}"])
    rows = dict(zip(corpus.train.sentences, corpus.train.labels_NxA.tolist(), strict=True))
    assert rows == {"was bad": [0, 0], "nice": [1, -1], "is here": [-1, 1]}


def test_dev_is_held_out_by_content_not_by_position(tmp_path):
    a, b = [f"a{i}" for i in range(100)], [f"b{i}" for i in range(200)]
    forward = read_corpus([folder(tmp_path / "f", train_a=a, train_b=b)])
    backward = read_corpus([folder(tmp_path / "r", train_a=a[::-1], train_b=b[::-1])])
    assert set(forward.dev.sentences) == set(backward.dev.sentences)
    assert [len(forward.sentences("dev", style)) for style in "ab"] == [10, 20]
    assert sorted(forward.train.sentences + forward.dev.sentences) == sorted(a + b)


def test_a_long_training_line_is_cut_and_loses_nothing(tmp_path):
    words = [f"w{i}" for i in range(3 * MAX_TOKENS)]
    corpus = read_corpus([folder(tmp_path / "a", train_a=[" ".join(words)], train_b=["b"])])
    assert " ".join(corpus.sentences("train", "a")).split() == words
    assert max(len(sentence.split()) for sentence in corpus.train.sentences) <= MAX_TOKENS


def test_the_digest_follows_content_not_place(tmp_path):
    def digest(name, a, b):
        return read_corpus([folder(tmp_path / name, train_a=a, train_b=b)]).digest

    assert digest("1", ["x", "y"], ["z"]) == digest("2", ["x", "y"], ["z"])
    assert digest("3", ["x", "y"], ["z"]) != digest("4", ["x"], ["y", "z"])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes": ["x"]}, "no SPLIT.STYLE.txt files"),
        ({"train_a": ["x"]}, "only the style 'a'"),
        ({"train_a": ["x"], "train_b": [" "]}, "train.b.txt is empty"),
        ({"train_a": ["x"], "train_b,c": ["y"]}, "cannot name a style"),
    ],
)
def test_a_folder_that_is_no_corpus_is_refused(tmp_path, files, message):
    with pytest.raises(UserError, match=message):
        read_corpus([folder(tmp_path / "a", **files)])


def test_two_attributes_cannot_share_a_style(tmp_path):
    path = folder(tmp_path / "a", train_a=["x"], train_b=["y"])
    with pytest.raises(UserError, match="name of its own"):
        read_corpus([f"one={path}", f"two={path}"])
