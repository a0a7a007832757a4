"""Table 2: how well a probe tells the source style from z, with two controls.

The released encoder is told the source style, so a probe may read that label and not the text.
"Withheld" gives the encoder the mean of the two style vectors. "Shuffled" trains the probe on
shuffled labels, and should find nothing.
"""

import dataclasses
import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from experiments import binary
from experiments.style_versus_content import models, probe
from experiments.style_versus_content.table_1 import PAIRS
from jaxstyle.methods.adversarial.method import Adversarial
from jaxstyle.methods.edit.editor import Editor
from jaxstyle.methods.edit.infiller import Infiller
from jaxstyle.methods.ns.method import NS
from jaxstyle.methods.words import WordMethod
from jaxstyle.metrics import bootstrap
from jaxstyle.model import Model
from jaxstyle.nn import packed
from jaxstyle.nn.batches import Batch, Encoded, by_sentence, in_order

_percentages = functools.partial(bootstrap.percentages, resamples=1000, seed=0)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(models.Compared):
    """Table 2.

    Attributes:
        probe_sentences: The most training sentences of each style; both styles get as many.
        probe_size: Of the probe's hidden layer.
        probe_epochs: Its passes over them.
    """

    probe_sentences: int = 20_000
    probe_size: int = 128
    probe_epochs: float = 8.0


@functools.partial(jax.jit, static_argnums=0)
def _editor_states(module: Infiller, params: Any, batch: Batch) -> jax.Array:
    """The editor has no z. The last states of its two GRUs are the nearest thing."""
    net, tokens = module.bind({"params": params}), batch.tokens_BxT.T
    forward, backward = net.read(tokens, tokens, net.tables())
    ends = (packed.at(forward, batch.ends_BxK), packed.at(backward, batch.starts_BxK))
    return jnp.concatenate(ends, axis=-1)


def _vectors(model: Model, sentences: list[str], told: str | None) -> np.ndarray:
    (method,) = model.methods.values()
    assert isinstance(method, WordMethod)
    data = Encoded.from_text(sentences, method.vocabulary)
    if isinstance(method, Editor):
        states = functools.partial(_editor_states, method.module, jax.device_put(method.params))
        return by_sentence(((batch, states(batch)) for batch in in_order(data)), len(data))
    if isinstance(method, NS):
        return method.codec.encode(data)
    assert isinstance(method, Adversarial)
    return method.encode(data, told)


def _hits(flags: Flags, model: Model, *splits: dict[str, list[str]]) -> dict[str, np.ndarray]:
    """Which held-out sentences the probe gets right, under each condition."""

    def vectors(told: bool) -> list[np.ndarray]:
        return [
            np.concatenate([_vectors(model, own, s if told else None) for s, own in split.items()])
            for split in splits
        ]

    known, wanted = (np.repeat([0, 1], list(map(len, split.values()))) for split in splits)

    def hits(z: list[np.ndarray], labels: np.ndarray) -> np.ndarray:
        shape = (flags.probe_size, flags.probe_epochs, flags.seed)
        return probe.train(z[0], labels, *shape)(z[1]) == wanted

    told = vectors(True)
    found = {"told": hits(told, known)}
    # An encoder that takes no label has none to withhold.
    labelled = "adversarial" in model.methods and not models.described(model)["encoder"]
    found["withheld"] = hits(vectors(False), known) if labelled else found["told"]
    return found | {"shuffled": hits(told, np.random.default_rng(flags.seed).permutation(known))}


def run(flags: Flags) -> dict[str, Any]:
    study = models.Study(flags)
    styles, split = study.data.only_styles(2), study.corpus.final_split
    train, held = (
        {style: study.corpus.sentences(name, style) for style in styles}
        for name in ("train", split)
    )
    rng, count = (
        np.random.default_rng(flags.seed),
        min(flags.probe_sentences, *map(len, train.values())),
    )
    train = {s: [own[n] for n in rng.permutation(len(own))[:count]] for s, own in train.items()}
    rows = study.compared()
    hits = {name: _hits(flags, model, train, held) for name, model in rows.items()}
    results = {
        "split": split,
        "systems": {name: _percentages(hits[name]) | models.described(rows[name]) for name in rows},
        "differences": {
            new: {"from": old}
            | _percentages({key: 1.0 * hits[new][key] - hits[old][key] for key in hits[new]})
            for new, old in PAIRS
            if new in rows and old in rows
        },
    }
    return study.finish(binary.named("table_2", study.corpus), study.corpus, results)


if __name__ == "__main__":
    binary.main(run, Flags)
