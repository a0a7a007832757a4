"""Training a whole model on any corpus. Sizes and schedule follow the data and the time."""

import dataclasses
import os
from typing import Any, cast

import numpy as np
from etils import epath

from jaxstyle.methods.interface import Method
from jaxstyle.methods.words import WordMethod
from jaxstyle.metrics.overlap import BLEU
from jaxstyle.model import Model
from jaxstyle.recipes import assembly, autoencoder, editor, ns
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.runtime import hosts, storage
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import audit
from jaxstyle.text.corpus import Corpus
from jaxstyle.training import checkpoints

MINUTES = 10.0
_NS_SCALE = 1.6  # The plain map changes the style of under half of the sentences.
_DEV_SENTENCES = 500  # Of each style, for the quality figures.


def editor_settings(data: WordCorpus) -> editor.Settings:
    """A small corpus gets a smaller network, more dropout and more passes."""
    tokens = len(data.train.ids)
    if tokens < 400_000:
        epochs = min(30, 12 * (400_000 / tokens) ** 0.5)
        return editor.Settings(size=128, vector_size=64, dropout=0.3, epochs=round(epochs, 1))
    return editor.Settings()


def sized(data: WordCorpus, minutes: float) -> tuple[editor.Settings, autoencoder.Settings]:
    """Most of the time goes to the editor; a quarter is left for all but the two trainings."""
    edit = dataclasses.replace(editor_settings(data), minutes=0.55 * minutes)
    coder = autoencoder.Settings(
        size=192, vector_size=edit.vector_size, epochs=1.5 * edit.epochs, minutes=0.2 * minutes
    )
    return edit, coder


def fit(
    data: WordCorpus,
    edit: editor.Settings,
    coder: autoencoder.Settings,
    work: epath.Path,
    seed: int = 0,
) -> Model:
    """Trains both methods, with checkpoints in `work`, and measures the result on dev."""
    methods: dict[str, Method] = {"edit": editor.train(data, edit, work / "editor", seed)}
    codec = autoencoder.train(data, coder, work / "autoencoder", seed)
    methods["ns"] = dataclasses.replace(ns.fit(data, codec)[0], scale=_NS_SCALE)
    settings = {"editor": dataclasses.asdict(edit), "autoencoder": dataclasses.asdict(coder)}
    model = assembly.assemble(data.corpus, methods, settings | {"seed": seed})
    return dataclasses.replace(model, quality=measure(model, data.corpus))


def train(
    corpus: Corpus, out: os.PathLike[str] | str, *, minutes: float = MINUTES, seed: int = 0
) -> Model:
    """Trains a model and saves it in `out`. Until then OUT.training holds what resumes the run."""
    if not 0 < minutes < float("inf"):
        raise UserError(f"minutes must be above 0, but is {minutes}.")
    audit.require_trainable(corpus)
    data, folder = WordCorpus.of(corpus), storage.resolved(out)
    work = folder.with_name(f"{folder.name}.training")
    checkpoints.claim(work, {"corpus": corpus.digest, "minutes": minutes, "seed": seed})
    fit(data, *sized(data, minutes), work, seed).save(folder)
    hosts.first(work.rmtree)
    return Model.load(folder)


def measure(model: Model, corpus: Corpus) -> dict[str, Any]:
    """Quick dev figures for the default method, in percent, with samples and a verdict.

    The autoencoder's classifier is the judge, as it takes no part in editing. It is a rough one:
    `jaxstyle evaluate` gives figures to publish.
    """
    real, moved, sources, rewrites, samples = [], [], [], [], []
    for (source, target), outputs in assembly.transfer_split(
        model, corpus, "dev", _DEV_SENTENCES
    ).items():
        inputs = corpus.sentences("dev", source)[: len(outputs)]
        real += [name == source for name in model.classify(inputs, source, method="ns")]
        moved += [name == target for name in model.classify(outputs, source, method="ns")]
        sources += inputs
        rewrites += outputs
        pairs = zip(inputs[:3], outputs, strict=False)
        samples += [{"to": target, "source": text, "rewrite": output} for text, output in pairs]
    figures = {
        "judge accuracy": 100 * float(np.mean(real)),
        "accuracy": 100 * float(np.mean(moved)),
        "bleu": BLEU.of(rewrites, sources),
        "unchanged": 100 * float(np.mean([a == b for a, b in zip(sources, rewrites, strict=True)])),
    }
    words, known = " ".join(sources).split(), cast(WordMethod, model.methods["ns"]).vocabulary
    figures["unknown words"] = 100 * sum(word not in known for word in words) / len(words)
    poor = figures["judge accuracy"] < 70 or figures["accuracy"] < 60 or figures["bleu"] < 40
    # Too little text for its vocabulary gives broken sentences, which a classifier still accepts.
    poor |= figures["unknown words"] > 10
    return {**figures, "poor": poor, "samples": samples[:12]}
