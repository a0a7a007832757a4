"""The network of the edit method, and its loss.

Two GRUs read a sentence, one each way, knowing nothing of its style. Three heads share them: one
fills a gap from both sides in a given style, one is a language model of each style, and one
classifies. The first two are self-normalised, so a score costs one dot product and no softmax.
"""

import dataclasses
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.nn import packed
from jaxstyle.nn.linear import Dense
from jaxstyle.nn.recurrent import GRU, Gates
from jaxstyle.nn.softmax import Readout, pick
from jaxstyle.text.batches import ROW_LENGTH, SLOTS, Batch, Candidates
from jaxstyle.text.vocabulary import END, PAD
from jaxstyle.training.step import Term

GAP_CHANCES = (0.12, 0.5, 0.25, 0.13)  # Of a training gap's length, from 0 to 3 words.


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
    """Styles are given as rows of `style_rows`: for each attribute, one for unknown, then its own."""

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

    def style(self, labels: Array) -> Array:
        """The two heads' offsets [..., 2, H] for labels [..., A], where -1 is unknown."""
        sizes = jnp.array(self.style_counts) + 1
        return self.styles[labels + 1 + sizes.cumsum() - sizes].sum(-3)

    def gap_sides(self, reading: Reading) -> tuple[Array, Array]:
        """A gap from place i up to place j has the context left[i] + right[j]."""
        return self.gap_left(reading.before_TxBxH), self.gap_right(reading.after_TxBxH)

    def gap_query(self, context: Array, style: Array) -> Array:
        return self.gap_out(nn.relu(context + style[..., 0, :]))

    def next_query(self, before: Array, style: Array) -> Array:
        return self.next_out(nn.relu(self.next_in(before) + style[..., 1, :]))

    def log_chance(self, query: Array, phrases: Array) -> Array:
        return (query * self.readout.rows[phrases]).sum(-1) + self.readout.bias[phrases]

    def classify(self, reading: Reading, tokens_TxB: Array) -> list[Array]:
        """Each attribute's logits for each sentence, [B, K, styles]."""
        evidence = nn.relu(self.evidence(jnp.concatenate(reading, axis=-1)))
        totals = packed.sums(evidence, tokens_TxB)
        counts = packed.sums(jnp.ones((*tokens_TxB.shape, 1)), tokens_TxB)
        logits = self.verdict(totals / jnp.sqrt(counts + 1))
        edges = [sum(self.style_counts[: n + 1]) for n in range(len(self.style_counts) - 1)]
        return jnp.split(logits, edges, axis=-1)

    def __call__(
        self, batch: Batch, gaps: Gaps, keys_B: Array | None = None, dropout: float = 0.0
    ) -> dict[str, Term]:
        """The three heads' losses. With keys, some labels are hidden and some units dropped."""
        tokens = batch.tokens_BxT.T
        vectors, words = packed.words(batch, self.vectors)
        reading = self.read(tokens, words, self.tables(vectors))
        labels = batch.labels_BxKxA
        if keys_B is not None:
            size = self.architecture.size
            draws = jax.vmap(
                lambda key: jax.random.uniform(key, (SLOTS, 2 * size + labels.shape[2]))
            )
            *units, hidden = jnp.split(draws(keys_B), [size, 2 * size], axis=-1)
            labels = jnp.where(hidden < 0.15, -1, labels)
            masks = [packed.spread((draw >= dropout) / (1 - dropout), tokens) for draw in units]
            reading = Reading(*map(jnp.multiply, reading, masks))
        style = packed.spread(self.style(labels), tokens)

        left, right = self.gap_sides(reading)
        stops = jnp.minimum(jnp.arange(ROW_LENGTH)[:, None] + gaps.lengths_BxT.T, ROW_LENGTH - 1)
        query = self.gap_query(left + right[stops, jnp.arange(stops.shape[1])], style)
        filled = self.readout.losses(query.swapaxes(0, 1), gaps.phrases_BxT, gaps.candidates)
        query = self.next_query(reading.before_TxBxH, style)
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
