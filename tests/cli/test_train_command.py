import dataclasses
import random

import pytest

import jaxstyle
from jaxstyle.recipes import autoencoder
from tests import grammar

STARS = ["--label_column=stars", "--labels=negative=1,2", "--labels=positive=4,5"]


@pytest.fixture
def reviews(tmp_path):
    rng, rows = random.Random(0), ["stars,text", "3,So so."]
    for stars in [1, 2, 4, 5] * 250:
        mood = "negative" if stars < 3 else "positive"
        text = " ".join(grammar.sentence(rng, mood, "past").capitalize() for _ in range(2))
        rows.append(f"{stars},{text.replace(' .', '.').replace(' !', '!')}")
    (tmp_path / "reviews.csv").write_text("\n".join(rows))
    return f"--data={tmp_path / 'reviews.csv'}"


def test_raw_reviews_train_a_model_that_is_then_kept_safe(command, reviews, tmp_path, monkeypatch):
    """The method that answers has its default settings. The other is only stored, and is tiny."""

    def briefly(data, settings, *more, train=autoencoder.train):
        return train(data, dataclasses.replace(settings, size=8, epochs=1), *more)

    monkeypatch.setattr(autoencoder, "train", briefly)
    arguments = ["train", f"--out={tmp_path / 'my model'}", reviews, *STARS]
    status, out, _ = command(*arguments)
    assert status == 0
    assert "1 (label '3' left out)" in out
    assert "poor" not in out
    assert f"'--model={tmp_path / 'my model'}'" in out
    model = jaxstyle.load(tmp_path / "my model")
    assert list(model.methods) == ["edit", "ns"]
    assert model.transfer(["The soup was stale."], "positive")[0] in [
        f"The soup was {word}." for word in grammar.ADJECTIVES["food"]["positive"]
    ]

    status, _, messages = command(*arguments)
    assert status == 1
    assert "--overwrite" in messages


def test_an_interrupted_run_says_how_to_resume(command, reviews, tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("jaxstyle.recipes.train.fit", interrupt)
    status, _, messages = command("train", f"--out={tmp_path / 'model'}", reviews, *STARS)
    assert status == 130
    assert "same command" in messages
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Give the data"),
        (["--data=gone"], "no folder or file gone"),
        (["--data=reviews.csv"], "no column 'label'"),
        (["--data=reviews.csv", "--label_column=stars"], "'3' has 1 distinct"),
        (["--data=reviews.csv", *STARS, "--out=reviews.csv"], "is a file"),
        (["--style=a=reviews.csv"], "two styles or more"),
        (["--style=a=reviews.csv", "--style=b=reviews.csv"], "same text"),
        (["--style=a=reviews.csv", "--labels=a=1"], "no --data names a table"),
    ],
)
def test_data_that_cannot_work_is_refused(
    command, reviews, tmp_path, monkeypatch, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    status, _, messages = command("train", "--out=model", *arguments)
    assert (status, messages.count("\n")) == (1, 1)
    assert cause in messages
    assert [path.name for path in tmp_path.iterdir()] == ["reviews.csv"]
