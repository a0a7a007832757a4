"""What the recipes of the adversarial models share: a start, and a watch for collapse."""

import collections
import itertools
import os
from pathlib import Path
from typing import Any

import numpy as np

from jaxstyle.adversarial import Adversarial
from jaxstyle.errors import UserError
from jaxstyle.method import Request
from jaxstyle.metrics.overlap import BLEU
from jaxstyle.metrics.vectors import read_vectors
from jaxstyle.recipes.data import Data
from jaxstyle.text import cbow
from jaxstyle.text.batches import Encoded

VectorFile = os.PathLike[str] | str | None

COPYING_BLEU = 60.0  # Rewrites this close to their sources, of which under half change style.
ONE_SENTENCE_SHARE = 25.0  # The percentage of a direction's rewrites that are the same sentence.
_DEV_SENTENCES = 256  # Of each style.


def styles_of(data: Data, count: int | None = None) -> tuple[str, ...]:
    """The styles of the corpus's one attribute, of which there must be `count` if it is given."""
    styles, *others = data.corpus.attributes.values()
    if others or len(styles) != (count or len(styles)):
        found = "; ".join(map(", ".join, data.corpus.attributes.values()))
        wanted = f"one attribute of {count} styles" if count else "one attribute"
        raise UserError(f"This model learns {wanted}, but the data has: {found}.")
    return styles


def word_vectors(data: Data, size: int, file: VectorFile = None) -> np.ndarray:
    """A GloVe or word2vec file's vectors, random for the words that it lacks; else CBOW's."""
    if file is None:
        return cbow.whitened(cbow.cbow_vectors(data.corpus.train.sentences, data.vocabulary, size))
    found = read_vectors(Path(file), data.vocabulary.ids.keys())
    if (width := found.table_VxD.shape[1]) != size:
        raise UserError(f"{file} has {width} numbers a word. Set vector_size to that, not {size}.")
    shape = (len(data.vocabulary), size)
    vectors_VxE = np.random.default_rng(0).normal(0, found.table_VxD.std(), shape)
    vectors_VxE[data.vocabulary.encode(found.rows)] = found.table_VxD
    return vectors_VxE.astype(np.float32)


def log_rates(data: Data) -> np.ndarray:
    """The smoothed log-frequency of each word in each style, [S, V]."""
    labels = np.repeat(data.corpus.train.labels_NxA[:, 0], data.train.lengths)
    counts_SxV = 1.0 + np.stack(
        [
            np.bincount(data.train.ids[labels == style], minlength=len(data.vocabulary))
            for style in range(data.style_counts[0])
        ]
    )
    return np.log(counts_SxV / counts_SxV.sum(1, keepdims=True)).astype(np.float32)


def dev_report(data: Data, method: Adversarial) -> dict[str, Any]:
    """Figures of greedy dev rewrites, in percent, with a sample each way and any collapse.

    Style is told by the method's own naive Bayes, so no judge has a part in training.
    """
    sources: list[str] = []
    rewrites: list[str] = []
    moved, commonest, samples = [], 0.0, {}
    for (_, source), (n, target) in itertools.permutations(enumerate(method.styles), 2):
        own = data.corpus.sentences("dev", source)[:_DEV_SENTENCES]
        if not own:
            continue
        found = method.rewrite(Encoded.from_text(own, data.vocabulary), Request(source, target))
        ids = [versions[0] if versions else [] for versions in found]
        texts = [" ".join(data.vocabulary.decode(each)) for each in ids]
        moved += list(method.log_chances(Encoded.from_ids(ids), method.styles).argmax(1) == n)
        repeats = max(collections.Counter(texts).values()) - 1
        commonest = max(commonest, 100 * repeats / len(texts))
        sources, rewrites, samples[own[0]] = sources + own, rewrites + texts, texts[0]
    accuracy = 100 * float(np.mean(moved))
    bleu = BLEU.of(rewrites, sources)
    collapse = "none"
    if commonest >= ONE_SENTENCE_SHARE:
        collapse = "to one sentence"
    elif bleu >= COPYING_BLEU and accuracy < 50:
        collapse = "to copying"
    figures = {"accuracy": accuracy, "bleu": bleu, "repeated": commonest, "collapse": collapse}
    return figures | samples
