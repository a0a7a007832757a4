"""Times training and greedy transfer beside PyTorch. See docs/results/speed.md.

python -m benchmarks.speed --data=CORPUS_FOLDER [--model=MODEL_FOLDER]
"""

import dataclasses
import functools
import statistics
import time
import timeit
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
import torch

import jaxstyle
from benchmarks import records, torch_autoencoder, torch_training
from benchmarks.curves import Curve, compilation_seconds
from benchmarks.torch_training import Job
from experiments import binary
from jaxstyle import style
from jaxstyle.methods.ns.method import NS
from jaxstyle.nn.batches import Encoded, Sampler
from jaxstyle.nn.codec import SHORTLIST, Codec
from jaxstyle.nn.linear import compute_dtype
from jaxstyle.recipes import autoencoder
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import Corpus, read_corpus
from jaxstyle.text.vocabulary import Vocabulary
from jaxstyle.training import loop

_TORCH_BATCH_SIZES = (128, 512, 2048)
_PROBE_SENTENCES = 4096
_REPEATS = 3


@dataclasses.dataclass(frozen=True)
class Flags:
    """Times jaxstyle and PyTorch on the same GRU autoencoder.

    Attributes:
        data: A corpus folder.
        model: A model folder. Only transfer is then timed, with its NS method.
        out: Where the measurements go; by default speed.json, or with a model transfer_speed.json.
        epochs: The length of the learning-rate schedule, for every training.
        size: Of the semantic vector and of the word vectors.
        backwards: The encoder reads from the last word to the first.
        evaluations: Points on each training curve.
        sentences: The most sentences to transfer.
        seed: For the initial weights and the batches.
        device: cpu or cuda, for both frameworks.
    """

    data: str
    out: str | None = None
    epochs: float = 1.0
    size: int = autoencoder.Settings.size
    backwards: bool = autoencoder.Settings.backwards
    evaluations: int = 20
    sentences: int = 20_000
    seed: int = 0
    device: str = "cpu"
    model: str | None = None


def train_ours(data: WordCorpus, flags: Flags) -> tuple[Job, Codec, Curve, float]:
    """Runs the package's own recipe and loop. Also returns the seconds spent compiling."""
    settings = autoencoder.Settings(
        size=flags.size, vector_size=flags.size, backwards=flags.backwards, epochs=flags.epochs
    )
    module, params, objective, stream = autoencoder.prepare(data, settings, flags.seed)
    run = data.run("jaxstyle", settings, stream, None, flags.seed)
    run = dataclasses.replace(run, evaluations=flags.evaluations)
    job = Job(data, settings, jax.device_get(params), run.steps, stream.steps_per_epoch, flags.seed)
    losses = data.dev_means(lambda params, batch: module.bind({"params": params})(batch))
    losses(params)  # Compiles the evaluation, which is not training time.

    def evaluate(params: Any) -> dict[str, float]:
        return {"dev": curve.record(lambda: losses(params)["reconstruction"])}

    with compilation_seconds() as compiling:
        curve = Curve(run.name)
        trained = loop.train(params, [objective], stream, run, evaluate, jax.devices()[:1])
    return job, Codec(module, trained), curve, compiling()


def compare_training(job: Job, ours: Curve, compiling: float, evaluations: int) -> dict[str, Any]:
    """Trains the baselines. The target is the lowest cross-entropy that all systems reach."""
    curves = [ours]
    systems: dict[str, dict[str, Any]] = {
        ours.name: {"precision": compute_dtype().name, "compilation_seconds": compiling}
    }
    sampler = Sampler(np.bincount(job.data.train.ids, minlength=len(job.data.vocabulary)))
    for name, sample in (
        ("pytorch_full_softmax", None),
        ("pytorch_full_softmax_tuned", None),
        ("pytorch_sampled_softmax_tuned", sampler),
    ):
        if name.endswith("_tuned"):
            torch_training.tune_process()
        probe = {
            each: torch_training.seconds_a_step(job, sample, each)
            for each in torch_training.PRECISIONS
        }
        precision = min(probe, key=probe.__getitem__)
        systems[name] = {"precision": precision, "probed_seconds_a_step": probe}
        curves.append(torch_training.train(job, name, sample, precision, evaluations, ours.best))
    target = max(curve.best for curve in curves)
    for curve in curves:
        systems[curve.name] |= {
            "seconds_to_target": curve.seconds_to(target),
            "times_ours": curve.seconds_to(target) / ours.seconds_to(target),
            "seconds_and_cross_entropy": curve.points,
        }
    return {"target_cross_entropy": target, "steps": job.steps, **systems}


@dataclasses.dataclass(frozen=True, eq=False)
class Timing:
    """The outputs of a transfer, the time of its first pass, and the median of later ones."""

    tokens_NxT: np.ndarray
    first_seconds: float
    seconds: float

    @classmethod
    def of(cls, transfer: Callable[[], np.ndarray]) -> "Timing":
        start = time.perf_counter()
        tokens = transfer()
        first = time.perf_counter() - start
        return cls(
            tokens, first, statistics.median(timeit.repeat(transfer, number=1, repeat=_REPEATS))
        )


def transfer_task(
    corpus: Corpus, vocabulary: Vocabulary, codec: Codec, count: int
) -> tuple[Encoded, style.Map]:
    """Sentences of the first style, and the NS map from it to the second."""
    names = next(iter(corpus.attributes.values()))[:2]
    data = [Encoded.from_text(corpus.sentences("train", n)[:count], vocabulary) for n in names]
    source, target = (style.fit(codec.encode(each)) for each in data)
    return data[0], style.fit_map(source, target)


def transfer_ours(codec: Codec, sources: Encoded, style_map: style.Map) -> dict[str, Timing]:
    return {
        "jaxstyle": _timed(codec, sources, style_map, SHORTLIST),
        "jaxstyle_whole_vocabulary": _timed(codec, sources, style_map, None),
    }


def _timed(codec: Codec, sources: Encoded, style_map: style.Map, shortlist: int | None) -> Timing:
    jax.clear_caches()  # So that the first pass compiles everything.
    codec = dataclasses.replace(codec)

    def transfer() -> np.ndarray:
        z_NxD = codec.encode(sources)
        return codec.decode(z_NxD, sources, shortlist=shortlist, move=(style_map, 1.0))[:, 0]

    return Timing.of(transfer)


def compare_transfer(
    codec: Codec, sources: Encoded, style_map: style.Map, ours: dict[str, Timing]
) -> dict[str, Any]:
    """Times PyTorch at its best precision and batch size, with our weights."""
    model = torch_autoencoder.Autoencoder(codec.params, codec.module.architecture.backwards)
    few = sources.part(0, _PROBE_SENTENCES)

    def transfer(data: Encoded, precision: str, size: int) -> Callable[[], np.ndarray]:
        return functools.partial(
            torch_autoencoder.transfer, model, data, style_map, precision, size
        )

    # Without instructions for it, bfloat16 is slow even to try.
    precisions = torch_training.PRECISIONS if compute_dtype() == "bfloat16" else ["float32"]
    precision, size = min(
        ((precision, size) for precision in precisions for size in _TORCH_BATCH_SIZES),
        key=lambda choice: min(timeit.repeat(transfer(few, *choice), number=1, repeat=2)),
    )
    theirs = Timing.of(transfer(sources, precision, size))
    exact_NxT = transfer(sources, "float32", size)()
    results = {
        name: {
            "sentences_a_second": len(sources) / timing.seconds,
            "times_pytorch": theirs.seconds / timing.seconds,
            "first_pass_seconds": timing.first_seconds,
            "percent_same_as_pytorch_float32": 100 * (timing.tokens_NxT == exact_NxT).all(1).mean(),
        }
        for name, timing in {**ours, "pytorch": theirs}.items()
    }
    results["pytorch"] |= {"precision": precision, "batch_size": size}
    return {"sentences": len(sources), "shortlist": SHORTLIST, **results}


def measure_model(folder: str, corpus: Corpus, count: int) -> dict[str, Any]:
    ns = jaxstyle.load(folder).methods.get("ns")
    if not isinstance(ns, NS) or ns.codec.module.architecture.cell != "gru":
        raise UserError(f"{folder} has no NS method on a GRU, which is all that the peer runs.")
    task = transfer_task(corpus, ns.vocabulary, ns.codec, count)
    ours = transfer_ours(ns.codec, *task)
    torch_training.tune_process()  # As the training of its baselines does, in a whole run.
    return compare_transfer(ns.codec, *task, ours)


def measure(flags: Flags) -> dict[str, Any]:
    if min(flags.epochs, flags.size, flags.evaluations, flags.sentences - 1) <= 0:
        raise UserError("epochs, size and evaluations must be above 0, and sentences above 1.")
    corpus = read_corpus([flags.data])
    if flags.model:
        return {"transfer": measure_model(flags.model, corpus, flags.sentences)}
    data = WordCorpus.of(corpus)
    job, codec, curve, compiling = train_ours(data, flags)
    sources, style_map = transfer_task(corpus, data.vocabulary, codec, flags.sentences)
    ours = transfer_ours(codec, sources, style_map)
    training = compare_training(job, curve, compiling, flags.evaluations)
    return {
        "corpus": {
            "digest": data.corpus.digest,
            "sentences": len(data.train),
            "words": len(data.vocabulary),
        },
        "settings": {**dataclasses.asdict(job.settings), "seed": flags.seed},
        "transfer": compare_transfer(codec, sources, style_map, ours),
        "training": training,
    }


def main(flags: Flags) -> None:
    jax.config.update("jax_platforms", ",".join(dict.fromkeys([flags.device, "cpu"])))
    jax.config.update("jax_enable_compilation_cache", False)
    if flags.device != "cpu":  # A default device slows every call a little.
        torch.set_default_device(flags.device)
    out = flags.out or f"experiments/results/{'transfer_' * bool(flags.model)}speed.json"
    print(records.write(out, measure(flags)).strip())


if __name__ == "__main__":
    binary.main(main, Flags)
