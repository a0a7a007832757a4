"""Times the seq2seq method beside its peers, all in one run. It needs the `benchmarks` extra.

    python -m benchmarks.seq2seq --model=YELP_MODEL --data=YELP --long=IMDB_PAIRS.csv \\
        --pairs=PARADETOX.csv --out=experiments/results/seq2seq/speed.json
"""

import dataclasses
import functools
import os
import tempfile
import time
from pathlib import Path
from typing import Any, cast
from unittest import mock

import jax

import jaxstyle
from benchmarks import processes, records
from benchmarks.seq2seq import plain
from benchmarks.seq2seq.timing import CT2_SETTINGS, Texts, best, peer_rates, rate, some
from experiments import binary
from jaxstyle.methods.interface import Options
from jaxstyle.methods.seq2seq import prose
from jaxstyle.methods.seq2seq.method import Seq2Seq
from jaxstyle.recipes import adapter, lessons
from jaxstyle.text import datasets
from jaxstyle.text.corpus import read_corpus
from jaxstyle.training import step

_LONG_WORDS = 25
_STEPS = 6


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags:
    """What to time.

    Attributes:
        model: Has a seq2seq method for the two styles of `data`.
        data: A corpus, whose dev sentences are rewritten.
        long: A table of pairs in those styles, whose sentences of 25 words or more are.
        pairs: A table of pairs to time training on.
        out: The result file.
        sentences: Of each style. A quarter as many are long, and Transformers gets a quarter.
    """

    model: str
    data: str
    long: str
    pairs: str
    out: str
    sentences: int = 800


def precision(name: str) -> Any:
    jax.clear_caches()
    return mock.patch.dict(os.environ, JAXSTYLE_PRECISION=name)


def rewriting(flags: Flags, base: str, sets: dict[str, Texts]) -> dict[str, dict[str, float]]:
    from benchmarks.seq2seq import peers

    timed = functools.partial(peer_rates, sets=sets)
    rates = {}
    for name in ("bfloat16", "float32"):
        with precision(name):
            transfer = jaxstyle.load(flags.model).transfer
            for _ in ("compiling", "timed"):
                rates[f"jaxstyle, {name}"] = {n: rate(transfer, each) for n, each in sets.items()}
        rates[f"Transformers, {name}"] = timed(peers.with_transformers(base, name), share=4)
    with tempfile.TemporaryDirectory() as folder:
        engine = functools.partial(peers.with_ctranslate2, base, peers.converted(base, folder))
        tried = [timed(engine("int8", *settings)) for settings in CT2_SETTINGS]
        rates["CTranslate2, int8"] = best(tried)
        rates["CTranslate2, float32"] = timed(engine("float32", *CT2_SETTINGS[-1]), share=2)
    return rates


def agreement(flags: Flags, texts: Texts) -> dict[str, float]:
    """The percentage of rewrites that are those of plain greedy decoding in float32."""

    def method() -> Seq2Seq:
        return cast(Seq2Seq, jaxstyle.load(flags.model).methods["seq2seq"])

    sources = {to: [prose.Prose(text, []) for text in own] for to, own in texts.items()}
    with precision("float32"):
        expected = [
            text or source.text
            for to, own in texts.items()
            for source, text in zip(sources[to], plain.decode(method(), own, to), strict=True)
        ]
    shares: dict[str, float] = {"sentences": len(expected)}
    for name in ("float32", "bfloat16"):
        with precision(name):
            found = [
                (versions or [source])[0].text
                for to, own in sources.items()
                for source, versions in zip(own, method().versions(own, to, Options()), strict=True)
            ]
        shares[name] = 100 * sum(map(str.__eq__, found, expected)) / len(expected)
    return shares


def training(method: Seq2Seq, path: str) -> dict[str, float]:
    """Pairs a second, once compiled."""
    from benchmarks.seq2seq import peers

    corpus, settings, base = datasets.from_pairs(path), adapter.Settings(), method.base
    pairs, (styles,) = lessons.written(corpus.pairs["train"]), corpus.attributes.values()
    stream = adapter.Stream(adapter.examples(base, styles, pairs), settings.rows, 0)
    module = dataclasses.replace(method.module, styles=len(styles))
    objectives, mesh = [adapter.objective(module, settings)], step.make_mesh(stream(0))
    state = step.initial_state(adapter.initial(module, base, stream(0), 0), objectives, 0, mesh)
    compiled, frozen, rates = (
        step.make_steps(objectives, mesh),
        step.replicated(base.weights, mesh),
        [],
    )
    for first in range(0, 4 * _STEPS, _STEPS):
        start, batches = time.monotonic(), [stream(first + n) for n in range(_STEPS)]
        state, _ = jax.block_until_ready(
            compiled(state, step.stacked(batches, mesh), _STEPS, 1000, frozen)
        )
        count = sum(int((batch.sources.owners.max(1) + 1).sum()) for batch in batches)
        rates.append(count / (time.monotonic() - start))
    size, source = round(len(pairs) / stream.steps_per_epoch), method.base_name.source
    return {"jaxstyle, bfloat16": sum(rates[1:]) / len(rates[1:])} | {
        f"PEFT, {name}": peers.pairs_a_second(source, pairs, settings.rank, size, name, 2 * _STEPS)
        for name in ("bfloat16", "float32")
    }


def run(flags: Flags) -> None:
    corpus, long = read_corpus([flags.data]), datasets.from_pairs(flags.long, both_ways=True)
    (styles,) = corpus.attributes.values()
    sets: dict[str, Texts] = {"short": {}, "long": {}}
    for source, target in (styles, styles[::-1]):
        sets["short"][target] = list(
            map(prose.of_text, corpus.raw_sentences("dev", source)[: flags.sentences])
        )
        own = (pair.source for pair in long.pairs["train"] if pair.source_style == source)
        sets["long"][target] = [s for s in own if len(s.split()) >= _LONG_WORDS][
            : flags.sentences // 4
        ]
    command = ["-m", "jaxstyle", "transfer", f"--model={flags.model}", f"--to={target}"]
    runs = [processes.measure([*command, sets["short"][target][n]], {}) for n in range(4)]
    method = cast(Seq2Seq, jaxstyle.load(flags.model).methods["seq2seq"])
    results = {
        "one_sentence_seconds": sorted(each["seconds"] for each in runs[1:])[1],
        "words": {
            n: sum(len(s.split()) for s in t[target]) / len(t[target]) for n, t in sets.items()
        },
        "sentences_a_second": rewriting(flags, method.base_name.source, sets),
        "same_as_plain_greedy": agreement(flags, some(sets["short"], 5)),
    }
    with precision("bfloat16"):
        results["pairs_a_second"] = training(method, flags.pairs)
    print(records.write(Path(flags.out), results))


if __name__ == "__main__":
    binary.main(run, Flags)
