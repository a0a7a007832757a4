import json
import re

import numpy as np
import pytest

from experiments import verdicts
from experiments.starter import calibrate, flips, lessons, rounds, written
from experiments.starter.written import Written
from jaxstyle.evaluation.reading import Item

SOURCE = "The gazpacho was cold and dull."


def test_a_corpus_sentence_is_stored_as_its_hash_and_found_again(tmp_path):
    pairs = [
        Written("a", SOURCE, "", "positive", "The gazpacho was hot and fun."),
        Written("a", SOURCE, "negative", "positive", "Great: the gazpacho was hot."),
        Written("", 'u said "hi"', "informal", "formal", 'You said "hello".'),
    ]
    written.write(path := tmp_path / "round.csv", pairs)
    assert "gazpacho" not in path.read_text()
    assert written.read(path, {written.digest(SOURCE): SOURCE}) == (pairs, 0)
    assert written.read(path, {}) == (pairs[2:], 2)


def test_every_round_has_its_file_and_no_corpus_text():
    paths = sorted(written.FOLDER.iterdir())
    assert len(paths) == len(rounds.ROUNDS)
    for path in paths:
        assert not re.search(
            r"(?m)^\w+,(?![0-9a-f]{12},)", path.read_text("utf-8").partition("\n")[2]
        )


def test_lessons_go_only_in_the_starters_directions_and_a_mixed_source_is_no_target():
    pairs = [
        Written("", "Good but slow.", "mixed", "positive", "Good and fast."),
        Written("", "a damn mess", "toxic", "nontoxic", "a mess"),
        Written("", "We left.", "neutral", "", "We left."),
    ]
    made = lessons.of_written(pairs * 200, 0)
    assert {pair[2:] for pair in made} <= set(lessons.DIRECTIONS)
    assert not [pair for pair in made if re.search("slow|damn", pair.target)]
    assert {pair.target_style for pair in made if "left" in pair.source} == {"negative", "positive"}


def test_verdicts_are_asked_for_once_and_kept_without_text(tmp_path):
    items, kept = [Item(SOURCE, "positive", SOURCE)], tmp_path / "verdicts.csv"
    with pytest.raises(SystemExit, match="Have these read"):
        verdicts.of(items, kept, tmp_path)
    (sheet,) = tmp_path.glob("*.sheet.txt")
    sheet.with_name(sheet.name.replace("sheet", "answers")).write_text("1 U\n")
    assert verdicts.of(items, kept, tmp_path) == {items[0]: "U"}
    assert verdicts.of(items, kept, tmp_path / "other") == {items[0]: "U"}
    assert "gazpacho" not in kept.read_text()


def test_the_fit_finds_the_weights_that_made_the_verdicts():
    x, drawn = np.random.default_rng(0).random((2, 8000))
    right = (drawn < 1 / (1 + np.exp(1 - 3 * x))).tolist()
    weights = calibrate.fitted([{"bias": 1.0, "x": each} for each in x], right)
    assert weights == pytest.approx({"bias": -1, "x": 3}, abs=0.25)
    assert json.loads(calibrate.GATES.read_text()).keys() == calibrate.SOURCES.keys()


def test_flips_break_a_spurious_tie_and_copies_do_not():
    reviews = [("a bad horror sequel", "negative"), ("a good quiet drama", "positive")] * 10
    people = [("a good horror sequel", "positive"), ("a bad quiet drama", "negative")] * 10
    assert flips.accuracies(reviews, people, reviews) == {"real": 100, "flipped": 0, "both": 50}
    assert flips.accuracies(reviews, people, people)["both"] == 100
