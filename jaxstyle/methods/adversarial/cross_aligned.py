"""The cross-aligned autoencoder of Shen et al. (2017), with the variants of Jafaritazehjani et al.

It has two styles. Even rows of a training batch hold the first and odd rows the second, so that
each discriminator and each generator reads only its own half.
"""

import dataclasses
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.methods.adversarial import rollout
from jaxstyle.nn import noise, packed
from jaxstyle.nn.batches import SHARD_ROWS, Batch
from jaxstyle.nn.linear import project
from jaxstyle.nn.losses import Params, Term
from jaxstyle.nn.recurrent import GRU, Gates, Initial
from jaxstyle.nn.softmax import Readout
from jaxstyle.nn.textcnn import TextCNN
from jaxstyle.text.vocabulary import END, PAD

_ALL, _HALVES = slice(None), (slice(0, None, 2), slice(1, None, 2))


@dataclasses.dataclass(frozen=True)
class Architecture:
    """The shape of a cross-aligned model.

    Attributes:
        size: Of z. A frozen encoder sets its own.
        style_size: Of the style vector. The GRUs have size + style_size units.
        vector_size: Of the word vectors.
        filters: Of each discriminator, for each of the widths 1 to 5.
        multi_generator: Each style has its own generator and output layer (section 4.3).
        reinforce: The output layer reads z beside the state, at every step (section 6.3).
        tell_source: The encoder starts from the source style's vector, as in the released code.
    """

    size: int = 192
    style_size: int = 64
    vector_size: int = 100
    filters: int = 32
    multi_generator: bool = False
    reinforce: bool = False
    tell_source: bool = True


class Inputs(NamedTuple):
    """A training batch, with the order in which the encoder reads it or a frozen encoder's z."""

    batch: Batch
    order_BxT: Any = None
    z_BxKxD: Any = None


class Written(NamedTuple):
    """A generator's states over the sentences of a batch, and those that it started from."""

    states_TxBxH: Array
    initial_BxKxH: Array
    batch: Batch


class Discriminator(nn.Module):
    """The logit that a sequence of generator states, the initial one included, is of real text."""

    filters: int

    @nn.compact
    def __call__(self, written: Written, scales_KxBxF: Array) -> Array:
        states_TxBxH, initial_BxKxH, batch = written
        tokens = batch.tokens_BxT.T
        before = _initial(initial_BxKxH, tokens)
        cnn = TextCNN(filters=self.filters, slope=0.01)
        features = cnn(states_TxBxH, packed.previous(tokens) == END, batch.ends_BxK, before)
        return nn.Dense(1)(features * scales_KxBxF.swapaxes(0, 1))[..., 0]


class CrossAligned(nn.Module):
    """An encoder, generators that start from [style; z], and a discriminator for each style."""

    architecture: Architecture
    vocabulary_size: int
    frozen: bool = False  # z comes from outside, and there is no encoder.
    dropout: float = 0.0
    temperature: float = 0.1
    feedback: float = 1.0

    def setup(self) -> None:
        shape, normal = self.architecture, nn.initializers.normal(0.3)
        units, count = shape.style_size + shape.size, 1 + shape.multi_generator
        self.vectors = self.param("vectors", normal, (self.vocabulary_size, shape.vector_size))
        self.sources = self.param("sources", normal, (2, shape.style_size))
        self.targets = self.param("targets", normal, (2, shape.style_size))
        self.encoder = GRU(units, shape.vector_size)
        self.generators = [GRU(units, shape.vector_size) for _ in range(count)]
        read = units + shape.size * shape.reinforce
        self.readouts = [Readout(self.vocabulary_size, read) for _ in range(count)]
        self.discriminators = [Discriminator(shape.filters) for _ in range(2)]

    def _z(self, batch: Batch, table: Gates, words_TxB: Array, sources_B: Array) -> Array:
        """Reads each sentence backwards from [source style; 0]."""
        shape = self.architecture
        states = jnp.pad(self.sources * shape.tell_source, ((0, 0), (0, shape.size)))
        initial = Initial(states, jnp.broadcast_to(sources_B, words_TxB.shape))
        read = self.encoder(table, words_TxB, batch.tokens_BxT.T == END, initial, reverse=True)
        return packed.at(read, batch.starts_BxK)[..., shape.style_size :]

    def _start(self, z_BxKxD: Array, targets_B: Array) -> Array:
        """[style; z]. A generator for each style needs no style vector, and starts from zeros."""
        styles = self.targets[targets_B, None] * (not self.architecture.multi_generator)
        return jnp.concatenate([jnp.repeat(styles, z_BxKxD.shape[1], axis=1), z_BxKxD], axis=-1)

    def _gates(self, cell: GRU, tokens_TxB: Array, keys_B: Array) -> tuple[Gates, Array]:
        """The gates of each place, after dropout, as a table and its index."""
        x = self.vectors[tokens_TxB]
        x *= noise.dropout_scales(self.dropout, keys_B, len(x), cell.inputs)
        places = jnp.arange(tokens_TxB.size).reshape(tokens_TxB.shape)
        return cell.gates(x.reshape(places.size, -1)), places

    def _teach(self, n: int, batch: Batch, start_BxKxH: Array, keys_B: Array) -> tuple[Array, Term]:
        """Generator n's states on the true words, and their summed loss for a sentence (eq. 4)."""
        tokens, cell = batch.tokens_BxT.T, self.generators[n]
        input_keys, output_keys = noise.split(keys_B, 2)
        table, words = self._gates(cell, packed.previous(tokens), input_keys)
        states = cell(table, words, packed.previous(tokens) == END, _initial(start_BxKxH, tokens))
        read = states * noise.dropout_scales(self.dropout, output_keys, len(tokens), cell.features)
        if self.architecture.reinforce:
            z = packed.spread(start_BxKxH[..., self.architecture.style_size :], tokens)
            read = jnp.concatenate([read, z], axis=-1)
        losses = self.readouts[n].losses(read.swapaxes(0, 1), batch.tokens_BxT, batch.candidates)
        return states, Term(jnp.where(tokens.T == PAD, 0, losses).sum(), (tokens == END).sum())

    def _roll(self, n: int, batch: Batch, start_BxKxH: Array, keys_B: Array) -> Array:
        """Generator n's states on its own soft words, for as many steps as each source has."""
        tokens, cell, readout = batch.tokens_BxT.T, self.generators[n], self.readouts[n]
        rows, bias, vectors = readout.rows, readout.bias, self.vectors
        if batch.candidates is not None:
            ids, log_chance = batch.candidates.ids_GxC[0], batch.candidates.log_chance_GxC[0]
            rows, bias, vectors = rows[ids], bias[ids] - log_chance, vectors[ids]
        gumbel_keys, input_keys, output_keys = noise.split(keys_B, 3)
        offsets = bias + noise.windows(jax.random.gumbel, gumbel_keys, len(tokens), len(bias))
        if self.architecture.reinforce:
            z = start_BxKxH[..., self.architecture.style_size :]
            # Else XLA folds the transpose into the gradient's product, which bfloat16 cannot run.
            kernel = jax.lax.optimization_barrier(rows[:, cell.features :].T)
            offsets += packed.spread(project(z, kernel), tokens)
        steps = rollout.Steps(
            packed.previous(tokens) == END,
            packed.spread(start_BxKxH, tokens),
            offsets,
            noise.dropout_scales(self.dropout, input_keys, len(tokens), cell.inputs),
            noise.dropout_scales(self.dropout, output_keys, len(tokens), cell.features),
        )
        weights = rollout.Weights.of(cell, rows[:, : cell.features], vectors)
        return rollout.roll_out(self.temperature, self.feedback, weights, steps)

    def _judged(self, style: int, real: Written, fake: Written, keys_B: Array) -> tuple[Term, Term]:
        """A discriminator's loss (eq. 6), which moves it alone, and the loss that spares it."""
        judge, slots = self.discriminators[style], real.batch.ends_BxK.shape[1]
        real_scales, fake_scales = (
            noise.dropout_scales(self.dropout, keys, slots, 5 * judge.filters)
            for keys in noise.split(keys_B, 2)
        )
        are_real, are_fake = real.batch.index_BxK >= 0, fake.batch.index_BxK >= 0
        own = (
            Term.mean(nn.softplus(-judge(jax.lax.stop_gradient(real), real_scales)), are_real),
            Term.mean(nn.softplus(judge(jax.lax.stop_gradient(fake), fake_scales)), are_fake),
        )
        fixed = judge.clone().bind(jax.lax.stop_gradient(judge.variables))
        fooling = Term.mean(nn.softplus(-fixed(fake, fake_scales)), are_fake)
        return Term(own[0].total + own[1].total, (own[0].size + own[1].size) / 2), fooling

    def _terms(self, inputs: Inputs, keys_B: Array) -> dict[str, Term]:
        batch, z = inputs.batch, inputs.z_BxKxD
        encoder_keys, teach_keys, roll_keys, judge_keys = noise.split(keys_B, 4)
        styles_B = jnp.arange(len(keys_B)) % 2
        if not self.frozen:
            shuffled = jnp.take_along_axis(batch.tokens_BxT, inputs.order_BxT, axis=1).T
            z = self._z(batch, *self._gates(self.encoder, shuffled, encoder_keys), styles_B)
        own, other = self._start(z, styles_B), self._start(z, 1 - styles_B)
        groups = _HALVES if self.architecture.multi_generator else (_ALL,)
        taught, losses = zip(
            *(self._teach(n, _rows(batch, g), own[g], teach_keys[g]) for n, g in enumerate(groups)),
            strict=True,
        )
        terms = {"reconstruction": _added(losses)}
        rolled = [
            self._roll(n, _rows(batch, g), other[g], roll_keys[g])
            for n, g in enumerate(groups[::-1])
        ]
        for style, (here, there) in enumerate((_HALVES, _HALVES[::-1])):
            split = self.architecture.multi_generator
            real, fake = (
                (taught[style], rolled[style])
                if split
                else (taught[0][:, here], rolled[0][:, there])
            )
            judged = self._judged(
                style,
                Written(real, own[here], _rows(batch, here)),
                Written(fake, other[there], _rows(batch, there)),
                judge_keys[here],
            )
            terms[f"discriminator {style}"], terms[f"adversarial {style}"] = judged
        return terms

    def __call__(self, inputs: Inputs, keys_B: Array) -> dict[str, Term]:
        """The reconstruction loss and, for each style, the discriminator's and the adversarial.

        The last is -log D, which the released code has in place of eq. 5's log(1 - D).
        """
        leaves, shape = jax.tree.flatten((inputs, keys_B))
        parts = zip(*(jnp.split(leaf, _shards(inputs.batch)) for leaf in leaves), strict=True)
        each = [self._terms(*jax.tree.unflatten(shape, part)) for part in parts]
        return {name: _added([terms[name] for terms in each]) for name in each[0]}

    # What `Codec` calls, on the parameters that `directed` gives.

    @nn.nowrap
    def directed(self, params: Params, source: int | None, target: int) -> Params:
        """Parameters whose first styles and generator are these. None withholds the source."""
        n = target * self.architecture.multi_generator
        sources = params["sources"]
        chosen = sources.mean(0) if source is None else sources[source]
        return params | {
            "sources": sources * 0 + chosen,
            "targets": params["targets"] * 0 + params["targets"][target],
            "generators_0": params[f"generators_{n}"],
            "readout": params[f"readouts_{n}"],
        }

    def tables(self) -> tuple[Gates, Gates]:
        encoder = () if self.frozen else self.encoder.gates(self.vectors)
        return encoder, self.generators[0].gates(self.vectors)

    def encode(self, batch: Batch, table: Gates) -> Array:
        return self._z(batch, table, batch.tokens_BxT.T, jnp.zeros((), int))

    def start(self, z_NxD: Array) -> Array:
        """The decoder's first state. Where z is reinforced, it rides along behind the GRU's."""
        state = self._start(z_NxD[:, None], jnp.zeros(len(z_NxD), int))[:, 0]
        return jnp.concatenate([state, z_NxD], axis=-1) if self.architecture.reinforce else state

    def step(self, state_BxD: Array, gates: Gates) -> tuple[Array, Array]:
        h, z = jnp.split(state_BxD, [self.generators[0].features], axis=-1)
        state_BxD = jnp.concatenate([self.generators[0].step(h, gates), z], axis=-1)
        return state_BxD, state_BxD


def _initial(states_BxKxH: Array, tokens_TxB: Array) -> Initial:
    states_NxH = states_BxKxH.reshape(-1, states_BxKxH.shape[-1])
    return Initial(states_NxH, packed.sentence_index(tokens_TxB))


def _shards(batch: Batch) -> int:
    """Rows that choose among other candidates must be rolled out apart."""
    return 1 if batch.candidates is None else -(-len(batch.tokens_BxT) // SHARD_ROWS)


def _rows(batch: Batch, which: slice) -> Batch:
    """Some rows of one shard, with its candidates."""
    sample = batch.candidates
    sample = sample and sample._replace(targets_BxT=sample.targets_BxT[which])
    return Batch(*(each[which] for each in batch[:-1]), candidates=sample)  # type: ignore[misc]


def _added(terms: Any) -> Term:
    return jax.tree.map(lambda *each: sum(each), *terms)._replace(weight=1.0)
