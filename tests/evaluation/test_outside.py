"""Outside judges, on tiny random models saved to a folder: nothing is downloaded."""

import numpy as np
import pytest

from jaxstyle.evaluation import evaluate
from jaxstyle.evaluation.outside import OutsideClassifier, OutsideLanguageModel, prose
from jaxstyle.runtime.errors import UserError

WORDS = ["<end>", "?", "The", "soup", "was", "cold", "."]


def test_prose_undoes_tokenising():
    assert prose("`` i did n't pay $ _num_ ( yet ) . ''") == '"I didn\'t pay $5 (yet)."'


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    transformers = pytest.importorskip("transformers")
    torch, tokenizers = pytest.importorskip("torch"), pytest.importorskip("tokenizers")
    words = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({w: n for n, w in enumerate(WORDS)}, "?")
    )
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="<end>")
    sizes = {"n_embd": 8, "n_layer": 1, "n_head": 1, "n_positions": 32, "initializer_range": 1.0}
    torch.manual_seed(0)
    found = {}
    for kind in ("GPT2LMHeadModel", "GPT2ForSequenceClassification"):
        config = transformers.GPT2Config(vocab_size=len(WORDS), **sizes)
        found[kind] = str(tmp_path_factory.mktemp(kind))
        getattr(transformers, kind)(config).save_pretrained(found[kind])
        tokenizer.save_pretrained(found[kind])
    return list(found.values())


def test_surprisal_is_the_models_own_loss(folders):
    import torch

    judge = OutsideLanguageModel(folders[0])
    found = judge.surprisals(["the soup .", "the soup was cold .", "", "the soup " * 99])
    ids = torch.tensor([[0, 2, 3, 4, 5, 6]])
    assert found[1, 0] / 5 == pytest.approx(judge.model(ids, labels=ids).loss.item(), rel=1e-4)
    assert found[:, 1].tolist() == [3, 5, 1, 31]


def test_labels_map_to_styles_in_an_evaluation(folders, toy_corpus, judges, system):
    def run(labels):
        return evaluate(
            toy_corpus,
            {"mine": system()},
            limit=9,
            classifier_only=True,
            outside_classifier=OutsideClassifier(folders[1], labels),
            outside_language_model=OutsideLanguageModel(folders[0]),
            judges=judges,
        ).scores["mine"]

    one = run({"label_0": "negative", "LABEL_1": "positive"})
    other = run({"label_0": "positive", "LABEL_1": "negative"})
    assert one["outside_accuracy"] + other["outside_accuracy"] == pytest.approx(100)
    assert 1 < one["outside_perplexity"] < np.inf
    with pytest.raises(UserError, match="Its labels are LABEL_0, LABEL_1"):
        run({})


def test_a_model_without_a_trained_head_or_any_model_is_refused(folders, tmp_path):
    with pytest.raises(UserError, match="is no trained"):
        OutsideClassifier(folders[0])
    with pytest.raises(UserError, match="Cannot load"):
        OutsideClassifier(str(tmp_path))
