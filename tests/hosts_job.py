"""A binary that test_hosts.py runs as several hosts, and whose parts it repeats alone."""

import contextlib
import dataclasses
import functools
import gc
import json
import os
import pathlib
import time
from unittest import mock

import flax.serialization
import jax
import numpy as np
from etils import epath

import jaxstyle
from experiments import binary
from experiments.style_matrix import table_2
from jaxstyle.cli import main as cli
from jaxstyle.evaluation import judges
from jaxstyle.methods.seq2seq import base
from jaxstyle.nn.batches import Batches
from jaxstyle.nn.codec import Codec
from jaxstyle.nn.losses import Term
from jaxstyle.recipes import adapter, autoencoder, cross_aligned, ns
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.runtime import hosts
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import read_corpus
from jaxstyle.text.pairs import Pair
from jaxstyle.training import checkpoints, clock, loop
from jaxstyle.training.step import Objective, adam
from tests import tiny_bart

MODEL = pathlib.Path(__file__).parent / "stored" / "bundle_2"
# Of that model's shape, so that the two share compiled code. A batch is two shards.
AUTOENCODER = autoencoder.Settings(size=32, vector_size=16, rows=128, epochs=1.0)
# With the autoencoder's word vectors, so that none are trained.
JUDGES = judges.JudgeSettings(min_count=2, vector_size=16, filters=2, min_steps=4, epochs=0)


@dataclasses.dataclass(frozen=True)
class Flags:
    job: str
    workdir: epath.Path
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


def spied(owner, name):
    return mock.patch.object(owner, name, autospec=True, side_effect=getattr(owner, name))


@mock.patch.object(autoencoder, "dev_report", lambda *_: None)
def weights(data):
    return autoencoder.train(data, AUTOENCODER).params


@mock.patch.object(judges, "JudgeSettings", lambda: JUDGES)
@mock.patch.object(autoencoder, "dev_report", lambda *_: None)
def paper(flags):
    """Table 2 of the style-matrix paper: its scores, its weights and the rows that were drawn."""
    shape = {name: getattr(AUTOENCODER, name) for name in ("size", "vector_size", "rows", "epochs")}
    search = {"cells": ("gru",), "drop_rates": (0.0,), "scales": (), "dev_sentences": 4}
    own = table_2.Flags(data=list(flags.data), workdir=flags.workdir / "paper", **shape, **search)
    with (
        spied(Batches, "shard") as shard,
        spied(ns, "fit") as fitting,
        contextlib.redirect_stdout(None),
    ):
        cells = table_2.run(own)["cells"]
    calls = [call.args for call in shard.call_args_list]
    return {
        "cells": json.dumps(cells),
        "weights": fitting.call_args.args[1].params,
        "drawn": np.array([rows for stream, step, rows in calls if step and stream.rows == 128]),
    }


class Lengths:
    """A frozen encoder that gives a sentence's length and first word, and counts its work."""

    size, read = 2, 0

    def encode(self, data):
        self.read += len(data)
        return np.stack([data.lengths, data.ids[data.offsets[:-1]]], axis=1)


def frozen(data):
    """This host's rows of a batch with a frozen encoder's vectors, and what it took to get them."""
    stream = cross_aligned.Stream(data, cross_aligned.Settings(), 0, Lengths())
    z = stream.part(3, hosts.share(range(stream.rows))).z_BxKxD
    return {"z": z, "read": stream.encoder.read, "held": len(stream.vectors.held_NxD)}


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
    data, model = WordCorpus.of(read_corpus(flags.data)), jaxstyle.load(MODEL)
    with spied(Codec, "encode_batches") as spy:
        fitted = moments(data, model)

    # The second host's clock runs ten times as fast.
    with mock.patch.object(clock, "time") as own:
        own.monotonic = lambda: time.monotonic() * (1 + 9 * hosts.index())
        timed = fit(loop.Run(60, 0.0001, flags.workdir / "timed", save_seconds=0.01))

    model.save(flags.workdir / "model")
    binary.write_results(flags.workdir / "results", {"host": float(hosts.index())}, 0)
    with mock.patch.object(hosts, "_options", dict):  # They have joined already.
        path = flags.workdir / ("gone" if hosts.index() else "input.txt")
        status = cli.main(["transfer", f"--model={MODEL}", "--to=positive", f"--input={path}"])
    report(
        flags,
        paper=paper(flags),
        frozen=frozen(data),
        adapted=adapted(flags.workdir / "base"),
        moments=fitted,
        encoded=[len(call.args[1]) for call in spy.call_args_list],
        rewrites=rewrites(data, model),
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

    gc.set_threshold(50_000)  # Tracing makes many objects and few cycles.
    # Gloo would listen on the address of the machine's name.
    gloo = functools.partial(_jax.make_gloo_tcp_collectives, hostname="127.0.0.1")
    _jax.make_gloo_tcp_collectives = gloo
    binary.main(lambda flags: {"start": start, "restart": restart}[flags.job](flags), Flags)
