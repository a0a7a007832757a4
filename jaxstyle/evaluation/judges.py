"""The models that judge a corpus's transfers. Each is trained when first needed, then cached."""

import dataclasses
import functools
import hashlib
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import flax.linen as nn
import flax.serialization
import jax
import numpy as np
import scipy.special

from jaxstyle.evaluation.classifier import Classifier
from jaxstyle.evaluation.joint.judge import JointJudge
from jaxstyle.evaluation.language_model import LanguageModel
from jaxstyle.metrics import lexicon
from jaxstyle.metrics.vectors import WordVectors
from jaxstyle.nn import batches, cbow
from jaxstyle.nn.batches import Batches, Encoded
from jaxstyle.nn.heads import split_heads
from jaxstyle.nn.losses import Params
from jaxstyle.runtime import cache
from jaxstyle.text.corpus import Corpus, Split
from jaxstyle.text.sentences import MAX_TOKENS
from jaxstyle.text.vocabulary import PAD, RESERVED_WORDS, UNKNOWN, Vocabulary
from jaxstyle.training import loop
from jaxstyle.training.step import Loss, Objective, adam

_VERSION = 1  # Raise it with any change here, or in the models, that changes what is cached.
_ROWS = 32
_DEV_SENTENCES = 4000


@dataclasses.dataclass(frozen=True)
class JudgeSettings:
    """The size of the judges. The caps on steps bound training time on a corpus of any size."""

    min_count: int = 3
    max_words: int = 16_000
    vector_size: int = 100
    filters: int = 100
    gru_size: int = 256
    epochs: float = 4.0
    min_steps: int = 150
    classifier_steps: int = 3000
    language_model_steps: int = 4000
    classifier_rate: float = 3e-3
    language_model_rate: float = 6e-3
    seed: int = 0


class Judges:
    """A style classifier, a language model, word vectors and word counts from the train split.

    They share no weights with any system. Sentences are tokens joined by spaces; one longer than
    MAX_TOKENS is judged in pieces, so that no part of it goes unread.
    """

    def __init__(self, corpus: Corpus, settings: JudgeSettings | None = None):
        self.corpus, self.settings = corpus, settings or JudgeSettings()
        unnamed = {str(n): styles for n, styles in enumerate(corpus.attributes.values())}
        content = dataclasses.replace(corpus, attributes=unnamed).digest
        self.digest = hashlib.sha256(f"{_VERSION}{self.settings}{content}".encode()).hexdigest()[
            :16
        ]
        self.folder = cache.cache_folder("judges") / self.digest

    @functools.cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(tuple(self._words["words"]))

    def log_rates(self, attribute: int) -> np.ndarray:
        """[styles, V]: see `jaxstyle.metrics.lexicon.log_rates`. Reserved words lean no way."""
        rates_SxV = lexicon.log_rates(self._words["style_counts"][attribute])
        rates_SxV[:, : len(RESERVED_WORDS)] = 0
        return rates_SxV

    def lexicon(self, attribute: int) -> frozenset[str]:
        indices = lexicon.style_words(self.log_rates(attribute))
        return frozenset(self.vocabulary.words[index] for index in indices)

    @functools.cached_property
    def vectors(self) -> WordVectors:
        size = self.settings.vector_size

        def train() -> dict[str, Any]:
            sentences, seed = self.corpus.train.sentences, self.settings.seed
            return {"table": cbow.cbow_vectors(sentences, self.vocabulary, size, seed)}

        rows = {word: row for word, row in self.vocabulary.ids.items() if row != UNKNOWN}
        name = f"CBOW-{size} trained on the corpus"
        return WordVectors(name, rows, self.cached("vectors", train)["table"])

    @functools.cached_property
    def joint(self) -> JointJudge:
        """The one judge that is pretrained, and the same for every corpus."""
        return JointJudge.load()

    def style_probabilities(self, sentences: Sequence[str], attribute: int) -> np.ndarray:
        """[N, styles]: the classifier's belief in each style of an attribute."""
        return self._classify(self._classifier["params"], sentences)[attribute]

    def surprisals(self, sentences: Sequence[str]) -> list[np.ndarray]:
        """For each sentence, the negative log-probability of each token and then of its end.

        An unknown word gets its share of UNKNOWN's probability, so nonsense is not fluent.
        """
        return self._surprise(self._language_model["params"], sentences)

    @property
    def accuracy(self) -> dict[str, dict[str, float]]:
        """The classifier's accuracy, in percent, on real sentences: by attribute, then split."""
        return dict(zip(self.corpus.attributes, self._classifier["accuracy"], strict=True))

    @property
    def perplexity(self) -> dict[str, float]:
        """The language model's perplexity on real sentences, by split."""
        return self._language_model["perplexity"]

    def cached(self, name: str, build: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """What `build` gives, kept with these judges."""

        def packed() -> bytes:
            return flax.serialization.msgpack_serialize(build())

        content = cache.cached(self.folder / f"{name}.msgpack", packed, together=True)
        return flax.serialization.msgpack_restore(content)

    @functools.cached_property
    def _words(self) -> dict[str, Any]:
        def count() -> dict[str, Any]:
            train = self.corpus.train
            every = Vocabulary.build(train.sentences)
            kept = Vocabulary.build(
                train.sentences, self.settings.min_count, self.settings.max_words
            )
            data = Encoded.from_text(train.sentences, kept)

            def counts(keep_N: np.ndarray) -> np.ndarray:
                return np.bincount(data.ids[np.repeat(keep_N, data.lengths)], minlength=len(kept))

            return {
                "words": list(kept.words),
                "unknown_words": len(every) - len(kept) + 1,
                "style_counts": [
                    np.stack([counts(labels_N == style) for style in range(count)])
                    for labels_N, count in zip(train.labels_NxA.T, self._style_counts, strict=True)
                ],
            }

        return self.cached("vocabulary", count)

    @property
    def _style_counts(self) -> tuple[int, ...]:
        return tuple(map(len, self.corpus.attributes.values()))

    @property
    def _cnn(self) -> Classifier:
        settings, size = self.settings, len(self.vocabulary)
        return Classifier(size, self._style_counts, settings.vector_size, settings.filters)

    @property
    def _gru(self) -> LanguageModel:
        return LanguageModel(
            len(self.vocabulary), self.settings.vector_size, self.settings.gru_size
        )

    @functools.cached_property
    def _classifier(self) -> dict[str, Any]:
        def loss(params: Params, batch: Any, context: Any) -> Any:
            log_priors = [
                np.log(np.bincount(labels_N[labels_N >= 0], minlength=count) + 1.0)
                for labels_N, count in zip(
                    self.corpus.train.labels_NxA.T, self._style_counts, strict=True
                )
            ]
            arguments = (batch, context.keys_B, log_priors)
            return self._cnn.apply({"params": params}, *arguments, method="losses")

        def accuracies(params: Params, split: Split) -> dict[int, float]:
            beliefs = self._classify(params, split.sentences)
            return {
                n: 100 * float(np.mean((beliefs[n].argmax(1) == labels_N)[labels_N >= 0]))
                for n, labels_N in enumerate(split.labels_NxA.T)
                if (labels_N >= 0).any()
            }

        def error(params: Params, split: Split) -> float:
            return 100 - float(np.mean(list(accuracies(params, split).values())))

        def train() -> dict[str, Any]:
            rate, steps = self.settings.classifier_rate, self.settings.classifier_steps
            params = self._train("style judge", self._cnn, loss, error, rate, steps)
            found = {name: accuracies(params, split) for name, split in self._held_out().items()}
            accuracy = [
                {name: each[n] for name, each in found.items() if n in each}
                for n in range(len(self._style_counts))
            ]
            return {"params": params, "accuracy": accuracy}

        return self.cached("classifier", train)

    @functools.cached_property
    def _language_model(self) -> dict[str, Any]:
        def loss(params: Params, batch: Any, _: Any) -> Any:
            return self._gru.apply({"params": params}, batch, method="losses")

        def perplexity(params: Params, split: Split) -> float:
            return float(np.exp(np.concatenate(self._surprise(params, split.sentences)).mean()))

        def train() -> dict[str, Any]:
            rate, steps = self.settings.language_model_rate, self.settings.language_model_steps
            params = self._train("fluency judge", self._gru, loss, perplexity, rate, steps)
            found = {name: perplexity(params, split) for name, split in self._held_out().items()}
            return {"params": params, "perplexity": found}

        return self.cached("language_model", train)

    def _held_out(self) -> dict[str, Split]:
        splits = {"dev": self.corpus.dev, "test": self.corpus.test}
        return {name: split for name, split in splits.items() if len(split)}

    def _train(
        self,
        name: str,
        model: nn.Module,
        loss: Loss,
        error: Callable[[Params, Split], float],
        rate: float,
        most_steps: int,
    ) -> Params:
        """Trains from the CBOW vectors, and returns the parameters with the least dev error."""
        settings, train, dev = self.settings, self.corpus.train, self.corpus.dev
        dev = dev.select(np.arange(len(dev)) % (1 + len(dev) // _DEV_SENTENCES) == 0)
        data = Batches(
            Encoded.from_text(train.sentences, self.vocabulary),
            train.labels_NxA,
            seed=settings.seed,
            vocabulary_size=len(self.vocabulary) if isinstance(model, LanguageModel) else None,
        )
        params = jax.jit(model.init)(jax.random.key(settings.seed), data(0))["params"]
        params["vectors"] = 0.3 * cbow.whitened(self.vectors.table_VxD)
        steps = min(
            most_steps, max(settings.min_steps, int(settings.epochs * data.steps_per_epoch))
        )
        tried: list[tuple[float, Params]] = []

        def check(params: Params) -> dict[str, float]:
            tried.append((error(params, dev), jax.tree.map(np.array, params)))
            return {"dev error": tried[-1][0]}

        run = loop.Run(
            steps, seed=settings.seed, name=name, evaluations=4, block=batches.SHARD_GROUPS
        )
        objectives = [Objective(loss, adam(rate))]
        last = loop.train(params, objectives, data, run, check if len(dev) else None)
        return min(reversed(tried), key=lambda each: each[0])[1] if tried else last

    def _pieces(self, sentences: Sequence[str]) -> tuple[Encoded, np.ndarray]:
        """The sentences cut to fit rows, and the N + 1 places where each one's pieces start."""
        pieces, counts = [], [0]
        for sentence in sentences:
            ids = self.vocabulary.encode(sentence.split())
            count = max(1, -(-len(ids) // MAX_TOKENS))
            cuts = [len(ids) * n // count for n in range(count + 1)]
            pieces += [ids[start:stop] for start, stop in itertools.pairwise(cuts)]
            counts.append(count)
        return Encoded.from_ids(pieces), np.cumsum(counts)

    def _classify(self, params: Params, sentences: Sequence[str]) -> list[np.ndarray]:
        data, starts = self._pieces(sentences)
        model, params = self._cnn, jax.device_put(params)
        results = (
            (batch, np.concatenate(_apply(model, params, batch), axis=-1))
            for batch in batches.in_order(data, rows=_ROWS)
        )
        totals = np.add.reduceat(batches.by_sentence(results, len(data)), starts[:-1], dtype=float)
        heads = split_heads(totals, self._style_counts)
        return [scipy.special.softmax(logits, axis=1) for logits in heads]

    def _surprise(self, params: Params, sentences: Sequence[str]) -> list[np.ndarray]:
        data, starts = self._pieces(sentences)
        model, params = self._gru, jax.device_put(params)
        losses = np.where(data.ids == UNKNOWN, np.log(self._words["unknown_words"]), 0.0)
        for batch in batches.in_order(data, rows=_ROWS):
            used = batch.index_BxK >= 0
            rows, places = np.nonzero(batch.tokens_BxT != PAD)
            shifts = data.offsets[batch.index_BxK[used]] - batch.starts_BxK[used]
            flat = np.repeat(shifts, data.lengths[batch.index_BxK[used]]) + places
            losses[flat] += np.asarray(_apply(model, params, batch))[rows, places]
        # Only a sentence's last piece really ends.
        inner_ends = np.delete(data.offsets, starts) - 1
        bounds = data.offsets[starts] - (starts - np.arange(len(starts)))
        return np.split(np.delete(losses, inner_ends), bounds[1:-1])


@functools.partial(jax.jit, static_argnums=0)
def _apply(model: nn.Module, params: Params, batch: batches.Batch) -> Any:
    return model.apply({"params": params}, batch)
