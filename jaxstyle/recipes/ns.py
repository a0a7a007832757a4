"""Fitting each style's operators to a trained autoencoder (Huang et al., sections 3.1 and 4.3)."""

import dataclasses
import functools
from collections.abc import Sequence

import numpy as np

from jaxstyle import style
from jaxstyle.methods.interface import BACKGROUND
from jaxstyle.methods.ns.method import NS
from jaxstyle.nn.batches import Encoded, by_sentence
from jaxstyle.nn.codec import Codec
from jaxstyle.nn.heads import split_heads
from jaxstyle.recipes import autoencoder, editor
from jaxstyle.recipes.job import Job
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.runtime import hosts
from jaxstyle.runtime.errors import UserError

SHARE = 0.3
SCALE = 1.6  # The plain map changes the style of under half of the sentences.


def learn(job: Job) -> NS:
    edit = editor.sized(job.words)  # The two share their word vectors.
    settings = autoencoder.Settings(
        size=192, vector_size=edit.vector_size, epochs=1.5 * edit.epochs
    )
    job.record["autoencoder"] = dataclasses.asdict(settings)
    folder, reads = job.folder / "autoencoder", len(job.sample.train)
    codec = autoencoder.train(job.words, settings, folder, job.seed, job.deadline, reads)
    return dataclasses.replace(fit(job.sample, codec)[0], words=job.words.words, scale=SCALE)


def fit(data: WordCorpus, codec: Codec, drop_rates: Sequence[float] = (0.0,)) -> list[NS]:
    """The method at each drop rate, in two streaming passes over the training sentences.

    A drop rate leaves out that share of each style: the sentences of which the autoencoder's own
    classifier is least sure. Each host encodes only its share.
    """
    if not all(0 <= rate < 1 for rate in drop_rates):
        raise UserError(f"Drop rates must be at least 0 and under 1, but are {list(drop_rates)}.")
    rates = np.unique(drop_rates)
    own = hosts.share(range(len(data.train)))
    sentences = data.train.part(own.start, own.stop)
    bands_NxA = _bands(data, sentences, codec, rates)
    labels_NxA = data.corpus.train.labels_NxA
    empty = style.moments(np.zeros((0, codec.module.architecture.size)))
    names = [
        (a, s, name)
        for a, each in enumerate(data.corpus.attributes.values())
        for s, name in enumerate(each)
    ]
    seen = {name: [empty] * len(rates) for *_, name in names}
    everything = empty
    for batch, z in codec.encode_batches(sentences, rows=1024):
        used = batch.index_BxK >= 0
        z_NxD, index = np.asarray(z)[used], own.start + batch.index_BxK[used]
        everything = style.merge(everything, style.moments(z_NxD))
        for a, s, name in names:
            for band, old in enumerate(seen[name]):
                chosen = (labels_NxA[index, a] == s) & (bands_NxA[index, a] == band)
                seen[name][band] = style.merge(old, style.moments(z_NxD[chosen]))
    seen = {name: list(map(over_hosts, bands)) for name, bands in seen.items()}
    everything = over_hosts(everything)

    def method(band: int) -> NS:
        kept = {name: functools.reduce(style.merge, bands[band:]) for name, bands in seen.items()}
        fitted = {name: style.fit(each) for name, each in (kept | {BACKGROUND: everything}).items()}
        heads = tuple(data.corpus.attributes.values()) if codec.module.style_counts else ()
        return NS(
            data.words, codec, heads, {name: (s.mean, s.covariance) for name, s in fitted.items()}
        )

    return [method(band) for band in rates.searchsorted(drop_rates)]


def over_hosts(own: style.Moments) -> style.Moments:
    """The moments of all hosts' vectors together, merged in float64."""
    parts = hosts.gather(lambda: vars(own))
    return functools.reduce(style.merge, (style.Moments(**part) for part in parts))


def _bands(data: WordCorpus, own: Encoded, codec: Codec, rates: np.ndarray) -> np.ndarray:
    """The last of the rising drop rates that each sentence survives, for each attribute."""
    labels_NxA = data.corpus.train.labels_NxA
    bands_NxA = np.zeros_like(labels_NxA)
    if not rates.any():
        return bands_NxA
    if not codec.module.style_counts:
        raise UserError("Dropping sentences needs the classifier: set its weight above 0.")
    batches = codec.encode_batches(own)
    chances = ((batch, np.concatenate(codec.classify(z), axis=-1)) for batch, z in batches)
    parts = hosts.gather(lambda: by_sentence(chances, len(own)))
    columns = split_heads(np.concatenate(parts), data.style_counts)
    for a, log_chances in enumerate(columns):
        for s in range(log_chances.shape[1]):
            rows = np.flatnonzero(labels_NxA[:, a] == s)
            # The others' chance keeps its digits where the style's own has rounded to 1.
            doubt = np.logaddexp.reduce(np.delete(log_chances[rows], s, axis=1), axis=1)
            ranks = np.argsort(np.argsort(-doubt, kind="stable"))
            bands_NxA[rows, a] = np.floor(rates * (len(rows) - 1)).searchsorted(ranks, "right") - 1
    return bands_NxA
