"""Training the autoencoder of the NS method."""

import dataclasses
import functools
import os
from collections.abc import Callable

import jax
import numpy as np

from jaxstyle.methods.ns.autoencoder import Architecture, Autoencoder
from jaxstyle.metrics.overlap import BLEU
from jaxstyle.nn import batches, cbow
from jaxstyle.nn.codec import Codec
from jaxstyle.nn.losses import Params, Term
from jaxstyle.recipes.settings import part
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.training import loop
from jaxstyle.training.clock import Deadline
from jaxstyle.training.step import Context, Objective, adam


@dataclasses.dataclass(frozen=True)
class Settings(Architecture):
    """An autoencoder and how it is trained.

    Attributes:
        epochs: Passes over the training sentences.
        minutes: If given, fewer passes when that many do not fit in this time.
        rows: Rows of 32 tokens in a batch; a multiple of 64.
        learning_rate: Adam's, at its peak.
        readout_factor: The readout learns this much faster, as its inputs are bounded and its
            logits must grow large.
        classifier_weight: Of the quadratic classifier's loss. 0 trains no classifier.
        sampling_per_epoch: Scheduled sampling feeds the decoder its own argmax with this chance
            times the number of finished epochs. The released code's is 0.05.
        sampled_softmax: Train among each batch's own words and random ones.
        whiten_vectors: Even out the CBOW vectors' variances and lengths.
    """

    epochs: float = 10.0
    minutes: float | None = None
    rows: int = batches.SHARD_ROWS
    learning_rate: float = 1.3e-3
    readout_factor: float = 12.0
    classifier_weight: float = 0.1
    sampling_per_epoch: float = 0.0
    sampled_softmax: bool = True
    whiten_vectors: bool = True

    @property
    def architecture(self) -> Architecture:
        return part(self, Architecture)


def prepare(
    data: WordCorpus, settings: Settings, seed: int = 0
) -> tuple[Autoencoder, Params, Objective, batches.Batches]:
    """The module, its initial parameters, its objective and its batches."""
    size = len(data.vocabulary)
    heads = data.style_counts if settings.classifier_weight else ()
    module = Autoencoder(settings.architecture, size, heads)
    stream = data.batches(settings.rows, seed, sampled=settings.sampled_softmax)
    params = jax.jit(module.init)(jax.random.key(seed), stream(0))["params"]

    vectors = data.cbow(settings.vector_size)
    even = cbow.whitened(vectors)
    params["vectors"] = even if settings.whiten_vectors else vectors / vectors.std()
    params["readout"] = data.started(params["readout"], even)

    def loss(params: Params, batch: batches.Batch, context: Context) -> dict[str, Term]:
        own = None
        if settings.sampling_per_epoch:
            chance = settings.sampling_per_epoch * (context.step // stream.steps_per_epoch)
            draw = functools.partial(jax.random.bernoulli, p=chance, shape=(batches.ROW_LENGTH,))
            own = jax.vmap(draw)(context.keys_B)
        return module.bind({"params": params})(batch, settings.classifier_weight, own)

    trains = tuple(name for name in params if name != "vectors")
    optimizer = adam(settings.learning_rate, readout=settings.readout_factor)
    return module, params, Objective(loss, optimizer, trains), stream


def train(
    data: WordCorpus,
    settings: Settings,
    folder: os.PathLike[str] | str | None = None,
    seed: int = 0,
    deadline: Deadline | None = None,
    then_reads: int = 0,
) -> Codec:
    """Trains an autoencoder, or resumes the one whose checkpoints are in `folder`."""
    module, params, objective, stream = prepare(data, settings, seed)
    run = data.run("autoencoder", settings, stream, folder, seed, deadline, then_reads)
    return Codec(module, loop.train(params, [objective], stream, run, dev_report(data, module)))


def reconstruct(codec: Codec, data: WordCorpus, sentences: list[str]) -> tuple[list[str], float]:
    """What the sentences decode to, and its BLEU. An unknown word counts as wrong."""
    encoded = batches.Encoded.from_text(sentences, data.vocabulary)
    ids = codec.decode(codec.encode(encoded), encoded)[:, 0].tolist()
    outputs = [" ".join(data.vocabulary.decode(row)) for row in ids]
    return outputs, BLEU.of(outputs, sentences)


def dev_report(data: WordCorpus, module: Autoencoder) -> Callable[[Params], dict[str, float | str]]:
    """Full-softmax losses, reconstruction BLEU and two reconstructions, on dev."""
    losses = data.dev_means(lambda params, batch: module.bind({"params": params})(batch))

    def report(params: Params) -> dict[str, float | str]:
        sources = data.corpus.dev.sentences
        outputs, bleu = reconstruct(Codec(module, params), data, sources)
        samples = {sources[n]: outputs[n] for n in np.linspace(0, len(sources) - 1, 2, dtype=int)}
        return {**losses(params), "reconstruction BLEU": bleu, **samples}

    return report
