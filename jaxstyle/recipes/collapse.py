"""Watching an adversarial model for collapse while it trains."""

import collections
import itertools
from typing import Any

import numpy as np

from jaxstyle.methods.adversarial.method import Adversarial
from jaxstyle.methods.interface import Options
from jaxstyle.metrics.overlap import BLEU
from jaxstyle.nn.batches import Encoded
from jaxstyle.recipes.word_corpus import WordCorpus

COPYING_BLEU = 60.0  # Rewrites this close to their sources, of which under half change style.
ONE_SENTENCE_SHARE = 25.0  # The percentage of a direction's rewrites that are the same sentence.
_DEV_SENTENCES = 256  # Of each style.


def dev_report(data: WordCorpus, method: Adversarial) -> dict[str, Any]:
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
        read = method.read(Encoded.from_text(own, data.vocabulary))
        found = method.search(read, source, target, Options())
        ids = [versions[0] if versions else [] for versions in found]
        texts = [" ".join(data.vocabulary.decode(each)) for each in ids]
        moved += list(
            method.log_chances(method.read(Encoded.from_ids(ids)), method.styles).argmax(1) == n
        )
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
