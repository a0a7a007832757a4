"""Trains the starter's adapter: on public pairs, then on each round of written ones."""

import itertools
import json
import pathlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from experiments.starter import corpora, lessons, written
from experiments.starter.written import Written
from jaxstyle.methods.seq2seq import base, classifier
from jaxstyle.methods.seq2seq.method import Seq2Seq
from jaxstyle.nn.losses import Params
from jaxstyle.recipes import adapter
from jaxstyle.text.pairs import Pair
from jaxstyle.training import clock

PUBLIC = {"paradetox": 3500, "imdb_pairs": 3000}  # The pairs drawn for round 0.


class Round(NamedTuple):
    """One pass over pairs/round_N.csv, some made tense pairs, and a share of the earlier files."""

    tense: range
    again: float
    learning_rate: float


ROUNDS = [
    Round(range(4500), 0.0, 1e-3),
    Round(range(4500, 6500), 0.05, 8e-4),
    Round(range(6500, 9000), 0.35, 7e-4),
    Round(range(500), 0.07, 3e-4),
]


def written_rounds(sentences: Iterable[str], count: int) -> list[list[Written]]:
    known = {written.digest(text): text for text in sentences}
    found = [written.read(written.FOLDER / f"round_{n + 1}.csv", known) for n in range(count)]
    if lost := sum(missing for _, missing in found):
        clock.say(f"{lost:,} written pairs are left out, as the corpora lack their sentences.")
    return [pairs for pairs, _ in found]


def tense_pairs(sentences: dict[str, list[str]], kept: pathlib.Path) -> list[Pair]:
    if not kept.exists():
        from experiments.starter import tense_examples  # Only this needs the `starter` extra.

        own = {name: each for name, each in sentences.items() if name != "paradetox"}
        kept.write_text(json.dumps(tense_examples.examples(own)))
    return list(map(Pair._make, json.loads(kept.read_text())))


def train(
    data: str | None, workdir: pathlib.Path, count: int = len(ROUNDS)
) -> tuple[Seq2Seq, dict[str, int]]:
    """The method after `count` written rounds, and each style's number of sentences. It resumes."""
    pretrained, params = base.find(), None
    sentences = {name: corpora.training_sentences(name, data) for name in corpora.FOLDERS}
    files = written_rounds(
        itertools.chain(*sentences.values(), corpora.other_sentences(data)), count
    )
    tense = tense_pairs(sentences, workdir / "tense.json")

    def passed(n: int, pairs: list[Pair], rate: float) -> Params:
        settings, folder = adapter.Settings(epochs=1, learning_rate=rate), workdir / f"round{n}"
        return adapter.train(pretrained, lessons.STYLES, pairs, settings, folder, n, params=params)

    public = [
        pair
        for name, most in PUBLIC.items()
        for pair in lessons.of_public(corpora.training_pairs(name, data), most, 0)
    ]
    params = passed(0, public, 1e-3)
    for n, (made, again, rate) in enumerate(ROUNDS[:count], 1):
        rng = np.random.default_rng(n)
        earlier = [pair for own in files[: n - 1] for pair in own if rng.random() < again]
        shown = lessons.of_written(files[n - 1] + earlier, n)
        shown += [tense[k % len(tense)] for k in made]
        params = passed(n, shown, rate)
    by_style = lessons.by_style([pair for own in files for pair in own], tense)
    weights = [
        classifier.fit([by_style[style] for style in styles], pretrained.speller)
        for styles in lessons.ATTRIBUTES.values()
    ]
    fields = lessons.STYLES, lessons.DIRECTIONS, np.hstack(weights)
    method = Seq2Seq(pretrained.name, params, *fields, keeps_verbs=True, tidy=("formal",))
    return method, {style: len(own) for style, own in by_style.items()}
