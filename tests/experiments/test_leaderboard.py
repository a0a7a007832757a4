"""The docs' tables are those of the result files, and the results show what the docs claim."""

import json
import pathlib

import numpy as np
import pytest

from experiments import correlations, fit_joint, leaderboard
from experiments.scoring import cheats

ROOT = pathlib.Path(__file__).parents[2]
RESULTS = ROOT / "experiments" / "results"


def result(name):
    return json.loads((RESULTS / f"{name}.json").read_text("utf-8"))


def test_the_docs_are_generated_from_the_results():
    assert (ROOT / "docs/results/leaderboard.md").read_text("utf-8") == leaderboard.page(RESULTS)
    page = (ROOT / "docs/results/joint-score.md").read_text("utf-8")
    assert correlations.table(result("correlations")) in page


def test_every_cheat_ranks_below_the_yardstick():
    found = result("leaderboard_yelp")
    least = found["systems"][leaderboard.YARDSTICK]["intervals"]["joint"][0]
    assert {"(copy)", "(retrieve)", "(constant)", "(append)"} <= set(found["baselines"])
    for name in found["baselines"]:
        assert found["systems"][name]["intervals"]["joint"][1] < least


def test_the_content_fit_recovers_known_weights():
    changes = np.random.default_rng(0).random((200, 2))
    ratings = 2 + 3 * np.exp(-changes @ [2.0, 0.5])
    assert fit_joint.fit_content(changes, ratings) == pytest.approx([2, 0.5], abs=1e-4)


def test_each_corruption_breaks_one_place():
    assert list(cheats.corrupted(["a b ."], ["x"]).values()) == [
        ["x a b ."],
        ["x b ."],
        ["b a ."],
        ["b ."],
    ]
