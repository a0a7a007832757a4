"""Outside judges, on tiny random models saved to a folder: nothing is downloaded."""

import pathlib

import numpy as np
import pytest

from jaxstyle.evaluation import evaluate
from jaxstyle.evaluation.outside import OutsideClassifier, OutsideLanguageModel
from jaxstyle.evaluation.task import prose
from jaxstyle.runtime.errors import UserError

WORDS = ["<end>", "?", "The", "soup", "was", "cold", "."]


def test_prose_undoes_tokenising():
    assert prose("`` i did n't pay $ _num_ ( yet ) . ''") == '"I didn\'t pay $5 (yet)."'


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Saves a model of a Transformers class, with a tokenizer that states no length limit."""
    transformers = pytest.importorskip("transformers")
    torch, tokenizers = pytest.importorskip("torch"), pytest.importorskip("tokenizers")
    words = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({w: n for n, w in enumerate(WORDS)}, "?")
    )
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="<end>")
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    sizes |= {"vocab_size": len(WORDS), "max_position_embeddings": 32, "initializer_range": 1.0}

    def save(kind, **more):
        torch.manual_seed(0)
        folder, model = str(tmp_path_factory.mktemp(kind)), getattr(transformers, kind)
        model(model.config_class(**sizes | more)).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return save


@pytest.fixture(scope="module")
def folders(saved):
    return [saved("GPT2LMHeadModel"), saved("GPT2ForSequenceClassification")]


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


@pytest.mark.parametrize("kind", ["RobertaForMaskedLM", "BertForMaskedLM"])
def test_a_masked_model_is_no_language_model(saved, kind):
    with pytest.raises(UserError, match="is a masked model"):
        OutsideLanguageModel(saved(kind))


def test_an_encoder_decoder_is_no_language_model(saved):
    with pytest.raises(UserError, match="is an encoder-decoder"):
        OutsideLanguageModel(saved("BartForConditionalGeneration", decoder_layers=0))


def test_roberta_reads_512_of_its_514_positions(saved):
    sizes, long = {"max_position_embeddings": 514}, ["soup " * 600]
    judge = OutsideClassifier(saved("RobertaForSequenceClassification", **sizes))
    assert judge.longest == 512 and judge.hits(long, "LABEL_0") != judge.hits(long, "LABEL_1")
    causal = OutsideLanguageModel(saved("RobertaForCausalLM", is_decoder=True, **sizes))
    assert causal.surprisals(long)[0, 1] == 511


def test_a_hub_model_without_safetensors_is_not_sent_for_conversion(saved, monkeypatch):
    """A folder stands in for the Hub."""
    folder, calls = pathlib.Path(saved("GPT2LMHeadModel")), []
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")

    def cached_files(path_or_repo_id, filenames, **_):
        return [str(folder / name) for name in filenames if (folder / name).exists()] or None

    def forbidden(*arguments, **_):
        calls.append(arguments)
        raise OSError("no network")

    monkeypatch.setattr("transformers.utils.hub.cached_files", cached_files)
    monkeypatch.setattr("transformers.modeling_utils.auto_conversion", forbidden)
    for way in ("socket.getaddrinfo", "socket.socket.connect"):
        monkeypatch.setattr(way, forbidden)
    for name in ("someone/pickled", str(folder)):
        with pytest.raises(UserError, match=r"found no model\.safetensors"):
            OutsideLanguageModel(name)
    assert not calls
