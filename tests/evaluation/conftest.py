import pytest

from jaxstyle.evaluation.judges import Judges, JudgeSettings
from tests import grammar

TINY = JudgeSettings(
    vector_size=16, filters=8, gru_size=32, min_steps=120, language_model_rate=2e-2
)


def flipped(sentence):
    swaps = {"hated": "loved", "hate": "love"}
    for each in grammar.ADJECTIVES.values():
        swaps |= zip(each["negative"], each["positive"], strict=True)
    swaps |= {new: old for old, new in swaps.items()}
    return " ".join(swaps.get(word, word) for word in sentence.split())


@pytest.fixture(scope="session")
def judges(toy_corpus):
    return Judges(toy_corpus, TINY)


@pytest.fixture(scope="session")
def system(toy_corpus):
    """Makes the sentiment outputs of a function of each source and its perfect rewrite."""

    def outputs(rewrite=lambda source, perfect: perfect, split="test"):
        return {
            style: [rewrite(each, flipped(each)) for each in toy_corpus.sentences(split, style)]
            for style in ("negative", "positive")
        }

    return outputs
