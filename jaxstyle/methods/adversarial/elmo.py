"""ELMo (Peters et al., 2018), for inference. `elmo_files` reads its published weights.

A character CNN gives each word a vector, whatever its context. Two stacks of LSTMs then read those
vectors, one in each direction. The CNN is a module of its own, so that it runs once for each word
of a vocabulary and not once for each token.
"""

import dataclasses
from collections.abc import Sequence

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxstyle.nn import packed
from jaxstyle.nn.batches import Batch
from jaxstyle.nn.linear import Dense, product, rounded
from jaxstyle.text.vocabulary import END, PAD

START_WORD, END_WORD = "<S>", "</S>"
START = PAD  # Padding needs no vector, so its row holds that of START_WORD.
CHARACTERS = 261  # The 256 bytes, and these five marks.
_SENTENCE_START, _SENTENCE_END, _WORD_START, _WORD_END, _FILLER = range(256, CHARACTERS)
GATES = ("i", "g", "f", "o")  # In the order of the published kernels.
ACTIVATIONS = {"relu": nn.relu, "tanh": jnp.tanh}
_WORDS = 128  # Spelled in one compiled call.


class Highway(nn.Module):
    """g relu(W x) + (1 - g) x, with a learned gate g (Srivastava et al., 2015)."""

    @nn.compact
    def __call__(self, x: Array) -> Array:
        gate = nn.sigmoid(Dense(x.shape[-1], name="gate")(x))
        return x + gate * (nn.relu(Dense(x.shape[-1], name="transform")(x)) - x)


class CharacterEncoder(nn.Module):
    """A word's vector from its spelling: convolutions, max-pooling, highways and a projection."""

    size: int
    character_size: int
    filters: tuple[tuple[int, int], ...]  # The width and the number of each kind.
    highways: int
    activation: str
    word_length: int  # In bytes, with a mark at each end. Longer words are cut.

    @nn.compact
    def __call__(self, characters_NxL: Array) -> Array:
        shape = (CHARACTERS, self.character_size)
        x_NxLxE = self.param("characters", nn.initializers.normal(1.0), shape)[characters_NxL]
        features = []
        for n, (width, count) in enumerate(self.filters):
            places = self.word_length - width + 1
            windows = jnp.concatenate([x_NxLxE[:, i : i + places] for i in range(width)], axis=-1)
            features.append(Dense(count, name=f"convolution_{n}")(windows).max(1))
        x_NxF = ACTIVATIONS[self.activation](jnp.concatenate(features, axis=-1))
        for n in range(self.highways):
            x_NxF = Highway(name=f"highway_{n}")(x_NxF)
        return Dense(self.size, name="projection")(x_NxF)


def spell(words: Sequence[str], length: int) -> np.ndarray:
    """The character ids of each word, [N, length]: its UTF-8 bytes between two marks."""
    marks = {START_WORD: [_SENTENCE_START], END_WORD: [_SENTENCE_END]}
    characters_NxL = np.full((len(words), length), _FILLER, np.int32)
    for row, word in zip(characters_NxL, words, strict=True):
        inner = marks.get(word) or word.encode("utf-8", "ignore")[: length - 2]
        row[: len(inner) + 2] = [_WORD_START, *inner, _WORD_END]
    return characters_NxL


def word_vectors(encoder: CharacterEncoder, params: dict, words: Sequence[str]) -> np.ndarray:
    """The vector of each word, [N, size], in calls of one shape."""
    characters = spell([*words, *[""] * (-len(words) % _WORDS)], encoder.word_length)
    compiled, variables = jax.jit(encoder.apply), jax.device_put({"params": params})
    groups = characters.reshape(-1, _WORDS, encoder.word_length)
    return np.concatenate([np.asarray(compiled(variables, each)) for each in groups])[: len(words)]


@dataclasses.dataclass(frozen=True)
class Architecture:
    """The shape of ELMo's LSTMs.

    Attributes:
        size: Of a word's vector, and of each direction's output.
        cell_size: Of an LSTM's memory.
        layers: LSTMs in each direction.
        cell_clip: The largest magnitude of the memory, if it has one.
        projection_clip: The same for the output.
        skip_connections: Each LSTM after the first adds its input to its output.
    """

    size: int
    cell_size: int
    layers: int
    cell_clip: float | None
    projection_clip: float | None
    skip_connections: bool


def _clipped(x: Array, limit: float | None) -> Array:
    return x if limit is None else jnp.clip(x, -limit, limit)


class ProjectedLSTM(nn.Module):
    """An LSTM with a wide memory and a narrow output (Sak et al., 2014), both clipped."""

    architecture: Architecture
    reverse: bool

    @nn.compact
    def __call__(self, x_TxBxD: Array, resets_TxB: Array) -> Array:
        """The output of each step. Where `resets_TxB` is true, the step starts from zeros."""
        own, normal = self.architecture, nn.initializers.lecun_normal()
        shape = (2 * own.size, own.cell_size)
        kernels = [rounded(self.param(f"kernel_{gate}", normal, shape)) for gate in GATES]
        biases = [self.param(f"bias_{gate}", nn.initializers.zeros, shape[1:]) for gate in GATES]
        projection = rounded(self.param("projection", normal, (own.cell_size, own.size)))

        def step(state: tuple[Array, Array], now: tuple[Array, Array]) -> tuple[tuple, Array]:
            x, reset = now
            h, c = (jnp.where(reset[:, None], 0.0, part) for part in state)
            both = jnp.concatenate([x, h], axis=-1)
            i, g, f, o = (product(both, w) + b for w, b in zip(kernels, biases, strict=True))
            # The stored biases leave out TensorFlow's constant 1 on the forget gate.
            c = _clipped(nn.sigmoid(f + 1) * c + nn.sigmoid(i) * jnp.tanh(g), own.cell_clip)
            h = _clipped(product(nn.sigmoid(o) * jnp.tanh(c), projection), own.projection_clip)
            return (h, c), h

        start = (jnp.zeros_like(x_TxBxD[0]), jnp.zeros((x_TxBxD.shape[1], own.cell_size)))
        return jax.lax.scan(step, start, (x_TxBxD, resets_TxB), reverse=self.reverse)[1]


class Direction(nn.Module):
    """The LSTMs that read one way. They never see those of the other direction."""

    architecture: Architecture
    reverse: bool

    @nn.compact
    def __call__(self, x_TxBxD: Array, resets_TxB: Array) -> list[Array]:
        """Every layer, the input first."""
        layers = [x_TxBxD]
        for n in range(self.architecture.layers):
            lstm = ProjectedLSTM(self.architecture, self.reverse, name=f"lstm_{n}")
            output = lstm(layers[-1], resets_TxB)
            skips = n > 0 and self.architecture.skip_connections
            layers.append(output + layers[-1] if skips else output)
        return layers


class Elmo(nn.Module):
    """ELMo over packed rows, with the CNN's output for each word of a vocabulary as `vectors`.

    Every sentence starts from a zero state. The original carries its state from one batch to the
    next, which makes a sentence's vectors depend on what was read before it.
    """

    architecture: Architecture
    vocabulary_size: int

    def setup(self) -> None:
        shape = (self.vocabulary_size, self.architecture.size)
        self.vectors = self.param("vectors", nn.initializers.normal(1.0), shape)
        self.forwards = Direction(self.architecture, reverse=False)
        self.backwards = Direction(self.architecture, reverse=True)

    def token_vectors(self, batch: Batch) -> Array:
        """The mean of the layers at each word, both directions joined: [T, B, 2 x size].

        A direction needs only the boundary that it starts from, so END's one place serves both.
        """
        tokens = batch.tokens_BxT.T
        before = packed.previous(tokens)
        ahead = self.forwards(self.vectors[jnp.where(before == END, START, before)], before == END)
        behind = self.backwards(self.vectors[tokens], tokens == END)
        return packed.joined(jnp.stack(ahead).mean(0), jnp.stack(behind).mean(0))
