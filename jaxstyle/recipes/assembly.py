"""Putting trained methods together as a model, and running it over a corpus."""

import dataclasses
import itertools
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from jaxstyle.methods.adding import KEPT_EXAMPLES
from jaxstyle.methods.interface import Method
from jaxstyle.methods.results import Rewrite
from jaxstyle.methods.words import WordMethod
from jaxstyle.model import Model
from jaxstyle.runtime import storage
from jaxstyle.text.corpus import Corpus

Outputs = dict[tuple[str, str], list[str]]  # By source and target style.


def assemble(
    corpus: Corpus,
    methods: Mapping[str, Method],
    settings: Mapping[str, Any],
    keep_examples: bool = False,
) -> Model:
    """A model that holds no sentence of the corpus, unless it is to keep a few of each style."""
    rng = np.random.default_rng(0)
    sizes, examples = {}, {}
    for name in itertools.chain.from_iterable(corpus.attributes.values()):
        sentences = corpus.sentences("train", name)
        sizes[name] = len(sentences)
        if keep_examples:
            drawn = rng.choice(len(sentences), min(KEPT_EXAMPLES, len(sentences)), replace=False)
            examples[name] = [sentences[n] for n in drawn]
    settings = {"data": {"digest": corpus.digest, "sentences": sizes}, **settings}
    return Model(corpus.attributes, methods, settings, {}, examples)


class _Bare(Model):
    def rewrite(self, *arguments: Any, **options: Any) -> list[Rewrite]:
        options = {"protect": False, "min_quality": 0, **options}
        return super().rewrite(*arguments, **options)


def bare(model: Model) -> Model:
    """A copy that rewrites by its methods alone, as the papers' systems do.

    Its word methods have no rules for neutral or mixed sentences, or for verbs. Unless a call's
    options say otherwise, nothing is protected and no rewrite is held back.
    """
    methods = {
        name: dataclasses.replace(each, bare=True) if isinstance(each, WordMethod) else each
        for name, each in model.methods.items()
    }
    return _Bare(**{**model.__getstate__(), "methods": methods})


def transfer_split(
    model: Model, corpus: Corpus, split: str, limit: int | None = None, **options: Any
) -> Outputs:
    """Rewrites each style's first sentences into every other style of its attribute, `bare`."""
    model = bare(model)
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
