"""Training the cross-aligned model and its variants."""

import dataclasses
import functools
import os
import zlib

import jax
import jax.numpy as jnp
import numpy as np
import optax

from jaxstyle.methods.adversarial.cross_aligned import Architecture, CrossAligned, Inputs
from jaxstyle.methods.adversarial.frozen import Frozen
from jaxstyle.methods.adversarial.method import Adversarial
from jaxstyle.nn import batches
from jaxstyle.nn.losses import Params, Term
from jaxstyle.recipes import collapse
from jaxstyle.recipes.settings import part
from jaxstyle.recipes.word_corpus import VectorFile, WordCorpus
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.vocabulary import END, PAD
from jaxstyle.training import loop, shards
from jaxstyle.training.step import AXIS, Context, Objective, adam, warm_then_decay


@dataclasses.dataclass(frozen=True)
class Settings(Architecture):
    """A cross-aligned model and how it is trained.

    Attributes:
        epochs: Passes over the larger style's training sentences.
        minutes: If given, fewer passes when that many do not fit in this time.
        rows: Rows of 32 tokens in a batch, half for each style: a multiple of 64, or of 8 with the
            full softmax.
        learning_rate: Adam's.
        readout_factor: The output layers learn this much faster.
        decay: The rate warms up and decays. The released code holds it.
        dropout: Of the GRUs' inputs, the generators' outputs and the discriminators' features.
        shuffle: The most places that a word of the encoder's input moves.
        temperature: Of the Gumbel-softmax roll-out.
        feedback: Scales the gradient through each soft word. The released code's is 1.
        adversarial_weight: Of the adversarial loss.
        gate: The adversarial loss counts only while both discriminators' losses are under this.
        sampled_softmax: Train and roll out among each batch's own words and random ones.
    """

    epochs: float = 2.5
    minutes: float | None = None
    rows: int = batches.SHARD_ROWS
    learning_rate: float = 2e-3
    readout_factor: float = 8.0
    decay: bool = True
    dropout: float = 0.45
    shuffle: int = 0
    temperature: float = 0.1
    feedback: float = 0.1
    adversarial_weight: float = 2.5
    gate: float = 1.2
    sampled_softmax: bool = True


class Stream(batches.Sharded[Inputs]):
    """The inputs of each step: rows of the two styles in turn, the smaller style repeated."""

    def __init__(
        self, data: WordCorpus, settings: Settings, seed: int, encoder: Frozen | None = None
    ):
        multiple = batches.SHARD_ROWS if settings.sampled_softmax else batches.GROUP_ROWS
        if settings.rows < 1 or settings.rows % multiple:
            raise UserError(f"rows must be a multiple of {multiple}, but is {settings.rows}.")
        self.data, self.shuffle, self.encoder = data, settings.shuffle, encoder
        self.rows, self.seed = settings.rows, seed
        labels_N = data.corpus.train.labels_NxA[:, 0]
        self.halves = [
            batches.Batches(
                data.train, None, rows=settings.rows // 2, seed=seed, among=labels_N == style
            )
            for style in range(2)
        ]
        self.steps_per_epoch = max(half.steps_per_epoch for half in self.halves)
        counts = np.bincount(data.train.ids, minlength=len(data.vocabulary))
        self.sampler = batches.Sampler(counts) if settings.sampled_softmax else None

    @functools.cached_property
    def vectors(self) -> shards.Table:
        """The frozen encoder's, made once."""
        encoder, train = self.encoder, self.data.train
        assert encoder is not None
        return shards.Table(
            len(train), encoder.size, lambda *ends: encoder.encode(train.part(*ends))
        )

    def _sentences(self, step: int, rows: range) -> np.ndarray:
        each = range(rows.start // 2, rows.stop // 2)
        index_Bx2xK = np.stack([half.sentences(step, each) for half in self.halves], axis=1)
        return index_Bx2xK.reshape(-1, batches.SLOTS)

    def part(self, step: int, rows: range) -> Inputs:
        inputs = super().part(step, rows)
        if self.encoder is None:
            return inputs
        z_BxKxD = self.vectors.take(self._sentences(step, range(self.rows)), rows)
        return inputs._replace(z_BxKxD=z_BxKxD.astype(np.float32))

    def shard(self, step: int, rows: range) -> Inputs:
        batch = batches.assemble(self.data.train, self._sentences(step, rows))
        rng, tokens = self.rng(step, rows), batch.tokens_BxT
        if self.sampler is not None:
            batch = batch._replace(candidates=self.sampler(tokens, rng))
        if self.encoder is not None:
            return Inputs(batch)
        # Sorting by place plus noise moves a word only so far; the fences keep it in its sentence.
        ends = (tokens == END) | (tokens == PAD)
        fences = (2 * ends.cumsum(1) - ends) * (self.shuffle + 1)
        places = np.arange(batches.ROW_LENGTH) + (self.shuffle + 1) * rng.random(tokens.shape)
        return Inputs(batch, np.argsort(fences + places).astype(np.int32))


def objective(module: CrossAligned, settings: Settings) -> Objective:
    """One pass gives every gradient, as each loss reaches only its own weights."""

    def loss(params: Params, inputs: Inputs, context: Context) -> dict[str, Term]:
        terms = module.bind({"params": params})(inputs, context.keys_B)
        judges = [jax.lax.psum(terms[f"discriminator {n}"][:2], AXIS) for n in range(2)]
        is_open = jnp.array([total / size < settings.gate for total, size in judges]).all()
        for name in ("adversarial 0", "adversarial 1"):
            terms[name] = terms[name]._replace(weight=settings.adversarial_weight * is_open)
        return terms | {"gate open": Term(is_open * 1.0, jnp.ones(()), 0.0)}

    def owners(params: Params) -> Params:
        return {name: "judge" if "discriminators" in name else "writer" for name in params}

    count = 1 + module.architecture.multi_generator
    factors = {f"readouts_{n}": settings.readout_factor for n in range(count)}
    shen = functools.partial(adam, settings.learning_rate, 0.0, (0.5, 0.999), 30.0)
    optimizer = optax.partition({"writer": shen(**factors), "judge": shen()}, owners)
    return Objective(loss, optimizer, None, warm_then_decay if settings.decay else jnp.ones_like)


def prepare(
    data: WordCorpus,
    settings: Settings,
    seed: int = 0,
    vectors: VectorFile = None,
    encoder: Frozen | None = None,
) -> tuple[CrossAligned, Params, Stream]:
    """The module, its initial parameters and its inputs."""
    data.only_styles(2)
    shape = part(settings, Architecture)
    shape = dataclasses.replace(shape, size=encoder.size if encoder else shape.size)
    noisy = (settings.dropout, settings.temperature, settings.feedback)
    module = CrossAligned(shape, len(data.vocabulary), encoder is not None, *noisy)
    vectors_VxE = data.word_vectors(settings.vector_size, vectors)
    stream, key = Stream(data, settings, seed, encoder), jax.random.PRNGKey(seed)
    params = jax.jit(module.init)(key, stream(0), jax.random.split(key, settings.rows))["params"]
    params["vectors"] = vectors_VxE
    for name in (f"readouts_{n}" for n in range(1 + shape.multi_generator)):
        params[name] = data.started(params[name], vectors_VxE)
    return module, params, stream


def train(
    data: WordCorpus,
    settings: Settings,
    folder: os.PathLike[str] | str | None = None,
    seed: int = 0,
    vectors: VectorFile = None,
    encoder: Frozen | None = None,
) -> Adversarial:
    """Trains a model, or resumes the one whose checkpoints are in `folder`.

    Args:
        vectors: A GloVe or word2vec file to start from, in place of CBOW.
        encoder: A frozen encoder, in place of a trained one (section 4.2).
    """
    module, params, stream = prepare(data, settings, seed, vectors, encoder)
    styles, frequencies = data.only_styles(), data.style_log_frequencies()
    run = data.run("cross-aligned", settings, stream, folder, seed)
    given = {
        "vectors": vectors and zlib.crc32(params["vectors"].tobytes()),
        "encoder": encoder and encoder.stored()[0],
    }
    unit = 1 if settings.sampled_softmax else 2  # A row of each style, as a group of rows has.
    run = dataclasses.replace(run, settings={**run.settings, **given}, unit=unit)

    def report(params: Params) -> dict[str, float | str]:
        return collapse.dev_report(
            data, Adversarial(data.words, module, params, styles, frequencies, encoder)
        )

    params = loop.train(params, [objective(module, settings)], stream, run, report)
    return Adversarial(data.words, module, params, styles, frequencies, encoder)
