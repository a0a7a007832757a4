"""The corpora and sources whose rewrites were read to fit the joint score. None is a test set's."""

import pathlib
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from experiments.starter import corpora, written
from experiments.starter.tasks import columns
from jaxstyle.evaluation.task import Direction, normalize
from jaxstyle.text.corpus import Corpus, Split, read_corpus

# Small model-written corpora, each named by its target. They teach the score to go by what a corpus
# tells of its styles, and those that are never fitted on check that it does.
STYLES = pathlib.Path(__file__).parent / "styles.csv"
OTHER, UNSEEN = "other styles", "unseen styles"
_UNSEEN = ("third person", "passive", "polite", "archaic")
# The kind of each task, and the number of its sources.
TASKS = {
    "yelp": ("sentiment", 1100),
    "amazon": ("sentiment", 600),
    "film": ("sentiment", 200),
    "yelp_tense": ("tense", 300),
    "written_tense": ("tense", 250),
    "formality": ("formality", 800),
    "paradetox": ("detoxification", 750),
} | {to: (UNSEEN if to in _UNSEEN else OTHER, 80) for to in columns(STYLES)["to"]}
_MOST_WORDS = 26
_Pairs = Sequence[tuple[str, str]]


class Task(NamedTuple):
    """A corpus whose dev split holds the sources, and the rewrites that it has of them."""

    corpus: Corpus
    sources: Mapping[Direction, list[str]]
    known: Mapping[str, list[str]]


def load(data: pathlib.Path, name: str) -> Task:
    kind, count = TASKS[name]
    if kind in (OTHER, UNSEEN):
        rows = [row for row in zip(*columns(STYLES).values(), strict=True) if row[1] == name]
        own = [row[2:] for row in rows]
        return _paired(rows[0][:2], own, own[:count], count, 0)
    if name in ("yelp", "amazon", "yelp_tense"):
        corpus = read_corpus([data / name])
        (styles,) = corpus.attributes.values()
        ways = Direction(*styles), Direction(*styles[::-1])
        return Task(
            corpus, {d: _drawn(corpus.sentences("dev", d[0]), count // 2) for d in ways}, {}
        )
    if name == "film":  # The second half of its dev is the starter's test.
        train, dev = (_table(data / f"imdb_pairs/{split}.csv") for split in ("train", "dev"))
        return _paired(("negative", "positive"), train, dev[: len(dev) // 2], count, 1 / 2)
    if name == "paradetox":
        train, dev = (_table(data / f"paradetox/{split}.csv") for split in ("train", "dev"))
        return _paired(("toxic", "nontoxic"), train, dev + train[:600], count, 0)
    styles = ("informal", "formal") if name == "formality" else ("past", "present")
    pairs = _written(data, styles)
    return _paired(styles, pairs, pairs, count, 1 / 4 if name == "formality" else 1 / 2)


def _table(path: pathlib.Path) -> list[tuple[str, str]]:
    return list(zip(*columns(path).values(), strict=True))


def _written(data: pathlib.Path, styles: tuple[str, str]) -> _Pairs:
    """The starter's model-written pairs of two styles, on invented sentences and those of EWT."""
    real = {written.digest(each): each for each in corpora.training_sentences("ud_ewt", data)}
    paths = sorted(written.FOLDER.glob("*.csv"))
    return [
        (row.source, row.rewrite) if row.style == styles[0] else (row.rewrite, row.source)
        for path in paths
        for row in written.read(path, real)[0]
        if {row.style, row.to} == set(styles)
    ]


def _drawn(sentences: Iterable[str], count: int) -> list[str]:
    short = [each for each in dict.fromkeys(sentences) if 3 <= len(each.split()) <= _MOST_WORDS]
    return [short[n] for n in np.random.default_rng(16).permutation(len(short))[:count]]


def _paired(styles: tuple[str, str], train: _Pairs, pool: _Pairs, count: int, back: float) -> Task:
    """Draws sources from `pool`, a share of them to go `back`. Their pairs leave `train`."""
    train, pool = ([(normalize(a), normalize(b)) for a, b in each] for each in (train, pool))
    pool = [(a, b) for a, b in pool if a != b]
    firsts = _drawn((a for a, _ in pool), count - round(back * count))
    seconds = _drawn((b for a, b in pool if a not in firsts), round(back * count))
    known: dict[str, list[str]] = {source: [] for source in firsts + seconds}
    dev = [(a, b) for a, b in pool if a in known or b in known]
    for a, b in dev:
        known.get(a, []).append(b)
        known.get(b, []).append(a)
    held = {side for pair in dev for side in pair}
    kept = [(a, b) for a, b in train if a != b and held.isdisjoint((a, b))]
    corpus = Corpus({"style": styles}, _split(kept), _split(dev), _split([]))
    ways = {Direction(*styles): firsts, Direction(*styles[::-1]): seconds}
    return Task(corpus, {d: own for d, own in ways.items() if own}, known)


def _split(pairs: _Pairs) -> Split:
    labels = {side: label for pair in pairs for label, side in enumerate(pair)}
    return Split(list(labels), np.array([*labels.values()], np.int32).reshape(-1, 1))
