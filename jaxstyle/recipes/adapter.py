"""Training the seq2seq method's adapters on pairs of sentences."""

import dataclasses
import functools
import math
import os
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np

from jaxstyle.methods.seq2seq import rows
from jaxstyle.methods.seq2seq.base import Base
from jaxstyle.methods.seq2seq.network import Batch, Rewriter
from jaxstyle.methods.seq2seq.rows import Example
from jaxstyle.nn.losses import Params, Term
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.pairs import Pair
from jaxstyle.training import loop
from jaxstyle.training.clock import Deadline
from jaxstyle.training.step import Context, Objective, adam

_WIDTHS = (48, 64, 96, 128)  # Of a row: the least that holds nearly every sentence.
_LEAST_STEPS = 150


@dataclasses.dataclass(frozen=True)
class Settings:
    """An adapter and how it is trained.

    Attributes:
        rank: Of the adapter on each linear layer.
        epochs: The most passes over the pairs. After more, it copies their quirks.
        rows: In a batch. A row holds about four sentences.
        learning_rate: Adam's, at its peak.
    """

    rank: int = 16
    epochs: float = 2.0
    rows: int = 12
    learning_rate: float = 1e-3


def examples(base: Base, styles: Sequence[str], pairs: Sequence[Pair]) -> list[Example]:
    spelt = base.speller.source
    return [
        Example.of(
            spelt(pair.source), spelt(pair.target), styles.index(pair.target_style), base.speller
        )
        for pair in pairs
    ]


def room_for(data: Sequence[Example]) -> tuple[int, int, int]:
    """A row's source tokens, steps and writes, in the proportions of the data."""
    sizes_Nx3 = np.array([each.sizes for each in data])
    most = np.quantile(sizes_Nx3, 0.99, axis=0)
    width = next((n for n in _WIDTHS if n >= most[0]), _WIDTHS[-1])
    shares = sizes_Nx3.sum(0) / sizes_Nx3[:, 0].sum()
    _, steps, writes = (2 * math.ceil(n / 2) for n in np.clip(1.1 * width * shares, most, width))
    return width, max(steps, writes + 2), max(writes, 2)


class Stream:
    """The batch of each step. An example that fits in no row is left out."""

    def __init__(self, data: Sequence[Example], count: int, seed: int) -> None:
        if not data:
            raise UserError(
                "There is no pair to train on, as the edit method could rewrite no sentence. "
                "Give more text, more minutes, or pairs."
            )
        self.room, self.rows, self._seed = room_for(data), count, seed
        drawn = (data[n] for n in np.random.default_rng(seed).permutation(len(data)))
        kept = [each for each in drawn if each.fits(self.room)]
        if not kept:
            raise UserError(f"No pair is short enough to train on: {_WIDTHS[-1]} tokens a side.")
        packed = rows.pack([each.sizes for each in kept], self.room)
        self._rows = [[kept[n] for n in row] for row in packed]
        self.steps_per_epoch = len(packed) / count
        self._order = functools.lru_cache(2)(self._shuffle)

    def _shuffle(self, epoch: int) -> np.ndarray:
        return np.random.default_rng([self._seed, epoch]).permutation(len(self._rows))

    def part(self, step: int, own: range, /) -> Batch:
        """Some rows of the step's batch."""
        places = (divmod(step * self.rows + n, len(self._rows)) for n in own)
        return rows.batch([self._rows[self._order(e)[n]] for e, n in places], self.room)

    def __call__(self, step: int) -> Batch:
        return self.part(step, range(self.rows))


def objective(module: Rewriter, settings: Settings) -> Objective:
    def loss(params: Params, batch: Batch, context: Context) -> dict[str, Term]:
        return module.bind({"params": params, "base": {"bart": context.frozen}})(batch)

    def schedule(progress: jax.Array) -> jax.Array:
        return jax.numpy.minimum(progress / 0.04, (1 - progress) / 0.96 + 1e-3)

    return Objective(loss, adam(settings.learning_rate), schedule=schedule)


def initial(module: Rewriter, base: Base, batch: Batch, seed: int) -> Params:
    """Adapters that change nothing yet, and untrained heads."""

    def init(weights: Params, batch: Batch) -> Any:
        keys = {"params": jax.random.key(seed, impl="rbg")}  # Far quicker to compile.
        return module.apply({"base": {"bart": weights}}, batch, rngs=keys, mutable="params")[1]

    return jax.jit(init)(base.weights, batch)["params"]


def train(
    base: Base,
    styles: Sequence[str],
    pairs: Sequence[Pair],
    settings: Settings,
    folder: os.PathLike[str] | str | None = None,
    seed: int = 0,
    deadline: Deadline | None = None,
    params: Params | None = None,
) -> Params:
    """Trains on pairs of prose, from `params` if they are given, or resumes the run in `folder`."""
    module = Rewriter(base.architecture, base.size, len(styles), settings.rank)
    stream = Stream(examples(base, styles, pairs), settings.rows, seed)
    run = loop.Run(
        max(_LEAST_STEPS, round(settings.epochs * stream.steps_per_epoch)),
        folder=folder,
        settings={"base": base.name.sha256, "pairs": len(pairs), **dataclasses.asdict(settings)},
        seed=seed,
        name="adapter",
        stride=6,
        deadline=deadline,
    )
    params = params or initial(module, base, stream(0), seed)
    return loop.train(params, [objective(module, settings)], stream, run, frozen=base.weights)
