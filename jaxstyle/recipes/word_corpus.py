"""A corpus as the ids of its own words, which the word-level recipes start from."""

import dataclasses
import functools
import math
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np

from jaxstyle.methods.words import Words
from jaxstyle.metrics.vectors import read_vectors
from jaxstyle.nn import cbow
from jaxstyle.nn.batches import SHARD_GROUPS, SHARD_ROWS, Batch, Batches, Encoded, in_order
from jaxstyle.nn.losses import Params, Term
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import privacy
from jaxstyle.text.corpus import Corpus
from jaxstyle.text.vocabulary import RESERVED_WORDS, Vocabulary
from jaxstyle.training.clock import Deadline
from jaxstyle.training.loop import Run

_READING_COST = 0.5  # Of a sentence, as a share of the cost of training on it.
_COMPILING_SECONDS = 1.5  # For that reading.
_SECONDS_A_REPORT = 30  # A shorter run cannot afford to report on dev.
_LEAST_SENTENCES = 500
VectorFile = os.PathLike[str] | str | None


@dataclasses.dataclass(frozen=True, kw_only=True)
class VocabularySettings:
    """Which words a vocabulary holds.

    Attributes:
        min_count: Words seen fewer times are unknown. None is 2 to 5, rising with the corpus.
        max_words: The size of the vocabulary at most, with its three reserved words.
    """

    min_count: int | None = None
    max_words: int = 30_000

    def vocabulary(self, sentences: Sequence[str]) -> Vocabulary:
        if self.max_words <= len(RESERVED_WORDS):
            raise UserError(f"max_words must be over {len(RESERVED_WORDS)}, not {self.max_words}.")
        min_count = self.min_count or int(np.clip(len(sentences) // 25_000, 2, 5))
        return Vocabulary.build(sentences, min_count, self.max_words)


@dataclasses.dataclass(frozen=True, eq=False)
class WordCorpus:
    """A corpus with its vocabulary, and its train and dev sentences as ids.

    Attributes:
        screened: Whether addresses, ids and one sentence's own words and phrases are left out.
        vector_tokens: How much text word vectors are trained on, over all passes.
    """

    corpus: Corpus
    vocabulary: Vocabulary
    train: Encoded
    dev: Encoded
    screened: bool = False
    vector_tokens: int = cbow.TOKENS
    _vectors: dict[int, np.ndarray] = dataclasses.field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls, corpus: Corpus, words: VocabularySettings | None = None, screened: bool = False
    ) -> "WordCorpus":
        if not len(corpus.dev):
            raise UserError("There are too few sentences to hold some out. Give some more.")
        vocabulary = (words or VocabularySettings()).vocabulary(corpus.train.sentences)
        if screened:
            vocabulary = privacy.screened(vocabulary, corpus.train.sentences)
        encode = functools.partial(Encoded.from_text, vocabulary=vocabulary)
        train, dev = encode(corpus.train.sentences), encode(corpus.dev.sentences)
        return cls(corpus, vocabulary, train, dev, screened)

    def thinned(self, tokens: float) -> "WordCorpus":
        """With every nth training sentence, so that about this many tokens are left at most."""
        if (nth := math.ceil(len(self.train.ids) / max(tokens, 1))) == 1:
            return self
        labels_NxA = self.corpus.train.labels_NxA
        keep_N = np.arange(len(self.train)) % nth == 0
        for labels_N in labels_NxA.T:  # A small style must not vanish.
            for label in range(labels_N.max() + 1):
                keep_N[np.flatnonzero(labels_N == label)[:_LEAST_SENTENCES]] = True
        corpus = dataclasses.replace(self.corpus, train=self.corpus.train.select(keep_N))
        train = Encoded.from_text(corpus.train.sentences, self.vocabulary)
        return dataclasses.replace(self, corpus=corpus, train=train)

    def cbow(self, size: int) -> np.ndarray:
        """CBOW vectors, made once for all recipes."""
        if size not in self._vectors:
            hurried = self.vector_tokens < cbow.TOKENS
            sentences = (
                self.thinned(self.vector_tokens) if hurried else self
            ).corpus.train.sentences
            self._vectors[size] = cbow.cbow_vectors(
                sentences, self.vocabulary, size, tokens=self.vector_tokens
            )
        return self._vectors[size]

    @property
    def style_counts(self) -> tuple[int, ...]:
        return tuple(map(len, self.corpus.attributes.values()))

    @property
    def log_frequencies(self) -> np.ndarray:
        counts = np.bincount(self.train.ids, minlength=len(self.vocabulary)) + 1.0
        return np.log(counts / counts.sum()).astype(np.float32)

    @functools.cached_property
    def words(self) -> Words:
        """The networks carry a little past the lengths that they saw, and a cut costs more."""
        longest = np.clip(np.quantile(self.train.lengths, 0.99) + 4, 12, 28)
        return Words(self.vocabulary, int(longest))

    def only_styles(self, count: int | None = None) -> tuple[str, ...]:
        """The styles of the corpus's one attribute: exactly `count`, if that is given."""
        styles, *others = self.corpus.attributes.values()
        if others or len(styles) != (count or len(styles)):
            found = "; ".join(map(", ".join, self.corpus.attributes.values()))
            wanted = f"one attribute of {count} styles" if count else "one attribute"
            raise UserError(f"This model learns {wanted}, but the data has: {found}.")
        return styles

    def word_vectors(self, size: int, file: VectorFile = None) -> np.ndarray:
        """A GloVe or word2vec file's vectors, random for the words that it lacks; else CBOW's."""
        if file is None:
            return cbow.whitened(self.cbow(size))
        found = read_vectors(Path(file), self.vocabulary.ids.keys())
        if (width := found.table_VxD.shape[1]) != size:
            raise UserError(
                f"{file} has {width} numbers a word. Set vector_size to that, not {size}."
            )
        shape = (len(self.vocabulary), size)
        vectors_VxE = np.random.default_rng(0).normal(0, found.table_VxD.std(), shape)
        vectors_VxE[self.vocabulary.encode(found.rows)] = found.table_VxD
        return vectors_VxE.astype(np.float32)

    def style_log_frequencies(self) -> np.ndarray:
        """The smoothed log-frequency of each word in each style, [S, V]."""
        labels = np.repeat(self.corpus.train.labels_NxA[:, 0], self.train.lengths)
        counts_SxV = 1.0 + np.stack(
            [
                np.bincount(self.train.ids[labels == style], minlength=len(self.vocabulary))
                for style in range(self.style_counts[0])
            ]
        )
        return np.log(counts_SxV / counts_SxV.sum(1, keepdims=True)).astype(np.float32)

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
        deadline: Deadline | None = None,
        then_reads: int = 0,
    ) -> Run:
        """The run for a dataclass of settings that has `epochs` and `minutes`.

        `stream` is the batches, or anything else with their `steps_per_epoch`. Time is left
        before the deadline for the trained network to read `then_reads` sentences.
        """
        steps = max(1, round(settings.epochs * stream.steps_per_epoch))
        identity = {"corpus": self.corpus.digest, "words": len(self.vocabulary)}
        identity |= dataclasses.asdict(settings)
        run = Run(steps, settings.minutes, folder, identity, seed, name, block=SHARD_GROUPS)
        if deadline is None:
            return run
        return dataclasses.replace(
            run,
            deadline=deadline.earlier(_COMPILING_SECONDS),
            spare_steps=_READING_COST * stream.steps_per_epoch * then_reads / len(self.train),
            evaluations=int(np.clip(deadline.left() // _SECONDS_A_REPORT, 0, run.evaluations)),
        )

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
