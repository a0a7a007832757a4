"""A small bidirectional language model, which stands in for ELMo, and its loss."""

import dataclasses

import flax.linen as nn
from jax import Array

from jaxstyle.nn import packed
from jaxstyle.nn.batches import Batch
from jaxstyle.nn.linear import Dense
from jaxstyle.nn.losses import Term
from jaxstyle.nn.recurrent import GRU
from jaxstyle.nn.softmax import Readout
from jaxstyle.text.vocabulary import END, PAD


@dataclasses.dataclass(frozen=True)
class Architecture:
    """The shape of a bidirectional language model.

    Attributes:
        size: Of each direction.
        vector_size: Of the frozen CBOW word vectors.
    """

    size: int = 128
    vector_size: int = 100


class Bidirectional(nn.Module):
    """Predicts each token from those before it, and from those after it. It is told no style.

    As in ELMo, the directions share a projected word vector and the readout, and nothing else.
    """

    architecture: Architecture
    vocabulary_size: int

    def setup(self) -> None:
        size, shape = self.architecture.size, (self.vocabulary_size, self.architecture.vector_size)
        self.vectors = self.param("vectors", nn.initializers.normal(1.0), shape)
        self.projection = Dense(size)
        self.forwards = GRU(size, size)
        self.backwards = GRU(size, size)
        self.readout = Readout(self.vocabulary_size, size)

    def _read(self, x_NxD: Array, words_TxB: Array, tokens_TxB: Array) -> tuple[Array, Array]:
        """The forward state before each token, and the backward state after it."""
        before, starts = packed.previous(words_TxB), packed.previous(tokens_TxB) == END
        return (
            self.forwards(self.forwards.gates(x_NxD), before, starts),
            self.backwards(self.backwards.gates(x_NxD), words_TxB, tokens_TxB == END, reverse=True),
        )

    def token_vectors(self, batch: Batch) -> Array:
        """The mean of each word's own vector and each direction's state: [T, B, 2 x size]."""
        tokens = batch.tokens_BxT.T
        x_VxD = self.projection(self.vectors)
        ahead, behind = self._read(x_VxD, tokens, tokens)
        return packed.joined(ahead + x_VxD[packed.previous(tokens)], behind + x_VxD[tokens]) / 2

    def __call__(self, batch: Batch) -> dict[str, Term]:
        """Each direction's mean cross-entropy, the boundary that it stops at included."""
        tokens, sample = batch.tokens_BxT, batch.candidates
        vectors, words = packed.words(batch, self.vectors)
        ahead, behind = self._read(self.projection(vectors), words, tokens.T)
        following = self.readout.losses(ahead.swapaxes(0, 1), tokens, sample)
        if sample is not None:
            sample = sample._replace(targets_BxT=packed.previous(sample.targets_BxT.T).T)
        preceding = self.readout.losses(behind.swapaxes(0, 1), packed.previous(tokens.T).T, sample)
        return {
            "forwards": Term.mean(following, tokens != PAD),
            "backwards": Term.mean(preceding, tokens != PAD),
        }
