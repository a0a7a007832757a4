"""Trains the joint score's adapter on the verdicts in readings.csv.

python -m experiments.scoring.fit --data=CORPORA --workdir=DIR [--without=KIND --out=FILE]
"""

import dataclasses
import functools
import itertools
import pathlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import scipy.optimize
import scipy.special

from experiments import binary
from experiments.scoring import readings, tasks
from experiments.scoring.readings import Reading
from jaxstyle.evaluation.joint import encoder, inputs, judge
from jaxstyle.evaluation.joint.network import HOPE, LAST, Reader, Rows
from jaxstyle.evaluation.judges import Judges
from jaxstyle.evaluation.measures import Measurer
from jaxstyle.nn.losses import Params, Term
from jaxstyle.recipes import adapter
from jaxstyle.recipes.settings import part
from jaxstyle.runtime import cache
from jaxstyle.runtime.errors import UserError
from jaxstyle.training import loop
from jaxstyle.training.step import Context, Objective, adam

# What a letter tells of fluency, style and content: 1 is good, 0 bad, and -1 nothing. A reader
# names one fault, and broken grammar before any other.
_TOLD = {"G": (1, 1, 1), "B": (0, -1, -1), "S": (1, 0, -1), "M": (1, -1, 0)}


@dataclasses.dataclass(frozen=True)
class Settings(adapter.Settings):
    """A rewriter's adapter settings, with a lower rank and fewer, wider rows."""

    rank: int = 8
    rows: int = 8


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(Settings):
    """Fits the joint score.

    Attributes:
        data: A folder of corpora, as docs/starter.md lays it out.
        workdir: For checkpoints.
        without: A kind of task to leave out, so that the score can be checked on it.
        style_epochs: Further passes at half the rate, over the verdicts on other styles and as many
            of the rest.
        out: Where the adapter goes. By default into the package, if nothing was left out.
    """

    data: pathlib.Path
    workdir: pathlib.Path
    without: str | None = None
    style_epochs: float = 1.5
    out: str | None = None


class Batch(NamedTuple):
    rows: Rows
    told_BxKxP: Any


def examples(
    base: encoder.Encoder, found: Sequence[Reading], measurers: Mapping[tuple[str, str], Measurer]
) -> list[tuple[inputs.Pair, str]]:
    """Each rewrite that fits in a row, with its letter. `measurers` go by task and target."""
    made = []
    for key, measurer in measurers.items():
        if own := [each for each in found if (each.task, each.to) == key]:
            read = measurer.pairs([(each.source, each.rewrite) for each in own], base.speller)
            made += [(p[0], r.verdict) for p, r in zip(read, own, strict=True) if len(p) == 1]
    return made


def loss(module: Reader, params: Params, batch: Batch, context: Context) -> dict[str, Term]:
    """Each part is to follow what it was told, and their product the verdict."""
    logits: Any = module.apply({"params": params, "base": {"base": context.frozen}}, batch.rows)
    told = batch.told_BxKxP
    read, right = told[..., 0] >= 0, (told == 1).all(-1)
    parts = jnp.where(told < 0, 0, nn.log_sigmoid(jnp.where(told == 1, logits, -logits))).sum(-1)
    log_right = jnp.minimum(nn.log_sigmoid(logits).sum(-1), -1e-6)
    whole = jnp.where(right, log_right, jnp.log(-jnp.expm1(log_right)))
    return {"parts": Term.mean(-parts, read), "verdict": Term.mean(-whole, read)}


def train(
    base: encoder.Encoder,
    data: Sequence[tuple[inputs.Pair, str]],
    settings: Settings,
    folder: pathlib.Path | None = None,
    params: Params | None = None,
) -> Params:
    @functools.lru_cache(2)
    def epoch(number: int) -> list[list[int]]:
        order = np.random.default_rng(number).permutation(len(data))
        return [order[row].tolist() for row in inputs.packed([data[n][0] for n in order])]

    pairs, per_epoch = [pair for pair, _ in data], len(epoch(0)) // settings.rows

    def batch(step: int) -> Batch:
        number, place = divmod(step, per_epoch)
        rows = itertools.cycle(epoch(number))
        members = list(itertools.islice(rows, place * settings.rows, (place + 1) * settings.rows))
        told = np.full((settings.rows, inputs.PAIRS, 3), -1, np.int32)
        for b, row in enumerate(members):
            told[b, : len(row)] = [_TOLD[data[n][1]] for n in row]
        return Batch(inputs.rows(pairs, members), told)

    def init(weights: Params, rows: Rows) -> Any:
        keys = {"params": jax.random.key(0, impl="rbg")}
        return module.apply({"base": {"base": weights}}, rows, rngs=keys, mutable="params")[1]

    module = Reader(base.heads, base.layers, settings.rank)
    objective = Objective(functools.partial(loss, module), adam(settings.learning_rate))
    steps, identity = round(settings.epochs * per_epoch), {"pairs": len(data), **vars(settings)}
    run = loop.Run(steps, folder=folder, settings=identity, name="joint score", stride=6)
    params = params or jax.jit(init)(base.weights, batch(0).rows)["params"]
    return loop.train(params, [objective], batch, run, frozen=base.weights)


def tempered(
    params: Params, base: encoder.Encoder, data: Sequence[tuple[inputs.Pair, str]]
) -> Params:
    """With one scale and shift of the logits, under which unseen verdicts are likeliest."""
    trained = judge.JointJudge.load(judge.stored(params, base))
    logits_NxP = scipy.special.logit(trained.chances([[pair] for pair, _ in data], len(data)))
    right_N = np.array([letter == "G" for _, letter in data])

    def surprise(x: np.ndarray) -> float:
        chances_N = scipy.special.expit(x[0] * logits_NxP + x[1]).prod(axis=1)
        return -np.log(np.where(right_N, chances_N, 1 - chances_N) + 1e-12).mean()

    scale, shift = scipy.optimize.minimize(surprise, [1.0, 0.0]).x
    kernel, bias = params[LAST]["kernel"], params[LAST]["bias"] + HOPE
    return params | {LAST: {"kernel": scale * kernel, "bias": scale * bias + shift - HOPE}}


def measurers(loaded: Mapping[str, tasks.Task]) -> dict[tuple[str, str], Measurer]:
    judges = {name: Judges(task.corpus) for name, task in loaded.items()}
    return {
        (name, direction.target): Measurer(judges[name], direction, [])
        for name, task in loaded.items()
        for direction in task.sources
    }


def run(flags: Flags) -> None:
    kinds = sorted({kind for kind, _ in tasks.TASKS.values()} - {tasks.OTHER, tasks.UNSEEN})
    if flags.without and not (flags.without in kinds and flags.out):
        raise UserError(f"--without needs --out, and is one of {', '.join(kinds)}.")
    cache.enable_compilation_cache()
    names = [
        name for name, (kind, _) in tasks.TASKS.items() if kind not in (flags.without, tasks.UNSEEN)
    ]
    loaded, base = {name: tasks.load(flags.data, name) for name in names}, encoder.load()
    table, known = readings.read(loaded), measurers(loaded)

    def some(held_out: bool, other: bool) -> list[tuple[inputs.Pair, str]]:
        own = [
            r
            for r in table
            if (r.held_out, tasks.TASKS[r.task][0] == tasks.OTHER) == (held_out, other)
        ]
        return examples(base, own, known)

    settings = part(flags, Settings)
    params = train(base, first := some(False, False), settings, flags.workdir / "first")
    if flags.style_epochs:
        more = some(False, True)
        more += [first[n] for n in np.random.default_rng(0).permutation(len(first))[: len(more)]]
        slower = dataclasses.replace(
            settings, epochs=flags.style_epochs, learning_rate=flags.learning_rate / 2
        )
        params = train(base, more, slower, flags.workdir / "second", params)
    params = tempered(params, base, some(True, False))
    binary.write(flags.out or str(judge.ADAPTER), judge.stored(params, base))


if __name__ == "__main__":
    binary.main(run, Flags)
