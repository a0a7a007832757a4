"""Sheets and their reading, with answers that the grammar gives."""

import csv
import itertools
import json

import pytest

from jaxstyle.evaluation import reading
from jaxstyle.evaluation.ratings import ratings_text, read_ratings
from jaxstyle.evaluation.sheets import write_sheets
from jaxstyle.evaluation.task import Task
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import datasets
from jaxstyle.text.corpus import CorpusBuilder
from tests import grammar


@pytest.fixture
def write(toy_corpus, system, tmp_path):
    systems = {"alpha": system(), "omega": system(lambda source, perfect: "=cmd ( )")}

    def sheets(folder="sheets", key="key.json", seed=0):
        task = Task.of(toy_corpus, systems)
        return write_sheets(task, systems, tmp_path / folder, tmp_path / key, 20, 2, seed)

    return sheets


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def answer(row):
    if "source" in row:
        return "second" if "cmd" in row["first"] else "first"
    moods = grammar.styles_of(row["sentence"]) & {"negative", "positive"}
    if row["id"].startswith("style"):
        return moods.pop() if moods else "neutral"
    return "correct" if moods else "incorrect"


def fill(path, spell=str, above="", answer=answer, **dialect):
    rows = [row | {"answer": spell(answer(row))} for row in rows_of(path)]
    with path.open("w", newline="") as file:
        file.write(above)
        writer = csv.DictWriter(file, sorted(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


def test_sheets_are_blind_shuffled_and_hold_no_formula(write, tmp_path):
    paths = write()
    assert len(paths) == 6
    for path in (tmp_path / "sheets").iterdir():
        assert "alpha" not in path.read_text() and "omega" not in path.read_text()
    first, second = ([row["id"] for row in rows_of(path)] for path in paths[:2])
    assert first != second and sorted(first) == sorted(second) and len(first) == 60
    assert 4 < sum("cmd" in row["first"] for row in rows_of(paths[2])) < 16
    assert not any(cell[:1] == "=" for p in paths for row in rows_of(p) for cell in row.values())


@pytest.mark.parametrize(
    "saved",
    [
        {},
        {"delimiter": ";", "spell": lambda text: f" {text.title()} "},
        {"delimiter": "\t", "above": "My ratings\n\n"},
    ],
)
def test_filled_sheets_are_unblinded(write, tmp_path, saved):
    paths = write()
    for path in paths:
        fill(path, **saved)
    found = read_ratings(tmp_path / "key.json", paths)
    assert [each["alpha"] for each in found.values()] == [1, 1, 1]
    style = {name: each["percent"] for name, each in found["style"]["systems"].items()}
    assert style["alpha"]["wanted style"] == style["(source)"]["wanted style"] == 100
    assert style["omega"]["neutral"] == 100
    assert found["content"]["systems"]["alpha v omega"]["percent"]["former better"] == 100
    assert found["fluency"]["systems"]["omega"]["percent"]["incorrect"] == 100
    assert "alpha 1.000" in ratings_text(json.loads(json.dumps(found)))


def test_partly_correct_and_blank_answers_are_set_aside(write, tmp_path):
    first, second = write()[4:]
    fill(first)
    fill(second, spell={"correct": "partly correct", "incorrect": ""}.get)
    found = read_ratings(tmp_path / "key.json", [first, second])["fluency"]
    percent = found["systems"]["alpha"]["percent"]
    assert (percent["correct"], percent["correct, of the decided"]) == (50, 100)
    assert found["unanswered"] == 20 and found["alpha"] < 0 and found["alpha_of_decided"] is None


def test_mistakes_in_reading_are_explained(write, tmp_path):
    key, (first, second, blank, *_) = tmp_path / "key.json", write()
    write("other", "other.json", seed=1)
    fill(first)
    fill(second, spell=lambda _: "meh")
    for arguments, message in [
        ((key, [second]), "'meh' is not one of negative / positive / neutral"),
        ((key, [first, first]), "named twice"),
        ((key, [blank]), "No sheet has anything"),
        ((tmp_path / "other.json", [first]), r"other\.json lacks"),
        ((first, [first]), "is not a key"),
    ]:
        with pytest.raises(UserError, match=message):
            read_ratings(*arguments)


@pytest.mark.parametrize(
    "folder, key, message",
    [("new", "new/key.json", "outside"), ("sheets", "k", "exists"), ("new", "key.json", "exists")],
)
def test_the_key_stays_apart_and_nothing_is_overwritten(write, folder, key, message):
    write()
    with pytest.raises(UserError, match=message):
        write(folder, key)


@pytest.fixture
def to_read(tmp_path):
    """Writes reading sheets of 20 raw sources, for systems that are functions of a source."""
    sources, builder = [f"Al ate {n} bad figs." for n in range(20)], CorpusBuilder()
    datasets.add_pairs(builder, {"rude": sources, "kind": sources}, split="test")

    def sheets(**rewriters):
        systems = {name: {"rude": list(map(each, sources))} for name, each in rewriters.items()}
        task, places = Task.of(builder.build(), systems, pairs=True), ("sheets", "key.json")
        return write_sheets(task, systems, *(tmp_path / p for p in places), 20, 2, 0, ["reading"])

    return sheets


def fine(source):
    return source.replace("bad", "fine")


def test_a_reading_shows_each_rewrite_once_under_its_source_as_text(to_read, tmp_path):
    paths = to_read(
        alpha=fine, twin=fine, lazy=str, omega=lambda _: "=cmd()", score=lambda _: "9/10"
    )
    first, second = map(rows_of, paths)
    assert first != second and sorted(map(str, first)) == sorted(map(str, second))
    groups = {s: list(own) for s, own in itertools.groupby(first, lambda row: row["source"])}
    assert len(groups) == 20 and len(first) == 80
    for source, own in groups.items():
        assert {row["rewrite"]: row["choices"] for row in own} == {
            "(unchanged)": "N / U",
            **dict.fromkeys([fine(source), "'=cmd()", "'9/10"], "G / B / S / M"),
        }
    assert (
        "Al ate 17 bad figs." in groups and len({g[0]["rewrite"][:2] for g in groups.values()}) > 2
    )
    assert not any("alpha" in path.read_text() for path in (tmp_path / "sheets").iterdir())
    assert reading.RULES in (tmp_path / "sheets/instructions.txt").read_text()


def test_a_tokenised_system_does_not_stand_out_in_a_reading(to_read, tmp_path):
    path, _ = to_read(raw=fine, tokenised=lambda source: fine(source).lower().replace(".", " ."))
    assert [row["rewrite"] for row in rows_of(path)] == ["Al ate 5 fine figs."]
    assert '"5" stands for' in (tmp_path / "sheets/instructions.txt").read_text()


def test_readers_letters_give_shares_of_sources_and_agreement(to_read, tmp_path):
    first, second = paths = to_read(alpha=fine, twin=fine, omega=lambda _: "Figs figs.")
    fill(first, answer=lambda row: "g" if "fine" in row["rewrite"] else "B")
    fill(second, answer=lambda row: "G" if "fine" in row["rewrite"] else "M", delimiter=";")
    found = read_ratings(tmp_path / "key.json", paths)["reading"]
    alpha, omega, twin = found["systems"].values()
    assert alpha == twin and (alpha["sources"], alpha["right"], omega["wrong"]) == (20, 100, 100)
    assert alpha["right_interval"] == pytest.approx([100 * 20 / (20 + 1.96**2), 100], abs=0.01)
    assert omega["letters"] == {"B": 20, "M": 20}
    assert found["alpha_of_right"] == 1 and found["alpha"] == pytest.approx(1 - 40 * 79 / 4000)
    assert "100.0 (83.9-100.0)" in ratings_text({"reading": found})
    assert reading.shares(["GB", "G", "UU", "NGB"])["right"] == pytest.approx(100 * 13 / 24)
    fill(first, answer=lambda _: "U")
    with pytest.raises(UserError, match="'u' is not one of G / B / S / M"):
        read_ratings(tmp_path / "key.json", paths)
