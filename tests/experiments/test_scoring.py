import pathlib

import numpy as np
import pytest

from experiments.scoring import check, fit, readings, tasks
from experiments.scoring.readings import Reading
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import Corpus

SOURCE, THEIRS, STOCK = "the old soup was cold .", "our old soup came piping hot .", "we adore it !"


@pytest.fixture
def task():
    sentences = tasks._split([(SOURCE, THEIRS), ("never again .", STOCK)])
    corpus = Corpus({"style": ("negative", "positive")}, sentences, sentences, sentences)
    return {"toy": tasks.Task(corpus, {}, {SOURCE: [THEIRS]})}


def test_the_table_gives_every_rewrite_back_and_holds_no_corpus_text(task, tmp_path, monkeypatch):
    monkeypatch.setattr(readings, "TABLE", tmp_path / "table.csv")
    rewrites = [THEIRS, STOCK, f"{SOURCE} {STOCK}", f"{STOCK} {SOURCE}", THEIRS.replace(".", "[ #")]
    given = [Reading("toy", "any", SOURCE, "positive", each, "G") for each in rewrites]
    readings.write(given, task)
    assert sorted(readings.read(task)) == sorted(given)
    assert not any(word in readings.TABLE.read_text() for word in ("soup", "piping", "adore"))


def test_a_source_leaves_train_with_all_its_rewrites():
    pairs = [
        (f"it was bad {c}", f"it was {word} {c}") for c in "abcdefgh" for word in ("ok", "fine")
    ]
    found = tasks._paired(("negative", "positive"), pairs, pairs, 3, 0)
    assert [len(own) for own in found.known.values()] == [2, 2, 2]
    assert len(found.corpus.train) == 15
    assert set(found.corpus.train.sentences).isdisjoint(found.corpus.dev.sentences)


def test_copies_do_not_flatter_the_auc():
    found = [Reading("toy", "any", "a", "b", "c", letter) for letter in "GBUUN"]
    assert check.followed(found, np.array([0.2, 0.8, 0, 0, 0]))["auc"] == 0


@pytest.mark.parametrize("flags", [{"without": "tense"}, {"without": "detox", "out": "a.npz"}])
def test_a_partial_fit_cannot_replace_the_shipped_adapter_or_leave_nothing_out(flags):
    with pytest.raises(UserError, match="--without needs --out"):
        fit.run(fit.Flags(data=pathlib.Path(), workdir=pathlib.Path(), **flags))
