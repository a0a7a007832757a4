"""Every binary from its CPU flagfile, made tiny, in one workdir."""

import json
import pathlib

import pytest

from experiments import binary
from experiments.style_matrix import (
    appendix,
    figure_3,
    figures_1_2,
    study,
    table_1,
    table_2,
    table_3,
    table_4,
    table_5,
    table_6,
)
from jaxstyle.recipes import autoencoder
from jaxstyle.runtime.errors import UserError
from tests import grammar

pytestmark = pytest.mark.usefixtures("small_judges")
FLAGS = pathlib.Path(binary.__file__).parent / "flags" / study.PAPER
TINY = ["--size=48", "--vector_size=24", "--epochs=15", "--learning_rate=1e-2"]
TINY += ["--readout_factor=2"]
SEARCH = ["--drop_rates", "0", "0.5", "--dev_sentences=40"]


@pytest.fixture(scope="module")
def folders(toy_folders, tmp_path_factory):
    """Both domains are the grammar. Ratings 1 and 2 are alike, and so are 4 and 5."""
    sentiment, tense = toy_folders.values()
    stars = tmp_path_factory.mktemp("stars")
    for mood, ratings in {"negative": "12", "positive": "45"}.items():
        lines = (sentiment / f"train.{mood}.txt").read_text().splitlines(keepends=True)
        for n, rating in enumerate(ratings):
            (stars / f"train.{rating}.txt").write_text("".join(lines[n::2]))
    attitudes = dict.fromkeys(["data", "yelp", "amazon"], sentiment)
    tenses = dict.fromkeys(["yelp_tense", "amazon_tense"], tense)
    return {**attitudes, **tenses, "yelp_stars": stars, "workdir": tmp_path_factory.mktemp("work")}


@pytest.fixture(scope="module")
def run(folders):
    """Runs a binary, and reads its result file. An autoencoder is resumed only once."""
    codecs, train = {}, autoencoder.train

    def once(data, settings, folder, seed):
        if (folder, settings) not in codecs:
            codecs[folder, settings] = train(data, settings, folder, seed)
        return codecs[folder, settings]

    def call(module, *arguments, variant=""):
        name, fields = module.__name__.rpartition(".")[2], module.Flags.__dataclass_fields__
        argv = [name, f"--flagfile={FLAGS / name}{variant}.cpu.flags"]
        argv += [f"--{flag}={folder}" for flag, folder in folders.items() if flag in fields]
        argv += TINY * ("epochs" in fields) + SEARCH * ("drop_rates" in fields)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(autoencoder, "train", once)
            module.run(binary.parse(module.Flags, [*argv, *arguments]))
        (path,) = folders["workdir"].glob(f"{study.PAPER}/{name}*/results.json")
        assert str(folders["workdir"].parent) not in path.read_text()
        return json.loads(path.read_text())

    return call


def is_picture(folders, name):
    (path,) = folders["workdir"].glob(f"{study.PAPER}/*/{name}.png")
    return path.read_bytes().startswith(b"\x89PNG") and path.stat().st_size < 200_000


def test_figures_1_and_2_find_the_polarity_of_the_ratings(run, folders):
    results = run(figures_1_2, "--shuffles=19")
    polarity = results["tests"]["matrix"]["polarity"]
    assert polarity["p"] == 0.05 and polarity["degrees"] > 3 * polarity["shuffled"][1]
    assert results["settings"]["classifier_weight"] == 0
    assert is_picture(folders, "figure_1") and is_picture(folders, "figure_2")


def test_table_1_transfers_by_each_pair_of_ratings(run):
    results = run(table_1)
    scores = {name: system["scores"] for name, system in results["systems"].items()}
    assert scores["Copy"]["unchanged"] == 100 and scores["Reconstruction"]["bleu"] > 80
    assert scores["Reconstruction"]["accuracy"] < 10
    assert all(scores[pair]["accuracy"] > 50 for pair in table_1.PAIRS)
    assert results["judged_positive"]["2"] < 5 and results["judged_positive"]["4"] > 95
    assert results["minutes"] >= results["training_minutes"] > 0


def test_table_3_moves_each_attribute_and_keeps_the_other(run):
    results = run(table_3)
    for attribute in table_3.PARTS:
        ns, copy = results[attribute]["NS"], results[attribute]["Copy"]
        assert ns["scores"]["accuracy"] > 50 and ns["scores"]["other_kept"] > 80
        assert copy["intervals"]["other_kept"] == [100, 100]


def test_figure_3_compares_the_maps(run, folders):
    results = run(figure_3, "--mean_scales", "0", "2")
    accuracy = {k: v["scores"]["accuracy"] for k, v in results["rates"][0]["systems"].items()}
    idle, plain, _ = results["longer_mean_shifts"]
    assert idle["accuracy"] < 10 and plain["accuracy"] == accuracy["mean"]
    assert min(accuracy["ns"], accuracy["ot"]) > 70 and accuracy["matrix"] < accuracy["ns"]
    assert is_picture(folders, "figure_3")


def test_table_2_and_then_its_samples_without_another_search(run, folders, monkeypatch):
    arguments = ("--cells", "gru", "--scales", "1.25")
    gru = run(table_2, *arguments, variant=".yelp")["cells"]["gru"]
    assert len(gru["dev"]) == 4
    for rule in ("best_g", "at_accuracy"):
        assert gru["systems"][rule]["scale"] == 1
        assert gru["systems"][rule]["scores"]["accuracy"] > 70

    monkeypatch.setattr(table_2, "run", None)
    shown = run(appendix, *arguments, "--samples=4", variant=".yelp")["samples"]["negative"]
    (path,) = folders["workdir"].glob("*/table_2*/gru/at_accuracy/test.negative.txt")
    sources = (folders["data"] / "test.negative.txt").read_text().splitlines()
    scored = dict(zip(sources, path.read_text().splitlines(), strict=True))
    assert len(shown["gru"]) == 4 and shown["gru"] == [scored[text] for text in shown["Source"]]


def test_table_4_runs_table_5_first(run, folders):
    shown = run(table_4, "--scales", "1", "--samples=10")["samples"]
    for source, target in grammar.ATTRIBUTES.values():
        rewrites = shown["tense" if source == "past" else "attitude"][source][target]
        assert sum(target in grammar.styles_of(text) for text in rewrites) > 6
    results = json.loads((folders["workdir"] / "style_matrix/table_5/results.json").read_text())
    for attribute in table_5.SEEN:
        for judged in (results[attribute]["labelled_domain"], results[attribute]["in_domain"]):
            assert judged["systems"]["best_g"]["scores"]["accuracy"] > 70
            assert judged["own_operators"]["scores"]["accuracy"] > 70


def test_table_6_counts_the_sentences(run, folders):
    tense = run(table_6)["corpora"]["yelp_tense"]
    for split, count in tense["sentences"]["past"].items():
        assert count == (folders["yelp_tense"] / f"{split}.past.txt").read_text().count("\n")
    words = {word for path in folders["yelp_tense"].iterdir() for word in path.read_text().split()}
    assert tense["vocabulary"] == len(words) + 3


def test_wrong_flags_are_refused_before_any_training(run, folders):
    with pytest.raises(UserError, match="--yelp_stars needs the styles 1, 2, 4, 5, but has past"):
        run(table_1, f"--yelp_stars={folders['yelp_tense']}")
    with pytest.raises(UserError, match="Choose --cells from"):
        run(table_2, "--cells", "rnn", variant=".yelp")
    with pytest.raises(UserError, match="--samples must be at least 1"):
        run(table_4, "--samples=0")
