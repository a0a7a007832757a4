import pytest

from experiments import tense_accuracy

pytest.importorskip("HanTa")

TREEBANK = """\
# text = It is broken.
2\tis\tbe\tAUX\tVBZ\tMood=Ind|Tense=Pres|VerbForm=Fin\t3
3\tbroken\tbreak\tVERB\tVBN\tTense=Past|VerbForm=Part\t0

# text = I know it broke.
2\tknow\tknow\tVERB\tVBP\tTense=Pres|VerbForm=Fin\t0
4\tbroke\tbreak\tVERB\tVBD\tTense=Past|VerbForm=Fin\t2

# text = Go!
1\tGo\tgo\tVERB\tVB\tMood=Imp|VerbForm=Fin\t0
"""


def test_gold_tense_comes_from_finite_verbs_alone(tmp_path):
    (tmp_path / "t.conllu").write_text(TREEBANK)
    assert list(tense_accuracy.read_treebank(tmp_path / "t.conllu")) == [
        ("It is broken.", "present"),
        ("I know it broke.", "mixed"),
        ("Go!", "tenseless"),
    ]


def test_a_missing_label_counts_as_wrong():
    golds = {"It was.": "past", "It is.": "past", "Good.": "present", "We are.": "present"}
    scores = tense_accuracy.score([*golds.items(), ("It is.", "mixed")])
    assert (scores["one_tense"], scores["accuracy"], scores["opposite"]) == (4, 50, 25)
