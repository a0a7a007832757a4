"""Trains the PyTorch autoencoder by the recipe of `jaxstyle.recipes.autoencoder`."""

import ctypes
import dataclasses
import itertools
import platform
import statistics
import time
from collections.abc import Iterator

import jax.numpy as jnp
import numpy as np
import torch

from benchmarks.curves import Curve
from benchmarks.torch_autoencoder import Autoencoder, Batch, autocast, cross_entropy
from jaxstyle.nn.batches import Sampler
from jaxstyle.nn.losses import Params
from jaxstyle.recipes.autoencoder import Settings
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.training.step import warm_then_decay

PRECISIONS = ("float32", "bfloat16")
_PROBE_STEPS = 8
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # From glibc's malloc.h.


def tune_process() -> None:
    """Keeps freed memory, as the allocators that PyTorch's tuning guide advises do.

    Otherwise each large tensor is mapped afresh, page by page. This lasts for the whole process,
    so everything in JAX is timed before it.
    """
    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def sorted_batches(
    lengths_N: np.ndarray, steps_per_epoch: float, seed: int
) -> Iterator[np.ndarray]:
    """Endless batches of sentences of like length, in random order, all of about equal tokens."""
    rng, count = np.random.default_rng(seed), round(steps_per_epoch) or 1
    while True:
        order = np.argsort(lengths_N + rng.random(len(lengths_N)))
        ends = lengths_N[order].cumsum()
        batches = np.split(order, ends.searchsorted(np.arange(1, count) * ends[-1] / count))
        yield from (batches[n] for n in rng.permutation(count))


@dataclasses.dataclass(frozen=True, eq=False)
class Job:
    """What both frameworks are given: data, settings, initial parameters and a step count."""

    data: WordCorpus
    settings: Settings
    params: Params
    steps: int
    steps_per_epoch: float
    seed: int

    def model(self) -> Autoencoder:
        return Autoencoder(self.params, self.settings.backwards)


def updates(job: Job, model: Autoencoder, sampler: Sampler | None, precision: str) -> Iterator[int]:
    """Makes one update at a time, and yields how many are done."""
    train, labels = job.data.train, torch.tensor(job.data.corpus.train.labels_NxA).long()
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    readout = [model.rows, model.bias]
    groups = [
        {"params": [w for w in weights if w not in set(readout)], "factor": 1.0},
        {"params": readout, "factor": job.settings.readout_factor},
    ]
    optimizer = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
    rates = job.settings.learning_rate * warm_then_decay(jnp.arange(1, job.steps + 1) / job.steps)
    batches = sorted_batches(train.lengths, job.steps_per_epoch, job.seed)
    for step, (rate, which) in enumerate(zip(rates.tolist(), batches, strict=False), start=1):
        batch = Batch.of(train, which)
        with autocast(precision):
            z_BxD = model.encode(batch)
            loss = model.reconstruction_loss(batch, z_BxD, sampler, seed=step)
            loss += job.settings.classifier_weight * model.classifier_loss(z_BxD, labels[which])
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
        for group in optimizer.param_groups:
            group["lr"] = rate * group["factor"]
        optimizer.step()
        loss.item()  # Waits for an accelerator, so that the clock is right.
        yield step


def seconds_a_step(job: Job, sampler: Sampler | None, precision: str) -> float:
    """The median over a few updates of a model that is then thrown away."""
    steps = itertools.islice(updates(job, job.model(), sampler, precision), _PROBE_STEPS)
    times = [time.perf_counter(), *(time.perf_counter() for _ in steps)]
    return statistics.median(after - before for before, after in itertools.pairwise(times))


def train(
    job: Job, name: str, sampler: Sampler | None, precision: str, evaluations: int, enough: float
) -> Curve:
    """Trains to the end of the schedule, or until dev cross-entropy falls to `enough`."""
    model = job.model()
    evaluated = {job.steps * (n + 1) // evaluations for n in range(evaluations)}
    curve = Curve(name)
    for step in updates(job, model, sampler, precision):
        if step in evaluated and curve.record(lambda: cross_entropy(model, job.data.dev)) <= enough:
            break
    return curve
