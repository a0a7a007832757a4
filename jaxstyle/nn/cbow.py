"""CBOW word vectors (Mikolov et al., 2013), cached by what they were trained on."""

import hashlib
import io
from collections.abc import Iterator, Sequence

import numpy as np

from jaxstyle.runtime import cache
from jaxstyle.text.vocabulary import Vocabulary

TOKENS = 15_000_000  # Passes over the corpus add up to about this many, within 1 to 30 passes.


class _Words:
    """Sentences as lists of words, as often as gensim asks and never all in memory."""

    def __init__(self, sentences: Sequence[str]):
        self.sentences = sentences

    def __iter__(self) -> Iterator[list[str]]:
        return map(str.split, self.sentences)


def cbow_vectors(
    sentences: Sequence[str],
    vocabulary: Vocabulary,
    size: int = 300,
    seed: int = 0,
    tokens: int = TOKENS,
) -> np.ndarray:
    """A vector for each word of the vocabulary. Those that no sentence holds get a random one."""
    digest = hashlib.sha256(repr((vocabulary.words, size, seed, tokens)).encode())
    for sentence in sentences:
        digest.update(sentence.encode() + b"\n")

    def build() -> bytes:
        file = io.BytesIO()
        np.save(file, _train(sentences, vocabulary, size, seed, tokens))
        return file.getvalue()

    path = cache.cache_folder("cbow") / f"{digest.hexdigest()[:24]}.npy"
    return np.load(io.BytesIO(cache.cached(path, build)))


def _train(
    sentences: Sequence[str], vocabulary: Vocabulary, size: int, seed: int, tokens: int
) -> np.ndarray:
    from gensim.models import Word2Vec

    known = set(vocabulary.words)
    model = Word2Vec(vector_size=size, min_count=1, seed=seed, workers=1)  # Threads are unseeded.
    model.build_vocab(_Words(sentences), trim_rule=lambda word, *_: 2 if word in known else 1)
    epochs = int(np.clip(round(tokens / model.corpus_total_words), 1, 30))
    model.train(_Words(sentences), total_examples=len(sentences), epochs=epochs)
    vectors = np.random.default_rng(seed).normal(0, model.wv.vectors.std(), (len(vocabulary), size))
    vectors[vocabulary.encode(model.wv.index_to_key)] = model.wv.vectors
    return vectors.astype(np.float32)


def whitened(vectors_VxE: np.ndarray) -> np.ndarray:
    """The vectors with even variance in all directions and equal lengths.

    CBOW crowds rare words together and stretches a few directions; a network that must tell words
    apart from frozen vectors learns faster without either.
    """

    def even(x: np.ndarray) -> np.ndarray:
        return x / np.sqrt((x * x).mean(1, keepdims=True) + 1e-30)

    centred = even(vectors_VxE.astype(np.float64))
    centred -= centred.mean(0)
    values, axes = np.linalg.eigh(centred.T @ centred)
    return even(centred @ axes / np.sqrt(values + 1e-2 * values.mean())).astype(np.float32)
