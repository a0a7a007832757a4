"""A binary that tests/test_hosts.py runs as several hosts, and whose parts it repeats alone."""

import dataclasses
import functools
import os
import time
from unittest import mock

import flax.serialization
import jax
import numpy as np
from etils import epath

import jaxstyle
from experiments import binary
from jaxstyle.cli import main as cli
from jaxstyle.evaluation.judges import Judges
from jaxstyle.methods.seq2seq import base
from jaxstyle.nn.codec import Codec
from jaxstyle.nn.losses import Term
from jaxstyle.recipes import adapter, autoencoder, ns
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.runtime import hosts
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import read_corpus
from jaxstyle.text.pairs import Pair
from jaxstyle.training import checkpoints, clock, loop
from jaxstyle.training.step import Objective, adam
from tests import tiny_bart


@dataclasses.dataclass(frozen=True)
class Flags:
    job: str
    workdir: epath.Path
    model: str = ""
    data: tuple[str, ...] = ()


def fit(run, asked=lambda step: None):
    """A model that compiles at once, with a batch and random draws that differ by row."""

    def batch(step):
        asked(step)
        return np.random.default_rng(step).normal(3, 1, (8, 2)).astype(np.float32)

    def loss(params, x, context):
        noise = jax.vmap(lambda key: jax.random.normal(key, (2,)))(context.keys_B)
        return {"error": Term.mean(((params["a"] - x + noise) ** 2).sum(1), x[:, 0] > 2)}

    return loop.train({"a": np.zeros(2, np.float32)}, [Objective(loss, adam(0.2))], batch, run)["a"]


@mock.patch.dict(os.environ, JAXSTYLE_PRECISION="float32")
def weights(data):
    settings = autoencoder.Settings(size=16, vector_size=24)
    _, params, objective, stream = autoencoder.prepare(data, settings)
    return loop.train(params, [objective], stream, loop.Run(10))


@mock.patch.dict(os.environ, JAXSTYLE_PRECISION="float32")
def adapted(folder):
    """Some of an adapter, after the few steps that a deadline in the past allows."""
    rows = zip(*tiny_bart.pairs("tense", 60).values(), strict=True)
    pairs = [Pair(old, new, "past", "present") for old, new in rows]
    settings = adapter.Settings(rank=2, rows=4, learning_rate=1e-4)
    params = adapter.train(
        base.find(folder), ["past", "present"], pairs, settings, deadline=clock.Deadline(0)
    )
    return {name: params[name] for name in ("targets", "hint")}


def moments(data, model):
    return ns.fit(data, model.methods["ns"].codec, [0, 0.5])[1].moments


def texts(data):
    return [text.capitalize() for text in data.corpus.dev.sentences[:6]] + ["", "Crème ✓"]


def rewrites(data, model):
    return " ".join(
        str((each.text, each.edits, each.status))
        for method in ("edit", "ns")
        for each in model.rewrite(texts(data), "positive", method=method)
    )


def report(flags, **results):
    """Each host tells what it saw."""
    path = flags.workdir / f"{flags.job}.{hosts.index()}"
    path.write_bytes(flax.serialization.to_bytes(results))


def refusal(work):
    try:
        work()
    except UserError as error:
        return str(error)


def start(flags):
    data, model = WordCorpus.of(read_corpus(flags.data)), jaxstyle.load(flags.model)
    encode = Codec.encode_batches
    with mock.patch.object(Codec, "encode_batches", autospec=True, side_effect=encode) as spy:
        fitted = moments(data, model)

    words = Judges(data.corpus).vocabulary.words
    # The second host's clock runs ten times as fast.
    with mock.patch.object(clock, "time") as own:
        own.monotonic = lambda: time.monotonic() * (1 + 9 * hosts.index())
        timed = fit(loop.Run(60, 0.0001, flags.workdir / "timed", save_seconds=0.01))

    model.save(flags.workdir / "model")
    binary.write_results(flags.workdir / "results", {"host": float(hosts.index())}, 0)
    with mock.patch.object(hosts, "_options", dict):  # They have joined already.
        path = flags.workdir / ("gone" if hosts.index() else "input.txt")
        status = cli.main(
            ["transfer", f"--model={flags.model}", "--to=positive", f"--input={path}"]
        )
    report(
        flags,
        weights=weights(data),
        adapted=adapted(flags.workdir / "base"),
        moments=fitted,
        encoded=[len(call.args[1]) for call in spy.call_args_list],
        rewrites=rewrites(data, model),
        words=len(words),
        timed=timed,
        status=status,
        too_long=refusal(lambda: model.rewrite(["Fine.", "x" * 10**7], "positive")),
        unlike=refusal(lambda: checkpoints.claim(flags.workdir / "unlike", {"n": hosts.index()})),
    )
    killed = loop.Run(100, folder=flags.workdir / "killed", save_seconds=0)
    fit(killed, lambda step: step == 70 and hosts.index() == 1 and os.kill(os.getpid(), 9))


def restart(flags):
    asked = []
    a = fit(loop.Run(100, folder=flags.workdir / "killed"), asked.append)
    report(flags, a=a, asked=np.array(asked[1:]))
    checkpoints.claim(flags.workdir, {})


if __name__ == "__main__":
    from jax._src.lib import _jax

    # Gloo would listen on the address of the machine's name.
    gloo = functools.partial(_jax.make_gloo_tcp_collectives, hostname="127.0.0.1")
    _jax.make_gloo_tcp_collectives = gloo
    binary.main(lambda flags: {"start": start, "restart": restart}[flags.job](flags), Flags)
