"""Times the cross-aligned update beside PyTorch's. See docs/results/speed.md.

python -m benchmarks.adversarial --data=CORPUS_FOLDER
"""

import dataclasses
import itertools
import time
from typing import Any

import jax
import torch

from benchmarks import records, torch_cross_aligned, torch_training
from experiments import binary
from jaxstyle.nn.batches import SHARD_ROWS
from jaxstyle.nn.linear import compute_dtype
from jaxstyle.recipes import cross_aligned
from jaxstyle.recipes.settings import part
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import read_corpus
from jaxstyle.text.vocabulary import PAD
from jaxstyle.training import step

_WARM_STEPS = 3


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(cross_aligned.Settings):
    """The base model, in both frameworks.

    Attributes:
        data: A corpus folder of two styles.
        steps: The updates in one timing.
        repeats: The timings, of which the best counts.
        device: PyTorch's: cpu or cuda. JAX takes the accelerator that it finds.
        out: Where the measurements go.
    """

    data: str
    steps: int = 25
    repeats: int = 3
    device: str = "cpu"
    out: str = "experiments/results/adversarial_speed.json"


def measure(flags: Flags) -> dict[str, Any]:
    if (
        flags.multi_generator
        or flags.reinforce
        or (flags.sampled_softmax and flags.rows != SHARD_ROWS)
    ):
        raise UserError(f"The peer is the base model, with {SHARD_ROWS} rows if it samples.")
    data, settings = (
        WordCorpus.of(read_corpus([flags.data])),
        part(flags, cross_aligned.Settings),
    )
    module, params, stream = cross_aligned.prepare(data, settings)
    objectives = [cross_aligned.objective(module, settings)]
    mesh = step.make_mesh(stream(0), jax.devices()[:1])
    state, update = (
        step.initial_state(params, objectives, 0, mesh),
        step.make_steps(objectives, mesh),
    )

    def ours(first: int) -> float:
        nonlocal state
        start, stack = time.perf_counter(), [stream(first + n) for n in range(flags.steps)]
        state, _ = jax.block_until_ready(update(state, step.stacked(stack, mesh), len(stack), 4000))
        tokens = sum(int((each.batch.tokens_BxT != PAD).sum()) for each in stack)
        return tokens / (time.perf_counter() - start)

    def theirs(precision: str) -> float:
        model = torch_cross_aligned.CrossAligned(jax.device_get(params), settings)
        updates = torch_cross_aligned.updates(model, data, precision)

        def rate(steps: int) -> float:
            start = time.perf_counter()
            return sum(itertools.islice(updates, steps)) / (time.perf_counter() - start)

        return max([rate(n) for n in (_WARM_STEPS, *[flags.steps] * flags.repeats)][1:])

    rates = [ours(n * flags.steps) for n in range(flags.repeats + 1)][1:]  # The first compiles.
    found = {f"jaxstyle, {compute_dtype().name}": max(rates)}
    torch_training.tune_process()
    if flags.device != "cpu":  # A default device slows every call a little.
        torch.set_default_device(flags.device)
    found |= {f"PyTorch, {each}": theirs(each) for each in torch_training.PRECISIONS}
    return {"settings": dataclasses.asdict(settings), "tokens_a_second": found}


def main(flags: Flags) -> None:
    print(records.write(flags.out, measure(flags)), end="")


if __name__ == "__main__":
    binary.main(main, Flags)
