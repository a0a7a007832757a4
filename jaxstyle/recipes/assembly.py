"""Putting trained methods together as a model, and running it over a corpus."""

import itertools
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from jaxstyle import storage
from jaxstyle.method import Method
from jaxstyle.recipes.data import Data
from jaxstyle.text.corpus import Corpus
from jaxstyle.transfer import KEPT_EXAMPLES, Model

Outputs = dict[tuple[str, str], list[str]]  # By source and target style.


def assemble(data: Data, methods: Mapping[str, Method], settings: Mapping[str, Any]) -> Model:
    corpus, rng = data.corpus, np.random.default_rng(0)
    sizes, examples = {}, {}
    for name in itertools.chain.from_iterable(corpus.attributes.values()):
        sentences = corpus.sentences("train", name)
        drawn = rng.choice(len(sentences), min(KEPT_EXAMPLES, len(sentences)), replace=False)
        sizes[name], examples[name] = len(sentences), [sentences[n] for n in drawn]
    # The networks carry a little past the lengths that they saw, and a cut costs more than that.
    max_tokens = int(np.clip(np.quantile(data.train.lengths, 0.99) + 4, 12, 28))
    settings = {"data": {"digest": corpus.digest, "sentences": sizes}, **settings}
    return Model(data.vocabulary, corpus.attributes, methods, max_tokens, settings, {}, examples)


def transfer_split(
    model: Model, corpus: Corpus, split: str, limit: int | None = None, **options: Any
) -> Outputs:
    """Rewrites each style's first sentences into every other style of its attribute."""
    return {
        (source, target): model.transfer(sentences, target, source=source, **options)
        for styles in corpus.attributes.values()
        for source, target in itertools.permutations(styles, 2)
        if (sentences := corpus.sentences(split, source)[:limit])
    }


def write_outputs(outputs: Outputs, prefix: os.PathLike[str] | str) -> None:
    """Writes PREFIX.SOURCE.txt or, where a source has several targets, PREFIX.SOURCE.TARGET.txt."""
    files = {}
    for (source, target), lines in outputs.items():
        several = sum(other == source for other, _ in outputs) > 1
        name = f"{prefix}.{source}.{target}.txt" if several else f"{prefix}.{source}.txt"
        files[storage.path(name)] = "".join(f"{line}\n" for line in lines)
    storage.write(files)
