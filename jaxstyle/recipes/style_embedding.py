"""Training the Style-Embedding model."""

import dataclasses
import os
from typing import Literal

import jax
import jax.numpy as jnp
import optax

from jaxstyle.methods.adversarial.method import Adversarial
from jaxstyle.methods.adversarial.style_embedding import Architecture, StyleEmbedding
from jaxstyle.nn import batches
from jaxstyle.nn.losses import Params, Term
from jaxstyle.recipes import collapse
from jaxstyle.recipes.settings import part
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.training import loop
from jaxstyle.training.step import Context, Objective, adam


@dataclasses.dataclass(frozen=True)
class Settings(Architecture):
    """A Style-Embedding model and how it is trained.

    Attributes:
        epochs: Passes over the training sentences.
        minutes: If given, fewer passes when that many do not fit in this time.
        rows: Rows of 32 tokens in a batch; a multiple of 64.
        optimizer: adam, which warms up and decays, or adadelta as in the released code.
        learning_rate: Adam's, at its peak.
        readout_factor: Under Adam, the readout learns this much faster.
        sampled_softmax: Train among each batch's own words and random ones.
    """

    epochs: float = 3.0
    minutes: float | None = None
    rows: int = batches.SHARD_ROWS
    optimizer: Literal["adam", "adadelta"] = "adam"
    learning_rate: float = 2e-3
    readout_factor: float = 8.0
    sampled_softmax: bool = True


def prepare(
    data: WordCorpus, settings: Settings, seed: int = 0
) -> tuple[StyleEmbedding, Params, list[Objective], batches.Batches]:
    """The module, its initial parameters, the objectives of the two sides, and the batches."""
    shape = part(settings, Architecture)
    module = StyleEmbedding(shape, len(data.vocabulary), len(data.only_styles()))
    stream = data.batches(settings.rows, seed, sampled=settings.sampled_softmax)
    params = jax.jit(module.init)(jax.random.key(seed), stream(0))["params"]
    params["vectors"] = data.word_vectors(settings.vector_size)
    params["readout"] = data.started(params["readout"], params["vectors"])

    def objective(method: str, trains: tuple[str, ...], **factors: float) -> Objective:
        def loss(params: Params, batch: batches.Batch, _: Context) -> dict[str, Term]:
            return getattr(module.bind({"params": params}), method)(batch)

        if settings.optimizer == "adadelta":
            return Objective(loss, optax.adadelta(1.0, rho=0.95), trains, jnp.ones_like)
        optimizer = adam(settings.learning_rate, 0.0, (0.9, 0.99), 10.0, **factors)
        return Objective(loss, optimizer, trains)

    writer = tuple(name for name in params if name != "adversary")
    objectives = [
        objective("guess", ("adversary",)),
        objective("__call__", writer, readout=settings.readout_factor),
    ]
    return module, params, objectives, stream


def train(
    data: WordCorpus,
    settings: Settings,
    folder: os.PathLike[str] | str | None = None,
    seed: int = 0,
) -> Adversarial:
    """Trains a model, or resumes the one whose checkpoints are in `folder`."""
    module, params, objectives, stream = prepare(data, settings, seed)
    styles, frequencies = data.only_styles(), data.style_log_frequencies()

    def report(params: Params) -> dict[str, float | str]:
        return collapse.dev_report(
            data, Adversarial(data.words, module, params, styles, frequencies)
        )

    run = data.run("style embedding", settings, stream, folder, seed)
    params = loop.train(params, objectives, stream, run, report)
    return Adversarial(data.words, module, params, styles, frequencies)
