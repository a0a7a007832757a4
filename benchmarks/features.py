"""What the suite times through Python. Each feature runs in a process of its own."""

import dataclasses
import importlib.util
import json
import os
import resource
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np

import jaxstyle
from benchmarks import processes, records
from benchmarks.curves import compilation_seconds
from benchmarks.inputs import LONG_LINE, STYLES, VOCABULARIES, Inputs
from jaxstyle import style
from jaxstyle.evaluation import Judges, evaluate, report
from jaxstyle.evaluation.judges import JudgeSettings
from jaxstyle.nn import cbow
from jaxstyle.recipes import (
    assembly,
    autoencoder,
    bidirectional,
    cross_aligned,
    editor,
    ns,
    style_embedding,
)
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.text import tokens
from jaxstyle.text.corpus import read_corpus

_BRIEF: dict[str, Any] = {"epochs": 0.2, "vector_size": 100}  # One CBOW then serves every model.


class Case(NamedTuple):
    """A call to time, and perhaps a peer's call for the same job."""

    name: str
    size: int
    call: Callable[[], Any]
    peer: Callable[[], Any] | None = None


def text(inputs: Inputs) -> Iterator[Case]:
    for long in (False, True):
        for size in inputs.sizes(LONG_LINE if long else 1):
            tokenised = map(tokens.tokenize, inputs.lines(size, long))
            count = partial(sum, map(len, tokenised))
            yield Case("Tokenising" + ", long lines" * long, size, count)
    for size in inputs.sizes(2):
        yield Case(
            "Reading a corpus", size, partial(read_corpus, [str(inputs.corpus_folder(size))])
        )


def _numpy_fit(z_NxD: np.ndarray) -> tuple[np.ndarray, ...]:
    values, axes = np.linalg.eigh(np.cov(z_NxD, rowvar=False))
    roots = np.sqrt(np.maximum(values, 1e-12))
    return z_NxD.mean(0), (axes * roots) @ axes.T, (axes / roots) @ axes.T


def fitting(inputs: Inputs) -> Iterator[Case]:
    """Beside NumPy's covariance and eigh, which hold a float64 copy of all of the vectors."""
    shapes = [(10 * size, 300) for size in inputs.sizes(2)]
    for count, width in (*shapes, (inputs.largest // 10, min(4096, inputs.largest // 10))):
        z = np.random.default_rng(0).standard_normal((count, width), np.float32)
        name = f"`style.fit`, {width:,} dimensions"
        yield Case(name, count, partial(style.fit, z), partial(_numpy_fit, z))


def _judged(data: WordCorpus) -> None:
    steps = max(1, len(data.train) // 1000)
    settings = JudgeSettings(1, len(data.vocabulary), min_steps=steps, epochs=_BRIEF["epochs"])
    judges = Judges(data.corpus, settings)
    _ = judges.accuracy, judges.perplexity


def training(inputs: Inputs, words: int) -> Iterator[Case]:
    """A fifth of an epoch of each model, with all that its recipe does, and then its transfers."""
    os.environ["JAXSTYLE_CACHE"] = str(inputs.folder / f"cache-{words}")
    data, made = inputs.training(words), {}
    size, label = len(data.train), f"{len(data.vocabulary):,} words"
    vectors = partial(cbow.cbow_vectors, data.corpus.train.sentences, data.vocabulary, 100)
    yield Case(f"CBOW, {label}", size, vectors)

    def train(recipe: Any) -> None:
        made[recipe] = recipe.train(data, recipe.Settings(**_BRIEF))

    for name, recipe in (
        ("autoencoder", autoencoder),
        ("editor", editor),
        ("cross-aligned", cross_aligned),
        ("Style-Embedding", style_embedding),
        ("ELMo stand-in", bidirectional),
    ):
        yield Case(f"Training the {name}, {label}", size // 5, partial(train, recipe))
    yield Case(f"Training the judges, {label}", size // 5, partial(_judged, data))
    found: list[Any] = []
    yield Case(
        f"NS operators, {label}", size, lambda: found.extend(ns.fit(data, made[autoencoder]))
    )

    def assemble() -> None:
        methods = {"edit": made[editor], "ns": found[0], "adversarial": made[cross_aligned]}
        made[assembly] = assembly.assemble(data.corpus, methods, {})

    def rewrite(method: str) -> None:
        made[assembly].transfer(texts, STYLES[1], source=STYLES[0], method=method)

    yield Case(f"Assembling a model, {label}", size, assemble)
    texts = data.corpus.sentences("train", STYLES[0])[: inputs.largest // 100]
    for method in ("edit", "ns", "adversarial"):
        yield Case(f"`{method}`, briefly trained, {label}", len(texts), partial(rewrite, method))


def _t5(sentences: list[str]) -> Callable[[], None]:
    """Greedy decoding in bfloat16, in sorted batches, of outputs as long as their inputs."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained("google-t5/t5-small")
    kind = transformers.AutoModelForSeq2SeqLM
    model = kind.from_pretrained("google-t5/t5-small", dtype=torch.bfloat16).eval()
    sentences = sorted(sentences, key=len)

    def decode() -> None:
        for first in range(0, len(sentences), 100):
            batch = tokenizer(sentences[first : first + 100], padding=True, return_tensors="pt")
            length = round(batch.attention_mask.sum(1).float().mean().item())
            model.generate(**batch, min_new_tokens=length, max_new_tokens=length)

    return decode


def transfer(
    inputs: Inputs, name: str, method: str, most: int | None = None, **options: Any
) -> Iterator[Case]:
    """The starter model. Long lines come last, and should compile nothing new."""
    rewrite = partial(jaxstyle.load().transfer, to=STYLES[1], method=method, **options)
    for size in inputs.sizes(most=most and inputs.largest // most):
        yield Case(name, size, partial(rewrite, inputs.lines(size)))
    for size in inputs.sizes(LONG_LINE, inputs.largest // 10)[-1:]:
        yield Case(f"{name}, long lines", size, partial(rewrite, inputs.lines(size, True)))


def beside_t5(inputs: Inputs) -> Iterator[Case]:
    """Needs the `judges` extra, and downloads T5-small."""
    if importlib.util.find_spec("transformers"):
        model, lines = jaxstyle.load(), inputs.lines(inputs.largest // 100)
        rewrite = partial(model.transfer, to=STYLES[1], method="edit")
        rewrite(inputs.lines(len(lines) + 1))
        call = partial(rewrite, lines)
        yield Case("`edit`, compiled, beside T5-small", len(lines), call, _t5(lines))


def adding(inputs: Inputs) -> Iterator[Case]:
    model = jaxstyle.load()
    for size in inputs.sizes(10):
        yield Case("Adding a style", size, partial(model.add_style, "new", inputs.lines(size)))


def evaluation(inputs: Inputs) -> Iterator[Case]:
    """One system and both baselines. Unrelated "rewrites" are the most work for the joint score."""
    corpus, judges = inputs.corpus, Judges(inputs.corpus)
    _ = judges.accuracy, judges.perplexity
    found = []
    for size in inputs.sizes(10, min(inputs.evaluated, inputs.largest)):
        drawn_N = np.random.default_rng(0).permutation(len(corpus.train)) < size
        large = dataclasses.replace(corpus, test=corpus.train.select(drawn_N))
        outputs = {
            source: inputs.sentences(len(large.sentences("test", source)), target)
            for source, target in (STYLES, STYLES[::-1])
        }
        scored = partial(evaluate, large, {"unrelated": outputs}, judges=judges)
        yield Case("Evaluation", size, lambda scored=scored: found.append(scored()))  # type: ignore[misc]
        yield Case("Its report", size, lambda: report.html_report(found.pop()))


FEATURES: dict[str, Callable[[Inputs], Iterator[Case]]] = {
    "text": text,
    "fitting": fitting,
    **{f"training_{n // 1000}k": partial(training, words=n) for n in VOCABULARIES},
    "edit": partial(transfer, name="`edit`", method="edit", most=10),
    "ns": partial(transfer, name="`ns`", method="ns"),
    "beam": partial(transfer, name="`ns`, beam 8", most=10, method="ns", beam=8),
    "beside_t5": beside_t5,
    "adding": adding,
    "evaluation": evaluation,
}


def _seconds(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def measure(cases: Iterator[Case], pattern: str = "") -> list[records.Row]:
    """A row for each case that has the pattern.

    The peak is the process's so far, and peers run last to spare it.
    """
    events: list[str] = []

    def listen(event: str, duration_secs: float, **_: str | int) -> None:
        events.append(event)

    jax.monitoring.register_event_duration_secs_listener(listen)
    rows, peers = [], []
    for case, named in records.needed(cases, pattern):
        events.clear()
        with compilation_seconds() as compiling:
            seconds = _seconds(case.call)
        if not named:
            continue
        rows.append(
            {
                "case": case.name,
                "size": case.size,
                "seconds": seconds,
                "compiling_seconds": compiling(),
                "compilations": events.count("/jax/core/compile/backend_compile_duration"),
                "peak_mib": processes.mib(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss),
            }
        )
        peers.append(case.peer)
    return [
        row | ({"peer_seconds": _seconds(peer)} if peer else {})
        for row, peer in zip(rows, peers, strict=True)
    ]


if __name__ == "__main__":
    feature, pattern, data, largest, folder, evaluated = sys.argv[1:]
    given = Inputs(data, int(largest), Path(folder), int(evaluated))
    measured = measure(FEATURES[feature](given), pattern)
    Path(folder, f"{feature}.json").write_text(json.dumps(measured), encoding="utf-8")
