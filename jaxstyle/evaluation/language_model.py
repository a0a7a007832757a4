"""The one-layer GRU language model that judges fluency, and its loss."""

import flax.linen as nn
import jax.numpy as jnp
from jax import Array

from jaxstyle.nn import packed
from jaxstyle.nn.batches import Batch
from jaxstyle.nn.linear import Dense
from jaxstyle.nn.losses import Term
from jaxstyle.nn.recurrent import GRU
from jaxstyle.nn.softmax import Readout
from jaxstyle.text.vocabulary import END, PAD


class LanguageModel(nn.Module):
    """Predicts each token from those before it. It is told no style."""

    vocabulary_size: int
    vector_size: int = 100
    size: int = 256
    readout_size: int = 128  # A narrow last layer halves the cost of the softmax.

    @nn.compact
    def __call__(self, batch: Batch) -> Array:
        """The negative log-probability of each token, END included: [B, T]."""
        shape = (self.vocabulary_size, self.vector_size)
        vectors = self.param("vectors", nn.initializers.normal(1.0), shape)
        inputs = packed.previous(batch.tokens_BxT.T)
        places = jnp.arange(inputs.size).reshape(inputs.shape)
        cell = GRU(self.size, self.vector_size)
        states = cell(cell.gates(vectors[inputs.ravel()]), places, inputs == END)
        outputs = Dense(self.readout_size)(states).swapaxes(0, 1)
        readout = Readout(self.vocabulary_size, self.readout_size)
        return readout.losses(outputs, batch.tokens_BxT, batch.candidates)

    def losses(self, batch: Batch) -> dict[str, Term]:
        return {"cross-entropy": Term.mean(self(batch), batch.tokens_BxT != PAD)}
