"""Pretraining the bidirectional language model that stands in for ELMo."""

import dataclasses
import os

import jax

from jaxstyle.methods.adversarial.bidirectional import Architecture, Bidirectional
from jaxstyle.methods.adversarial.frozen import Frozen
from jaxstyle.nn import batches, cbow
from jaxstyle.nn.losses import Params, Term
from jaxstyle.recipes.settings import part
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.training import loop
from jaxstyle.training.step import Context, Objective, adam


@dataclasses.dataclass(frozen=True)
class Settings(Architecture):
    """A bidirectional language model and how it is trained.

    Attributes:
        epochs: Passes over the training sentences.
        minutes: If given, fewer passes when that many do not fit in this time.
        rows: Rows of 32 tokens in a batch; a multiple of 64.
        learning_rate: Adam's, at its peak.
        readout_factor: The readout learns this much faster.
    """

    epochs: float = 1.5
    minutes: float | None = None
    rows: int = batches.SHARD_ROWS
    learning_rate: float = 2e-3
    readout_factor: float = 12.0


def train(
    data: WordCorpus,
    settings: Settings,
    folder: os.PathLike[str] | str | None = None,
    seed: int = 0,
) -> Frozen:
    """Trains the model, or resumes the one whose checkpoints are in `folder`, and freezes it."""
    module = Bidirectional(part(settings, Architecture), len(data.vocabulary))
    stream = data.batches(settings.rows, seed)
    params = jax.jit(module.init)(jax.random.key(seed), stream(0))["params"]
    vectors = data.cbow(settings.vector_size)
    params["vectors"] = even = cbow.whitened(vectors)
    params["readout"] = data.started(params["readout"], even)

    def loss(params: Params, batch: batches.Batch, _: Context | None = None) -> dict[str, Term]:
        return module.bind({"params": params})(batch)

    trains = tuple(name for name in params if name != "vectors")
    optimizer = adam(settings.learning_rate, readout=settings.readout_factor)
    run = data.run("ELMo stand-in", settings, stream, folder, seed)
    params = loop.train(
        params, [Objective(loss, optimizer, trains)], stream, run, data.dev_means(loss)
    )
    del params["readout"]  # Only training needs it.
    return Frozen(module, params)
