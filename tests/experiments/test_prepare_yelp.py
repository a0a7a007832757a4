import collections
import itertools
import json
import tracemalloc

import pytest

from experiments import binary, prepare_yelp
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import read_corpus
from jaxstyle.text.vocabulary import UNKNOWN, Vocabulary


def distinct(count, ending):
    """Different sentences of a few frequent words."""
    words = itertools.product(["soup", "pie", "tea", "jam"], repeat=5)
    return [f"{' '.join(w)} {ending}." for w in itertools.islice(words, count)]


def flags_for(folder, reviews, *more):
    folder.mkdir(exist_ok=True)
    rows = [json.dumps({"stars": stars, "useful": 0, "text": text}) for stars, text in reviews]
    (folder / "reviews.json").write_text("\n".join(rows))
    paths = [f"--reviews={folder / 'reviews.json'}", f"--out={folder / 'out'}"]
    return binary.parse(prepare_yelp.Flags, ["prepare_yelp", *paths, *more])


def prepare(folder, reviews, *more):
    prepare_yelp.run(flags_for(folder, reviews, *more))
    return {path.stem: path.read_text("utf-8").splitlines() for path in (folder / "out").iterdir()}


def rated(negative, positive):
    bad = [(1.0 + i % 2, text) for i, text in enumerate(distinct(negative, "bad"))]
    return bad + [(4 + i % 2, text) for i, text in enumerate(distinct(positive, "good"))]


def test_the_limits_keep_ten_sentences_and_fifteen_tokens(tmp_path):
    reviews = [
        (3.0, "Middling."),
        (None, "Unrated."),
        (1, "Ten. " * 10 + "\n:)"),
        (1, "Eleven. " * 10 + "long " * 40),
        (5, "fits " * 14 + "too. " + "fits " * 13 + "well."),
        (5, "A heading\n\nIt isn't $5!"),
    ]
    files = prepare(tmp_path, reviews + rated(0, 10), "--min_count=0")
    assert sum(len(files[f"{split}.negative"]) for split in ("dev", "test")) == 3
    assert {line for name in files if "negative" in name for line in files[name]} == {"ten ."}
    positive = {line for name in files if "positive" in name for line in files[name]}
    assert sorted(len(line.split()) for line in positive) == [2, 6, *[7] * 10, 15]


@pytest.mark.parametrize(("negative", "repeats"), [(70, {1: 28, 2: 21}), (30, {3: 14, 4: 7})])
def test_each_style_is_split_exactly_and_only_train_is_upsampled(tmp_path, negative, repeats):
    files = prepare(tmp_path, rated(negative, 100))
    for style, total in ("negative", negative), ("positive", 100):
        train, dev, test = (files[f"{split}.{style}"] for split in ("train", "dev", "test"))
        assert (len(train), len(dev), len(test)) == (70, total // 10, total // 5)
        assert len({*train, *dev, *test}) == total
    assert collections.Counter(collections.Counter(files["train.negative"]).values()) == repeats
    assert read_corpus([str(tmp_path / "out")]).audit.duplicates == 70 - negative * 7 // 10


def test_the_seed_decides_the_split(tmp_path):
    first, again = (prepare(tmp_path / name, rated(50, 50)) for name in "ab")
    assert first == again != prepare(tmp_path / "c", rated(50, 50), "--seed=1")


def test_rare_words_are_unknown_before_upsampling_and_when_read_back(tmp_path):
    rare = [(1, f"The rare{c}, isn't it?") for c in "abcdefghijklmnopqrst"]
    files = prepare(tmp_path, rare + rated(0, 200))
    for split in ("train", "dev", "test"):
        assert set(files[f"{split}.negative"]) == {"the <unk> , is n't it ?"}
    corpus = read_corpus([str(tmp_path / "out")])
    assert corpus.sentences("test", "negative") == files["test.negative"]
    vocabulary = Vocabulary.build(corpus.test.sentences)
    assert vocabulary.encode(files["test.negative"][0].split()).count(UNKNOWN) == 1


def test_memory_does_not_grow_with_the_dump(tmp_path):
    def peak(name, copies):
        flags = flags_for(tmp_path / name, rated(200, 300) * copies)
        tracemalloc.start()
        prepare_yelp.run(flags)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak("small", 2) + 100_000 > peak("large", 10)  # Its sentences would take 300 kB more.


@pytest.mark.parametrize(
    ("reviews", "cause"),
    [(rated(2, 50), "Only 2 negative"), ([(1, "Bad."), (10, "Good.")], "Review 2 .* '10' stars")],
)
def test_a_refused_dump_leaves_nothing(tmp_path, reviews, cause):
    with pytest.raises(UserError, match=cause):
        prepare(tmp_path, reviews)
    assert [path.name for path in tmp_path.iterdir()] == ["reviews.json"]


def test_an_existing_corpus_is_kept(tmp_path):
    prepare(tmp_path, rated(10, 10))
    with pytest.raises(UserError, match="already exists"):
        prepare(tmp_path, rated(20, 20))
