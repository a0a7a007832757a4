import pytest

from jaxstyle.evaluation.task import MAX_WORDS, Task, normalize
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import datasets
from jaxstyle.text.corpus import CorpusBuilder, read_corpus


@pytest.fixture
def corpus(tmp_path):
    for attribute, styles in {"mood": ["bad", "good"], "stars": "123"}.items():
        (tmp_path / attribute).mkdir()
        for style in styles:
            (tmp_path / attribute / f"train.{style}.txt").write_text(f"train {style}x\n")
            (tmp_path / attribute / f"test.{style}.txt").write_text("a\nb\nc\n")
    return read_corpus([f"{name}={tmp_path / name}" for name in ("mood", "stars")])


def read(corpus, outputs, **options):
    return Task.of(corpus, {"mine": outputs}, **options).read("mine", outputs)


@pytest.mark.parametrize(
    "spelling",
    [
        "It's 5 stars, don't go!",
        "It’s  5 stars, don’t go!\r\n",
        "it ' s _ num _ stars , don ' t go !",
        "it 's _num_ stars , do n ' t go !",
    ],
)
def test_spellings_become_one(spelling):
    assert normalize(spelling) == "it 's _num_ stars , do n't go !"


def test_files_keep_empty_outputs_and_lose_an_editors_extra_lines(corpus, tmp_path):
    (tmp_path / "x.bad.txt").write_bytes(b"\xef\xbb\xbfOne\r\n\r\nThree\r\n\r\n")
    (tmp_path / "x.good.bad.txt").write_text("one\ntwo\n\n")
    assert read(corpus, tmp_path / "x") == {
        ("bad", "good"): ["one", "", "three"],
        ("good", "bad"): ["one", "two", ""],
    }


def test_a_wrong_line_count_names_the_file_and_both_counts(corpus, tmp_path):
    (tmp_path / "x.bad.txt").write_text("one\ntwo\n")
    with pytest.raises(UserError, match=r"x\.bad\.txt has 2 lines, but the test split has 3"):
        read(corpus, tmp_path / "x")


def test_a_direction_cannot_be_left_out_unasked(corpus, tmp_path):
    (tmp_path / "x.bad.txt").write_text("a\nb\nc\n")
    with pytest.raises(UserError, match=r"no file .*x\.good\.txt"):
        read(corpus, tmp_path / "x")
    assert list(read(corpus, tmp_path / "x", directions=[("bad", "good")])) == [("bad", "good")]


def test_three_styles_need_both_names(corpus):
    outputs = {(a, b): [f"to{b}"] * 3 for a in "123" for b in "123" if a != b}
    assert read(corpus, outputs) == outputs
    with pytest.raises(UserError, match=r"no key \('1', '2'\)"):
        read(corpus, {"1": ["a"] * 3, ("1", "3"): ["a"] * 3})


def test_a_limit_takes_short_or_complete_outputs(corpus):
    found = read(corpus, {"bad": ["x", "y"], "good": ["x", "y", "z"]}, limit=2)
    assert list(found.values()) == [["x", "y"]] * 2


@pytest.mark.parametrize(
    "bad, options, message",
    [
        ("abc", {}, "not one string"),
        (["a", "b " * (MAX_WORDS + 1), "c"], {}, "line 2: longer than the limit"),
        (["a"] * 3, {"split": "train"}, "dev or test"),
        (["a"] * 3, {"split": "dev"}, "no dev sentences"),
        (["a"] * 3, {"limit": 0}, "1 sentence or more"),
        (["a"] * 3, {"directions": [("bad", "1")]}, "Choose directions from: bad to good"),
    ],
)
def test_mistakes_are_explained(corpus, bad, options, message):
    with pytest.raises(UserError, match=message):
        read(corpus, {"bad": bad, "good": ["a"] * 3}, **options)


@pytest.fixture
def paired():
    builder = CorpusBuilder()
    sources = ["Go away!", "Shut it.", "Go away!", "Fine, 2 more."]
    rewrites = ["Please go.", "Please shut it.", "Do go away.", "Fine, 2 more."]
    datasets.add_pairs(builder, {"rude": sources, "kind": rewrites}, split="test")
    return builder.build()


def test_pairs_give_distinct_sources_and_all_their_references(paired):
    task, way = Task.of(paired, {"mine": {}}, pairs=True), ("rude", "kind")
    assert task.raw_sources == {way: ["Go away!", "Shut it.", "Fine, 2 more."]}
    assert task.sources == {way: ["go away !", "shut it .", "fine , _num_ more ."]}
    assert [each[way][:2] for each in task.references] == [
        ["please go .", "please shut it ."],
        ["do go away .", "please shut it ."],
    ]
    limited = Task.of(paired, {"mine": {}}, limit=1, pairs=True)
    assert limited.references == [{way: ["please go ."]}, {way: ["do go away ."]}]


@pytest.mark.parametrize("given", ["a,b,c", "a,b,c,", "a,b,x,c", "a,b,x,c,,"])
def test_outputs_follow_the_sources_of_pairs_or_their_rows(paired, given):
    assert read(paired, {"rude": given.split(",")}, pairs=True) == {("rude", "kind"): list("abc")}
    with pytest.raises(UserError, match=r"3 distinct rude sentences.*--write_sources"):
        read(paired, {"rude": list("abcde")}, pairs=True)
