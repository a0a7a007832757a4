"""The attention-free autoencoder of Huang et al. (sections 2.2 and 3.2), and its loss."""

import dataclasses
from typing import Literal

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.nn import packed
from jaxstyle.nn.batches import Batch
from jaxstyle.nn.linear import project
from jaxstyle.nn.losses import Term
from jaxstyle.nn.recurrent import GRU, LSTM, Gates, Initial, Recurrent
from jaxstyle.nn.softmax import Readout, argmax, pick
from jaxstyle.text.vocabulary import END, PAD


@dataclasses.dataclass(frozen=True)
class Architecture:
    """The shape of an autoencoder.

    Attributes:
        cell: gru; lstm, with h and c of half the size joined; or bigru, half the size each way.
        size: Of the semantic vector z.
        vector_size: Of the frozen CBOW word vectors.
        backwards: The gru or lstm encoder reads from the last word to the first, which learns
            faster. The paper's reads forwards.
    """

    cell: Literal["gru", "lstm", "bigru"] = "gru"
    size: int = 300
    vector_size: int = 300
    backwards: bool = True


class QuadraticClassifier(nn.Module):
    """Logits zᵀ W z (eq. 9). The first style's is zero, so two styles give the paper's sigmoid."""

    styles: int

    @nn.compact
    def __call__(self, z: Array) -> Array:
        size = z.shape[-1]
        kernel = self.param("kernel", nn.initializers.zeros, (size, (self.styles - 1) * size))
        forms = project(z, kernel).reshape(*z.shape[:-1], -1, size)
        logits = (forms * z[..., None, :]).sum(-1) / size**0.5
        return jnp.concatenate([jnp.zeros_like(logits[..., :1]), logits], axis=-1)


class Autoencoder(nn.Module):
    """Encodes a sentence as one vector, and decodes from that vector alone."""

    architecture: Architecture
    vocabulary_size: int
    style_counts: tuple[int, ...]  # One classifier head for each attribute.

    def setup(self) -> None:
        shape = self.architecture
        cell, size, inputs = shape.cell, shape.size, shape.vector_size
        self.vectors = self.param("vectors", nn.initializers.zeros, (self.vocabulary_size, inputs))
        kind = LSTM if cell == "lstm" else GRU
        features = size if cell == "gru" else size // 2
        self.encoders = [kind(features, inputs) for _ in self._directions()]
        self.decoder: Recurrent = kind(features if cell == "lstm" else size, inputs)
        self.readout = Readout(self.vocabulary_size, self.decoder.features)
        self.heads = [QuadraticClassifier(count) for count in self.style_counts]

    def _directions(self) -> tuple[bool, ...]:
        both = self.architecture.cell == "bigru"
        return (False, True) if both else (self.architecture.backwards,)

    def tables(self) -> tuple[list[Gates], Gates]:
        """Every word's gates for the encoders and the decoder, to look up at inference."""
        return [each.gates(self.vectors) for each in self.encoders], self.decoder.gates(
            self.vectors
        )

    def encode(self, batch: Batch, tables: list[Gates] | None = None) -> Array:
        """The last state of the encoder for each sentence, [B, K, D]."""
        tokens = batch.tokens_BxT.T
        vectors, words = packed.words(batch, self.vectors)
        parts = []
        for n, (encoder, reverse) in enumerate(zip(self.encoders, self._directions(), strict=True)):
            table = encoder.gates(vectors) if tables is None else tables[n]
            resets = (tokens if reverse else packed.previous(tokens)) == END
            states = encoder(table, words, resets, reverse=reverse)
            parts.append(packed.at(states, batch.starts_BxK if reverse else batch.ends_BxK))
        return jnp.concatenate(parts, axis=-1)

    def classify(self, z: Array) -> list[Array]:
        """The logits of each attribute's styles."""
        return [head(z) for head in self.heads]

    def start(self, z_NxD: Array) -> Array:
        """The decoder's first state."""
        return z_NxD

    def step(self, state_BxD: Array, gates: Gates) -> tuple[Array, Array]:
        """The decoder's next state, and its input to the readout."""
        state_BxD = self.decoder.step(state_BxD, gates)
        return state_BxD, self.decoder.output(state_BxD)

    def _sample_inputs(self, inputs_TxB: Array, initial: Initial, own_TxB: Array) -> Array:
        """Runs the decoder, feeding it its own argmax where `own_TxB` is true.

        No gradient passes through an argmax, so teacher forcing on the result is exactly scheduled
        sampling (Bengio et al., 2015).
        """

        def step(carry: tuple[Array, Array], now: tuple[Array, ...]) -> tuple[tuple, Array]:
            (state, guess), (truth, z, own) = carry, now
            token = jnp.where(own & (truth != END), guess, truth)
            state = jnp.where((truth == END)[:, None], z, state)
            state, output = self.step(state, self.decoder.gates(self.vectors[token]))
            return (state, argmax(self.readout(output))), token

        z_TxBxD = jax.lax.stop_gradient(initial.states_NxS)[initial.index_TxB]
        return jax.lax.scan(step, (z_TxBxD[0], inputs_TxB[0]), (inputs_TxB, z_TxBxD, own_TxB))[1]

    def __call__(
        self, batch: Batch, classifier_weight: float = 0.1, own_BxT: Array | None = None
    ) -> dict[str, Term]:
        """Mean token cross-entropy, and each attribute's loss on the sentences labelled for it."""
        z_BxKxD = self.encode(batch)
        tokens = batch.tokens_BxT.T
        initial = Initial(z_BxKxD.reshape(-1, z_BxKxD.shape[-1]), packed.sentence_index(tokens))
        vectors, words = packed.words(batch, self.vectors)
        inputs = packed.previous(tokens)
        if own_BxT is None:
            words = packed.previous(words)
        else:
            vectors, words = self.vectors, self._sample_inputs(inputs, initial, own_BxT.T)
        states = self.decoder(self.decoder.gates(vectors), words, inputs == END, initial)
        outputs = self.decoder.output(states).swapaxes(0, 1)
        losses = self.readout.losses(outputs, batch.tokens_BxT, batch.candidates)
        terms = {"reconstruction": Term.mean(losses, batch.tokens_BxT != PAD)}
        for n, logits in enumerate(self.classify(z_BxKxD)):
            labels = batch.labels_BxKxA[..., n]
            losses = -pick(nn.log_softmax(logits), jnp.maximum(labels, 0))
            terms[f"classifier {n}"] = Term.mean(losses, labels >= 0, classifier_weight)
        return terms
