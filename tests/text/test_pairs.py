import argparse
import csv
import itertools
import pathlib
import random

import pytest

from jaxstyle.cli import data
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import audit, datasets
from jaxstyle.text.pairs import Pair, likeness

DATA = pathlib.Path(__file__).parents[3] / "shared" / "data"


def invented(count, seed=0):
    """Sentences of random words, and rewrites of them that change the last word."""
    rng = random.Random(seed)
    stems = [
        " ".join("".join(rng.choices("bcdfghklmnprstvz", k=5)) for _ in range(6)).capitalize()
        for _ in range(count)
    ]
    return [f"{stem} bad." for stem in stems], [f"{stem} good." for stem in stems]


def table(path, header, *columns):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(","), *zip(*columns, strict=True)])
    return path


def read(*arguments, **options):
    data.add_arguments(parser := argparse.ArgumentParser())
    return data.read(parser.parse_args(arguments), **options)


def texts(corpus, split="train"):
    return [pair[:2] for pair in corpus.pairs[split]]


def test_several_rewrites_and_pairs_that_change_nothing(tmp_path):
    sources, targets = ["Shut up!", "We left.", "?!"], [["Be quiet.", "Hush!"], "We left.", "Hm."]
    corpus = datasets.from_pairs({"toxic": sources, "neutral": targets})
    assert corpus.pairs["train"] == [
        Pair("Shut up!", "Be quiet.", "toxic", "neutral"),
        Pair("Shut up!", "Hush!", "toxic", "neutral"),
        Pair("We left.", "We left.", "toxic", "neutral"),
    ]
    assert corpus.attributes == {"style": ("neutral", "toxic")}
    assert corpus.train.raw == ["Be quiet.", "Hush!", "Shut up!"]
    assert (corpus.audit.duplicates, corpus.audit.conflicts) == (0, 0)
    assert corpus.audit.skipped == {"no words": 1} and not corpus.unpaired("toxic")
    for content in [
        "id,toxic,neutral\na,Shut up!,Be quiet.\nb,Shut up!,Hush!\nc,We left.,We left.\n",
        ",toxic,score,neutral1,neutral_2\n0,Shut up!,.5,Be quiet.,Hush!\n1,We left.,1,,We left.\n",
    ]:
        (tmp_path / "a.csv").write_text(content)
        assert datasets.from_pairs(tmp_path / "a.csv").raw_digest == corpus.raw_digest


def test_columns_can_give_the_styles_of_each_row(tmp_path):
    columns = ["sad", "Glad"], ["I cry.", "I won."], ["I sing.", "I lost."]
    corpus = datasets.from_pairs(table(tmp_path / "a.csv", "source_style,source,rewrite", *columns))
    assert [pair[2:] for pair in corpus.pairs["train"]] == [("sad", "Glad"), ("Glad", "sad")]


def test_dev_is_held_out_by_source_with_all_its_rewrites_both_ways():
    sources, targets = invented(200)
    rows = [*zip(sources, targets, strict=True), *((s, s.replace("bad", "fine")) for s in sources)]
    rows += [(target, source.replace("bad", "sad")) for source, target in rows[:100]]

    def corpus_of(rows, both_ways):
        lists = dict(zip("ab", zip(*rows, strict=True), strict=True))
        return datasets.from_pairs(lists, both_ways)

    one_way, both = corpus_of(rows, False), corpus_of(rows[::-1], True)
    assert len({source for source, _ in texts(one_way, "dev")}) == 15
    assert set(both.pairs["dev"]) == {q for p in one_way.pairs["dev"] for q in (p, p.reversed())}
    train, dev = (set(itertools.chain(*texts(both, name))) for name in ("train", "dev"))
    assert set(both.dev.raw) == dev and not dev & {*train, *both.train.raw}
    assert len(both.pairs["train"]) + len(both.pairs["dev"]) == 2 * len(rows)
    assert both.audit.leaks == both.audit.pair_leaks == 0
    assert one_way.raw_digest != corpus_of(rows, True).raw_digest


def test_there_is_a_dev_even_if_all_pairs_share_their_rewrites():
    sources, _ = invented(100)
    corpus = datasets.from_pairs({"a": sources, "b": ["Removed."] * 100})
    assert (len(corpus.pairs["train"]), len(corpus.pairs["dev"])) == (95, 5)


def test_dev_has_at_most_300_sources():
    corpus = datasets.from_pairs({s: [f"n{i} {s}" for i in range(6100)] for s in "ab"})
    assert len(corpus.pairs["dev"]) == 300


def test_a_folder_gives_its_own_dev_and_leaks_are_left_out(tmp_path):
    sources, targets = invented(40)
    table(tmp_path / "train.csv", "a,b", sources + sources[5:6], targets + targets[5:6])
    table(tmp_path / "dev.csv", "a,b", [sources[0].upper().strip(".")], [targets[0] + " Yes."])
    corpus = datasets.from_pairs(tmp_path)
    assert texts(corpus) == list(zip(sources, targets, strict=True))[1:]
    assert corpus.raw_sentences("dev", "b") == [targets[0] + " Yes."]
    report = " ".join(audit.describe(corpus).split())
    assert "a to b 39 1" in report and "1 duplicates, 1 with a side also in dev" in report


def test_pairs_mix_with_unpaired_text_and_other_pairs_in_any_order(tmp_path):
    bad, good = invented(300)
    reviews = table(tmp_path / "r.csv", "text,label", bad[90:], ["negative"] * 210)
    flags = [
        f"--data=mood={reviews}",
        f"--pairs={table(tmp_path / 'a.csv', 'Negative,positive', bad[:100], good[:100])}",
        f"--pairs=tense={table(tmp_path / 'b.csv', 'past,now', *invented(40, 1))}",
        f"--pairs={table(tmp_path / 'c.csv', 'now,future', *invented(40, 2))}",
    ]
    corpus = read(*flags)
    assert corpus.attributes == {
        "mood": ("negative", "positive"),
        "tense": ("future", "now", "past"),
    }
    backwards = read(*flags[::-1])
    assert backwards.attributes == corpus.attributes
    assert set(backwards.pairs["dev"]) == set(corpus.pairs["dev"]) and len(corpus.pairs["dev"]) == 9
    assert len(corpus.unpaired("negative")) == 180 and set(corpus.unpaired("negative")) < set(
        bad[100:]
    )
    assert len(corpus.sentences("dev", "negative")) == 20 + 5 and corpus.audit.duplicates == 0
    assert list(read(flags[1], flags[3]).attributes) == ["Negative-positive", "future-now"]
    assert len(read(flags[3], "--both_ways").pairs["train"]) == 2 * 38
    assert texts(read(flags[3], pairs_split="test"), "test") == list(
        zip(*invented(40, 2), strict=True)
    )
    with pytest.raises(UserError, match="tie the attributes 'mood' and 'other'"):
        read(flags[0], flags[1].replace("=", "=other="))
    with pytest.raises(UserError, match="no --pairs"):
        read(flags[0], "--both_ways")


def test_documents_are_aligned_into_sentences():
    s, t = invented(12)
    joined = f"{t[2][:-1]} and {t[3].lower()}"
    source = f"{s[0]}<br /><br />{' '.join(s[1:7])} Awful! {s[7]} {s[8]}"
    target = f"{t[0]}<br />{s[1]} {joined} {t[5]} {t[11]} {t[6]} Superb! {t[7]} {t[8]}"
    corpus = datasets.from_pairs({"a": [source], "b": [target]})
    assert texts(corpus) == [
        (s[0], t[0]),
        (s[1], s[1]),
        (f"{s[2]} {s[3]}", joined),
        (s[5], t[5]),
        (s[6], t[6]),
        ("Awful!", "Superb!"),
        (s[7], t[7]),
        (s[8], t[8]),
    ]
    assert corpus.audit.unaligned == 2 and "2 sentences of long" in audit.describe(corpus)


@pytest.mark.parametrize(
    "pair",
    [
        ("Screw you. You are wrong.", "You are wrong."),
        ("keep it down, got a newborn", "Could you be quiet? We have a baby."),
        ("Nope. No way. Forget it. We are closed.", "I am sorry. We are closed."),
    ],
)
def test_a_short_text_stays_whole_unless_every_sentence_has_a_counterpart(pair):
    assert texts(datasets.from_pairs({"a": pair[:1], "b": pair[1:]})) == [pair]


def test_a_long_document_is_aligned_with_few_comparisons(monkeypatch):
    calls, compare = itertools.count(), likeness.Likeness.__call__
    monkeypatch.setattr(likeness.Likeness, "__call__", lambda *a: (next(calls), compare(*a))[1])
    sources, targets = invented(1000)
    kept = sorted(random.Random(0).sample(range(200, 1000), 700))
    corpus = datasets.from_pairs(
        {"a": [" ".join(sources)], "b": [" ".join(targets[i] for i in kept)]}
    )
    assert {*texts(corpus), *texts(corpus, "dev")} == {(sources[i], targets[i]) for i in kept}
    assert corpus.audit.unaligned == 300 and next(calls) < 20 * 1000


def test_rows_out_of_step_are_left_out_and_named():
    sources, targets = invented(100)
    targets[80:] = [*targets[81:], "The end."]
    targets[3], targets[40] = targets[40], targets[3]
    sources[20], targets[20] = "gimme a shout", "Please notify me."
    corpus = datasets.from_pairs({"a": sources, "b": targets})
    assert corpus.audit.misaligned == {"the pairs": [4, 41, *range(81, 101)]}
    kept = texts(corpus) + texts(corpus, "dev")
    assert len(kept) == 78 and (sources[20], targets[20]) in kept and corpus.audit.unrelated == 1
    assert "22 misaligned rows" in audit.describe(corpus)


@pytest.mark.skipif(not DATA.exists(), reason="needs the shared data")
@pytest.mark.parametrize("name", ["written_pairs/formality.csv", "paradetox/test.csv"])
def test_real_paraphrases_are_not_taken_for_misaligned(name):
    assert not datasets.from_pairs(DATA / name).audit.misaligned
    with open(DATA / name, encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file)
    sources, targets = zip(*rows, strict=True)
    with pytest.raises(UserError, match="misaligned"):
        datasets.from_pairs({"a": sources[1:], "b": targets[:-1]})


@pytest.mark.parametrize("move", [sorted, lambda column: column[1:] + column[:1]])
def test_a_shifted_or_sorted_column_is_refused(move):
    sources, targets = invented(100)
    with pytest.raises(UserError, match=r"Most rows .* are misaligned"):
        datasets.from_pairs({"a": sources, "b": move(targets)})


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ({"a": ["x"]}, "two styles with a list each"),
        ([("x", "y")], "two styles with a list each"),
        ({"a": ["x", "y"], "b": ["z"]}, "2 texts of 'a' but 1 of 'b'"),
        ({"a": "xy", "b": "yz"}, "must be a list"),
        ({"a": ["x", "y"], "b": ["z", None]}, "index 1 of 'b' is None"),
        ({"a": ["x"], "b": [["z", float("nan")]]}, "index 1 of 'b' at index 0 is nan"),
        ({"a": ["x"], "A": ["y"]}, "two different styles"),
        ({"a": ["x"], "b,c": ["y"]}, "cannot name a style"),
        ({"a": ["x"], "b": [[]]}, "No row"),
        ("a,b\n", "no rows"),
        ("a,b,note\nx,y,z\n", "has 3: 'a', 'b', 'note'"),
        ("Shut up.,Be quiet.\nGo away.,Leave.\n", "Add a header"),
        ("text,label\n" + "".join(f"text {i},good\n" for i in range(20)), "--data"),
        ("source_style,a,b\nsad,x,y\n", "needs a column target_style"),
    ],
)
def test_what_cannot_be_pairs_is_refused(tmp_path, pairs, message):
    if isinstance(content := pairs, str):
        (pairs := tmp_path / "a.csv").write_text(content)
    with pytest.raises(UserError, match=message):
        datasets.from_pairs(pairs)
