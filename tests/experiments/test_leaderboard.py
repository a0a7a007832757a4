"""The docs' tables are those of the result files, and the results show what the docs claim."""

import hashlib
import json
import pathlib

import pytest

from experiments import correlations, leaderboard
from experiments.scoring import cheats
from jaxstyle.evaluation.joint.judge import ADAPTER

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


@pytest.mark.parametrize("corpus", leaderboard.CORPORA)
def test_people_and_chatgpt_rank_above_dirr_by_the_adapter_that_ships(corpus):
    found = result(f"leaderboard_{corpus}")
    joint = {name: system["scores"]["joint"] for name, system in found["systems"].items()}
    assert min(joint["People, ref0"], joint["ChatGPT-zeroshot"]) > joint["DiRR"]
    shipped = hashlib.sha256(ADAPTER.read_bytes()).hexdigest()[:8]
    adapters = {result(name)["adapter"] for name in ("correlations", "joint/check")}
    assert {found["judges"]["joint"], *adapters} == {shipped}


def test_each_corruption_breaks_one_place():
    assert list(cheats.corrupted(["a b ."], ["x"]).values()) == [
        ["x a b ."],
        ["x b ."],
        ["b a ."],
        ["b ."],
    ]
