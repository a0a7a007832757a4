"""A corpus made ready for training: what every recipe starts from."""

import dataclasses
import functools
import os
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from jaxstyle.errors import UserError
from jaxstyle.text.batches import SHARD_ROWS, Batch, Batches, Encoded, in_order
from jaxstyle.text.corpus import Corpus
from jaxstyle.text.vocabulary import Vocabulary
from jaxstyle.training.loop import Run
from jaxstyle.training.step import Params, Term

MAX_WORDS = 30_000


@dataclasses.dataclass(frozen=True, eq=False)
class Data:
    """A corpus with its vocabulary, and its train and dev sentences as ids."""

    corpus: Corpus
    vocabulary: Vocabulary
    train: Encoded
    dev: Encoded

    @classmethod
    def of(cls, corpus: Corpus, min_count: int | None = None) -> "Data":
        """Words seen under `min_count` times are unknown: by default 2 to 5, rising with size."""
        if not len(corpus.dev):
            raise UserError("There are too few sentences to hold some out. Give some more.")
        min_count = min_count or int(np.clip(len(corpus.train) // 25_000, 2, 5))
        vocabulary = Vocabulary.build(corpus.train.sentences, min_count, MAX_WORDS)
        encode = functools.partial(Encoded.from_text, vocabulary=vocabulary)
        return cls(corpus, vocabulary, encode(corpus.train.sentences), encode(corpus.dev.sentences))

    @property
    def style_counts(self) -> tuple[int, ...]:
        return tuple(map(len, self.corpus.attributes.values()))

    @property
    def log_frequencies(self) -> np.ndarray:
        counts = np.bincount(self.train.ids, minlength=len(self.vocabulary)) + 1.0
        return np.log(counts / counts.sum()).astype(np.float32)

    def started(self, readout: Params, vectors_VxE: np.ndarray) -> Params:
        """A readout set from the word vectors and frequencies, which saves most of an epoch."""
        width = min(readout["rows"].shape[1], vectors_VxE.shape[1])
        rows = readout["rows"].at[:, :width].set(0.1 * vectors_VxE[:, :width])
        return {"rows": rows, "bias": self.log_frequencies}

    def batches(self, rows: int, seed: int, sampled: bool = True) -> Batches:
        if rows < 1 or rows % SHARD_ROWS:
            raise UserError(f"rows must be a multiple of {SHARD_ROWS}, but is {rows}.")
        size = len(self.vocabulary) if sampled else None
        labels = self.corpus.train.labels_NxA
        return Batches(self.train, labels, rows=rows, seed=seed, vocabulary_size=size)

    def run(
        self,
        name: str,
        settings: Any,
        stream: Any,
        folder: os.PathLike[str] | str | None,
        seed: int,
    ) -> Run:
        """The run for a dataclass of settings that has `epochs` and `minutes`.

        `stream` is the batches, or anything else with their `steps_per_epoch`.
        """
        steps = max(1, round(settings.epochs * stream.steps_per_epoch))
        identity = {"corpus": self.corpus.digest, "words": len(self.vocabulary)}
        identity |= dataclasses.asdict(settings)
        return Run(steps, settings.minutes, folder, identity, seed, name)

    def dev_means(
        self,
        terms: Callable[[Params, Any], dict[str, Term]],
        prepare: Callable[[Batch], Any] = lambda batch: batch,
    ) -> Callable[[Params], dict[str, float]]:
        """Makes a function that averages each term over dev."""
        compiled = jax.jit(terms)

        def means(params: Params) -> dict[str, float]:
            params = jax.device_put(params)
            batches = in_order(self.dev, self.corpus.dev.labels_NxA, rows=32)
            results = jax.device_get([compiled(params, prepare(batch)) for batch in batches])
            sums = jax.tree.map(lambda *values: np.sum(values), *results)
            return {name: float(term.total / max(term.size, 1)) for name, term in sums.items()}

        return means
