"""The Style-Embedding model of Fu et al. (2018): one decoder, told a style and a style-free z."""

import dataclasses

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.nn import packed
from jaxstyle.nn.batches import Batch
from jaxstyle.nn.linear import Dense
from jaxstyle.nn.losses import Params, Term
from jaxstyle.nn.perceptron import Perceptron
from jaxstyle.nn.recurrent import GRU, Gates, Initial, look_up
from jaxstyle.nn.softmax import Readout, pick
from jaxstyle.text.vocabulary import END, PAD


@dataclasses.dataclass(frozen=True)
class Architecture:
    """The shape of a Style-Embedding model.

    Attributes:
        size: Of z and of both GRUs.
        style_size: Of the style vector.
        vector_size: Of the word vectors.
    """

    size: int = 192
    style_size: int = 64
    vector_size: int = 100


class StyleEmbedding(nn.Module):
    """An autoencoder that is fed [style; z] at every step, and an adversary that reads z."""

    architecture: Architecture
    vocabulary_size: int
    styles: int

    def setup(self) -> None:
        shape, normal = self.architecture, nn.initializers.normal(0.3)
        self.vectors = self.param("vectors", normal, (self.vocabulary_size, shape.vector_size))
        self.targets = self.param("targets", normal, (self.styles, shape.style_size))
        self.encoder = GRU(shape.size, shape.vector_size)
        self.decoder = GRU(shape.size, shape.vector_size)
        self.context = Dense(4 * shape.size)
        self.readout = Readout(self.vocabulary_size, shape.size)
        self.adversary = Perceptron(shape.size, self.styles)

    def encode(self, batch: Batch, table: Gates | None = None) -> Array:
        """The encoder's state after it has read each sentence backwards, [B, K, D]."""
        vectors, words = packed.words(batch, self.vectors)
        table = table or self.encoder.gates(vectors)
        states = self.encoder(table, words, batch.tokens_BxT.T == END, reverse=True)
        return packed.at(states, batch.starts_BxK)

    def start(self, z: Array, styles: Array | int = 0) -> Array:
        """The decoder's first state and, behind it, what [style; z] adds to each of its gates."""
        style = jnp.broadcast_to(self.targets[styles], (*z.shape[:-1], self.targets.shape[1]))
        first, rest = jnp.split(self.context(jnp.concatenate([style, z], -1)), [z.shape[-1]], -1)
        return jnp.concatenate([jnp.tanh(first), rest], axis=-1)

    def guess(self, batch: Batch) -> dict[str, Term]:
        """The adversary's loss."""
        labels = batch.labels_BxKxA[..., 0]
        log_chances = self.adversary(jax.lax.stop_gradient(self.encode(batch)))
        return {"adversary": Term.mean(-pick(log_chances, jnp.maximum(labels, 0)), labels >= 0)}

    def __call__(self, batch: Batch) -> dict[str, Term]:
        """Each sentence's summed cross-entropy, less the entropy of the adversary's guess."""
        tokens, labels = batch.tokens_BxT.T, batch.labels_BxKxA[..., 0]
        z = self.encode(batch)
        first, *context = jnp.split(self.start(z, jnp.maximum(labels, 0)), 4, axis=-1)
        vectors, words = packed.words(batch, self.vectors)
        own = look_up(self.decoder.gates(vectors), packed.previous(words))
        table = tuple(
            (gate + packed.spread(more, tokens)).reshape(tokens.size, -1)
            for gate, more in zip(own, context, strict=True)
        )
        places = jnp.arange(tokens.size).reshape(tokens.shape)
        initial = Initial(first.reshape(labels.size, -1), packed.sentence_index(tokens))
        states = self.decoder(table, places, packed.previous(tokens) == END, initial)
        losses = self.readout.losses(states.swapaxes(0, 1), batch.tokens_BxT, batch.candidates)
        total, log_chances = jnp.where(tokens.T == PAD, 0, losses).sum(), self.adversary(z)
        entropy = -(jnp.exp(log_chances) * log_chances).sum(-1)
        return {
            "reconstruction": Term(total, (tokens == END).sum()),
            "entropy": Term.mean(entropy, labels >= 0, -1.0),
        }

    # What `Codec` calls, on the parameters that `directed` gives.

    @nn.nowrap
    def directed(self, params: Params, source: int | None, target: int) -> Params:
        """Parameters whose first style is the target. The encoder is never told the source."""
        return params | {"targets": params["targets"] * 0 + params["targets"][target]}

    def tables(self) -> tuple[Gates, Gates]:
        return self.encoder.gates(self.vectors), self.decoder.gates(self.vectors)

    def step(self, state_BxD: Array, gates: Gates) -> tuple[Array, Array]:
        h, *context = jnp.split(state_BxD, 4, axis=-1)
        h = self.decoder.step(h, tuple(map(jnp.add, gates, context)))
        return jnp.concatenate([h, *context], axis=-1), h
