"""Training the network of the edit method, and gathering its statistics."""

import dataclasses
import itertools
import os
from collections.abc import Callable

import jax
import numpy as np

from jaxstyle.methods.edit import likeness
from jaxstyle.methods.edit.editor import Editor
from jaxstyle.methods.edit.infiller import GAP_CHANCES, Architecture, Gaps, Infiller
from jaxstyle.methods.edit.leaning import log_lifts
from jaxstyle.methods.edit.phrases import Phrases
from jaxstyle.methods.interface import BACKGROUND
from jaxstyle.nn import cbow
from jaxstyle.nn.batches import SHARD_ROWS, Batch, Batches, Encoded, Sampler, Sharded, in_order
from jaxstyle.nn.losses import Params, Term
from jaxstyle.recipes.job import Job
from jaxstyle.recipes.settings import part
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.runtime import hosts
from jaxstyle.training import loop
from jaxstyle.training.clock import Deadline
from jaxstyle.training.step import Context, Objective, adam

SHARE = 0.7
_GAP_BATCHES = 800  # Of about 4,000 tokens each; more text changes little.


@dataclasses.dataclass(frozen=True)
class Settings(Architecture):
    """An editor and how it is trained.

    Attributes:
        epochs: Passes over the training sentences.
        minutes: If given, fewer passes when that many do not fit in this time.
        rows: Rows of 32 tokens in a batch; a multiple of 64.
        learning_rate: Adam's, at its peak.
        weight_decay: AdamW's.
        dropout: The share of the GRUs' outputs that a sentence loses in training.
        runs: How many runs of two or three words an edit can take out or put in as one.
    """

    epochs: float = 8.0
    minutes: float | None = None
    rows: int = SHARD_ROWS
    learning_rate: float = 3e-3
    weight_decay: float = 0.05
    dropout: float = 0.15
    runs: int = 4000


def sized(data: WordCorpus) -> Settings:
    """A small corpus gets a smaller network, more dropout and more passes."""
    tokens = len(data.train.ids)
    if tokens < 400_000:
        epochs = min(30, 12 * (400_000 / tokens) ** 0.5)
        return Settings(size=128, vector_size=64, dropout=0.3, epochs=round(epochs, 1))
    return Settings()


def learn(job: Job) -> Editor:
    settings = sized(job.words)
    job.record["editor"] = dataclasses.asdict(settings)
    return train(job.words, settings, job.folder / "editor", job.seed, job.deadline, job.sample)


def _gaps(phrases: Phrases, batch: Batch, rng: np.random.Generator) -> Gaps:
    lengths = rng.choice(len(GAP_CHANCES), batch.tokens_BxT.shape, p=GAP_CHANCES).astype(np.int32)
    spans = np.take_along_axis(phrases.spans(batch.tokens_BxT), lengths[..., None], -1)
    return Gaps(lengths, spans[..., 0], None)


class Stream(Sharded[tuple[Batch, Gaps]]):
    """The batch of each step, with a gap at each place. `sampler` draws among the phrases."""

    def __init__(self, batches: Batches, phrases: Phrases, sampler: Sampler):
        self.batches, self.phrases, self.sampler = batches, phrases, sampler
        self.rows, self.seed = batches.rows, batches.seed

    def shard(self, step: int, rows: range) -> tuple[Batch, Gaps]:
        batch, rng = self.batches.shard(step, rows), self.rng(step, rows).spawn(1)[0]
        gaps = _gaps(self.phrases, batch, rng)
        return batch, gaps._replace(candidates=self.sampler(gaps.phrases_BxT, rng))


def _train_network(
    data: WordCorpus,
    phrases: Phrases,
    counts_P: np.ndarray,
    settings: Settings,
    run: Callable[[Batches], loop.Run],
    seed: int,
) -> tuple[Infiller, Params]:
    architecture = part(settings, Architecture)
    module = Infiller(architecture, len(data.vocabulary), len(phrases), data.style_counts)
    stream = data.batches(settings.rows, seed)
    expected = counts_P * np.take(GAP_CHANCES, phrases.lengths_P)
    expected[0] = len(data.train.ids) - expected.sum()  # Gaps that hold no phrase.
    batches = Stream(stream, phrases, Sampler(expected))

    params = jax.jit(module.init)(jax.random.key(seed), *batches(0))["params"]
    vectors = data.cbow(settings.vector_size)
    vectors = cbow.whitened(vectors)
    params["vectors"] = 0.5 * vectors
    sums = (vectors[phrases.words_Px3] * (phrases.words_Px3 > 0)[..., None]).sum(1)
    params["readout"]["rows"] = 0.1 * sums / np.maximum(phrases.lengths_P, 1)[:, None]
    bias = np.log((expected + 1) / expected.sum())
    params["readout"]["bias"] = bias.astype(np.float32)
    params["readout"]["rows"] = params["readout"]["rows"].astype(np.float32)

    def loss(params: Params, batch: tuple[Batch, Gaps], context: Context) -> dict[str, Term]:
        return module.bind({"params": params})(*batch, context.keys_B, settings.dropout)

    report = data.dev_means(
        lambda params, batch: module.bind({"params": params})(*batch),
        lambda batch: (batch, _gaps(phrases, batch, np.random.default_rng(0))),
    )
    objective = Objective(loss, adam(settings.learning_rate, settings.weight_decay))
    return module, loop.train(params, [objective], batches, run(stream), report)


def _mean_gaps(phrases: Phrases, module: Infiller, params: Params, data: Encoded) -> np.ndarray:
    own = itertools.islice(in_order(data), hosts.index(), _GAP_BATCHES, hosts.count())
    sums = np.sum(hosts.gather(lambda: likeness.summed_gaps(phrases, module, params, own)), axis=0)
    return sums[:, :-1] / np.maximum(sums[:, -1:], 1)


def train(
    data: WordCorpus,
    settings: Settings,
    folder: os.PathLike[str] | str | None = None,
    seed: int = 0,
    deadline: Deadline | None = None,
    sample: WordCorpus | None = None,
) -> Editor:
    """Trains an editor, or resumes the one whose checkpoints are in `folder`.

    Which phrases are alike is judged from `sample`, by default all of the data.
    """
    read = (sample or data).train

    def run(stream: Batches) -> loop.Run:
        sentences = min(len(read), len(read) * 4000 * _GAP_BATCHES // len(read.ids))
        return data.run("editor", settings, stream, folder, seed, deadline, sentences)

    phrases = Phrases.build(data.vocabulary, data.train, settings.runs, data.screened)
    counts = {BACKGROUND: phrases.totals(data.train)}
    module, params = _train_network(data, phrases, counts[BACKGROUND], settings, run, seed)
    heads = tuple(data.corpus.attributes.values())
    for styles, labels in zip(heads, data.corpus.train.labels_NxA.T, strict=True):
        counts |= zip(styles, phrases.count(data.train, labels, len(styles)), strict=True)
    rates = [
        log_lifts(counts, name) - log_lifts(counts, first)
        for first, *rest in heads
        for name in rest
    ]
    gaps = _mean_gaps(phrases, module, params, read)
    alike = likeness.vectors(gaps, params["readout"]["rows"], np.array(rates), counts[BACKGROUND])
    return Editor(data.words, phrases, module, params, heads, counts, alike)
