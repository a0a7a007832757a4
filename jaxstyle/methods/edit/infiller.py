"""The network of the edit method, and its loss.

Two GRUs read a sentence, one each way, knowing nothing of its style. Three heads share them: one
fills a gap from both sides in a given style, one is a language model of each style, and one
classifies. The first two are self-normalised, so a score costs one dot product and no softmax.
"""

import dataclasses
import functools
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.nn import packed
from jaxstyle.nn.batches import ROW_LENGTH, SLOTS, Batch, Candidates
from jaxstyle.nn.heads import split_heads
from jaxstyle.nn.linear import Dense
from jaxstyle.nn.losses import Term
from jaxstyle.nn.recurrent import GRU, Gates
from jaxstyle.nn.softmax import Readout, pick
from jaxstyle.text.vocabulary import END, PAD, UNKNOWN

GAP_CHANCES = (0.12, 0.5, 0.25, 0.13)  # Of a training gap's length, from 0 to 3 words.
_HIDDEN_LABELS = 0.15  # So that the heads also work with a style unknown.
_HIDDEN_WORDS = 0.03  # So that they work around names and other unknown words.


@dataclasses.dataclass(frozen=True)
class Architecture:
    """The shape of an infiller.

    Attributes:
        size: Of each GRU, and of the heads' hidden layers.
        vector_size: Of the word vectors, and of the phrase vectors that the heads predict.
    """

    size: int = 256
    vector_size: int = 128


class Gaps(NamedTuple):
    """A gap at each place of a batch, and the phrase that was in it (PAD for none)."""

    lengths_BxT: Any
    phrases_BxT: Any
    candidates: Candidates | None


class Reading(NamedTuple):
    """What is known at each token of the text before it, and of the text from it on."""

    before_TxBxH: Array
    after_TxBxH: Array


class Infiller(nn.Module):
    """Each attribute has an offset for each of its styles, and one for unknown. They add up."""

    architecture: Architecture
    vocabulary_size: int
    phrase_count: int
    style_counts: tuple[int, ...]

    def setup(self) -> None:
        size, width = self.architecture.size, self.architecture.vector_size
        self.vectors = self.param("vectors", nn.initializers.zeros, (self.vocabulary_size, width))
        rows = sum(self.style_counts) + len(self.style_counts)
        self.styles = self.param("styles", nn.initializers.normal(0.3), (rows, 2, size))
        self.forward, self.backward = GRU(size, width), GRU(size, width)
        self.gap_left, self.gap_right, self.gap_out = Dense(size), Dense(size), Dense(width)
        self.next_in, self.next_out = Dense(size), Dense(width)
        self.readout = Readout(self.phrase_count, width, z_weight=0.1)
        self.evidence, self.verdict = Dense(width // 2), Dense(sum(self.style_counts))

    def tables(self, vectors: Array | None = None) -> tuple[Gates, Gates]:
        vectors = self.vectors if vectors is None else vectors
        return self.forward.gates(vectors), self.backward.gates(vectors)

    def read(self, tokens_TxB: Array, words_TxB: Array, tables: tuple[Gates, Gates]) -> Reading:
        starts = packed.previous(tokens_TxB) == END
        before = self.forward(tables[0], packed.previous(words_TxB), starts)
        return Reading(before, self.backward(tables[1], words_TxB, tokens_TxB == END, reverse=True))

    def style(self, labels: Array, head: int | slice = slice(None)) -> Array:
        """The two heads' offsets [..., 2, H], or one's, for labels [..., A]; -1 is unknown."""
        sizes = jnp.array(self.style_counts) + 1
        rows = jnp.unstack(labels + 1 + sizes.cumsum() - sizes, axis=-1)
        return functools.reduce(jnp.add, (self.styles[:, head][each] for each in rows))

    def gap_sides(self, reading: Reading) -> tuple[Array, Array]:
        """A gap from place i up to place j has the context left[i] + right[j]."""
        return self.gap_left(reading.before_TxBxH), self.gap_right(reading.after_TxBxH)

    def gap_query(self, context: Array, offset: Array) -> Array:
        return self.gap_out(nn.relu(context + offset))

    def next_query(self, before: Array, offset: Array) -> Array:
        """What the language model expects at each token."""
        return self.next_out(nn.relu(self.next_in(before) + offset))

    def log_chance(self, query: Array, phrases: Array) -> Array:
        return (query * self.readout.rows[phrases]).sum(-1) + self.readout.bias[phrases]

    def classify(self, reading: Reading, tokens_TxB: Array) -> list[Array]:
        """Each attribute's logits for each sentence, [B, K, styles]."""
        evidence = nn.relu(self.evidence(jnp.concatenate(reading, axis=-1)))
        totals = packed.sums(evidence, tokens_TxB)
        counts = packed.sums(jnp.ones((*tokens_TxB.shape, 1)), tokens_TxB)
        logits = self.verdict(totals / jnp.sqrt(counts + 1))
        return split_heads(logits, self.style_counts)

    def __call__(
        self, batch: Batch, gaps: Gaps, keys_B: Array | None = None, dropout: float = 0.0
    ) -> dict[str, Term]:
        """The three heads' losses. With keys, some labels, words and units are hidden."""
        tokens = batch.tokens_BxT.T
        vectors, words = packed.words(batch, self.vectors)
        labels = batch.labels_BxKxA
        if keys_B is None:
            reading = self.read(tokens, words, self.tables(vectors))
        else:

            def draw(n: int, *shape: int) -> Array:
                return jax.vmap(lambda k: jax.random.uniform(jax.random.fold_in(k, n), shape))(
                    keys_B
                )

            words = jnp.where(
                (draw(0, ROW_LENGTH).T < _HIDDEN_WORDS) & (tokens > END), UNKNOWN, words
            )
            labels = jnp.where(draw(1, *labels.shape[1:]) < _HIDDEN_LABELS, -1, labels)
            kept = (draw(2, SLOTS, 2, self.architecture.size) >= dropout) / (1 - dropout)
            masks = [packed.spread(each, tokens) for each in jnp.unstack(kept, axis=2)]
            reading = Reading(
                *map(jnp.multiply, self.read(tokens, words, self.tables(vectors)), masks)
            )
        offsets = [packed.spread(each, tokens) for each in jnp.unstack(self.style(labels), axis=2)]

        left, right = self.gap_sides(reading)
        stops = jnp.minimum(jnp.arange(ROW_LENGTH)[:, None] + gaps.lengths_BxT.T, ROW_LENGTH - 1)
        query = self.gap_query(left + right[stops, jnp.arange(stops.shape[1])], offsets[0])
        filled = self.readout.losses(query.swapaxes(0, 1), gaps.phrases_BxT, gaps.candidates)
        query = self.next_query(reading.before_TxBxH, offsets[1])
        predicted = self.readout.losses(
            query.swapaxes(0, 1), batch.tokens_BxT, batch.candidates, self.vocabulary_size
        )
        terms = {
            "gap": Term.mean(filled, gaps.phrases_BxT != PAD),
            "next word": Term.mean(predicted, batch.tokens_BxT != PAD),
        }
        for n, logits in enumerate(self.classify(reading, tokens)):
            truth = batch.labels_BxKxA[..., n]
            losses = -pick(nn.log_softmax(logits), jnp.maximum(truth, 0))
            terms[f"classifier {n}"] = Term.mean(losses, truth >= 0, 0.5)
        return terms
