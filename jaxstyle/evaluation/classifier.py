"""The TextCNN style classifier that judges transfers, and its loss."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.nn import packed
from jaxstyle.nn.batches import Batch
from jaxstyle.nn.losses import Term
from jaxstyle.nn.softmax import pick
from jaxstyle.nn.textcnn import TextCNN
from jaxstyle.text.vocabulary import END

_KEEP = 0.5


class Classifier(nn.Module):
    """Shared word vectors and filters, with a head for each attribute."""

    vocabulary_size: int
    style_counts: tuple[int, ...]
    vector_size: int = 100
    filters: int = 100

    @nn.compact
    def __call__(self, batch: Batch, keys_B: Array | None = None) -> list[Array]:
        """The logits [B, K, styles] of each attribute. Keys turn dropout on."""
        shape = (self.vocabulary_size, self.vector_size)
        vectors = self.param("vectors", nn.initializers.normal(1.0), shape)
        tokens = batch.tokens_BxT.T
        starts = packed.previous(tokens) == END
        features = TextCNN(filters=self.filters)(vectors[tokens], starts, batch.ends_BxK)
        if keys_B is not None:
            # The sentences of a row share a mask: random bits are dear on a CPU.
            kept = jax.vmap(lambda key: jax.random.bernoulli(key, _KEEP, features.shape[-1:]))
            features = features * kept(keys_B)[:, None] / _KEEP
        zeros = nn.initializers.zeros
        return [nn.Dense(count, kernel_init=zeros)(features) for count in self.style_counts]

    def losses(self, batch: Batch, keys_B: Array, log_priors: list[Array]) -> dict[str, Term]:
        """Cross-entropy for each attribute, on the sentences labelled for it.

        Adding the log of each style's share here, and not when judging, gives a classifier that
        holds all styles equally likely however uneven the corpus is.
        """
        terms = {}
        for n, logits in enumerate(self(batch, keys_B)):
            labels = batch.labels_BxKxA[..., n]
            losses = -pick(nn.log_softmax(logits + log_priors[n]), jnp.maximum(labels, 0))
            terms[f"attribute {n}"] = Term.mean(losses, labels >= 0)
        return terms
