"""Systems of many kinds, good and bad, whose rewrites are read to fit the joint score."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

import jaxstyle
from experiments.scoring import cheats
from experiments.scoring.tasks import Task
from jaxstyle.evaluation import baselines
from jaxstyle.evaluation.judges import Judges
from jaxstyle.evaluation.measures import Measurer
from jaxstyle.evaluation.task import Direction, normalize, prose

Rewrites = Iterator[tuple[str, str, str]]  # The system, the source and the rewrite.

# Each setting of the starter, and the share of the sources that it rewrites.
_OURS: dict[str, tuple[dict[str, Any], float]] = {
    "seq2seq": ({"method": "seq2seq"}, 0.8),
    "seq2seq, runner-up": ({"method": "seq2seq", "beam": 2, "n_best": 2}, 0.35),
    "edit": ({"method": "edit"}, 0.7),
    "edit, strong": ({"method": "edit", "strength": 2.0}, 0.25),
    "ns": ({"method": "ns"}, 0.5),
}
_EXAMPLES = 2000
_LEANING = np.log(3.0)


def some(sources: Sequence[str], share: float, name: str) -> list[str]:
    """A share of the sources, which is another for each name."""
    drawn_N = np.random.default_rng(list(name.encode())).random(len(sources))
    return [source for source, draw in zip(sources, drawn_N, strict=True) if draw < share]


def ours(task: Task) -> Rewrites:
    """The starter's methods with no gate. Edit and NS learn any new style from examples."""
    starter, (styles,) = jaxstyle.load(), task.corpus.attributes.values()
    added, names = starter, dict(zip(styles, styles, strict=True))
    if styles[1] in ("formal", "nontoxic"):
        names = {style: f"own_{style}" for style in styles}
        examples = {names[s]: task.corpus.sentences("train", s)[:_EXAMPLES] for s in styles}
        added = starter.add_styles(examples, "own")
    for direction, sources in task.sources.items():
        for name, (options, share) in _OURS.items():
            model, to = added, names[direction.target]
            if options["method"] == "seq2seq":
                model, to = starter, direction.target
            own = some(sources, share, name)
            results = model.rewrite(map(prose, own), to, min_quality=0, **options)
            for source, result in zip(own, results, strict=True):
                yield name, source, normalize([result.text, *result.alternatives][-1])


def simple(task: Task, judges: Judges, direction: Direction) -> Rewrites:
    """After the baselines of Li et al. (2018), with cheats and broken copies."""
    sources = task.sources[direction]
    pool = task.corpus.sentences("train", direction.target)
    words = cheats.style_words(judges, direction, 200)
    stock = sorted((each for each in pool[:5000] if _has(each, words)), key=len)[:200]
    rng = np.random.default_rng(0)
    phrases = [stock[n] for n in rng.integers(len(stock), size=len(sources))]
    both = list(zip(sources, phrases, strict=True))
    swaps = _swaps(judges, direction, words)
    made = {
        "delete": ([_swapped(s, dict.fromkeys(swaps, "")) for s in sources], 0.2),
        "swap": ([_swapped(s, swaps) for s in sources], 0.3),
        "retrieve": (baselines.retrieve(sources, pool, judges.vocabulary, judges.lexicon(0)), 0.15),
        "stock phrase": (phrases, 0.08),
        "append": ([f"{s} {p}" for s, p in both], 0.04),
        "append with but": ([f"{s.rstrip(' .!?')} , but {p}" for s, p in both], 0.04),
        "prepend": ([f"{p} {s}" for s, p in both], 0.03),
    }
    made |= {name: (own, 0.03) for name, own in cheats.corrupted(sources, words[:30]).items()}
    for name, (rewrites, share) in made.items():
        chosen = set(some(sources, share, name))
        yield from ((name, s, r) for s, r in zip(sources, rewrites, strict=True) if s in chosen)


def broken(good: Sequence[tuple[str, str]], words: Sequence[str]) -> Rewrites:
    """Mostly right rewrites, each with a fault put in."""
    sources, rewrites = zip(*good, strict=True)
    for name, own in cheats.corrupted(rewrites, words, seed=1).items():
        chosen = set(some(sources, 0.08, f"broken {name}"))
        yield from (("broken", s, r) for s, r in zip(sources, own, strict=True) if s in chosen)


def _has(sentence: str, words: Sequence[str]) -> bool:
    return not set(sentence.split()).isdisjoint(words)


def _swaps(judges: Judges, direction: Direction, words: Sequence[str]) -> dict[str, str]:
    """For each word that leans to the source style, the nearest of `words` by its vector."""
    leanings_V, vectors = Measurer(judges, direction, []).leanings_V, judges.vectors
    units_VxD = vectors.table_VxD / np.linalg.norm(vectors.table_VxD, axis=1, keepdims=True)
    rows = np.flatnonzero(leanings_V < -_LEANING)
    nearest = (units_VxD[rows] @ units_VxD[judges.vocabulary.encode(words)].T).argmax(axis=1)
    return {judges.vocabulary.words[row]: words[n] for row, n in zip(rows, nearest, strict=True)}


def _swapped(sentence: str, swaps: dict[str, str]) -> str:
    return " ".join(filter(None, (swaps.get(word, word) for word in sentence.split())))
