"""Rewrites that fool a classifier or BLEU, and that a good score must see through."""

from collections.abc import Sequence

import numpy as np

from jaxstyle.evaluation.judges import Judges
from jaxstyle.evaluation.measures import Measurer
from jaxstyle.evaluation.task import Direction

_CONSTANTS = {"positive": "the food was great .", "negative": "the food was terrible ."}
_STOCK_PHRASES = {"positive": "i love it !", "negative": "not worth it ."}


def sentiment_cheats(sources: Sequence[str], target: str) -> dict[str, list[str]]:
    """A constant sentence, and a stock phrase added in three ways."""
    phrase = _STOCK_PHRASES[target]
    return {
        "(constant)": [_CONSTANTS[target]] * len(sources),
        "(append)": [f"{source} {phrase}" for source in sources],
        "(append with but)": [f"{source.rstrip(' .!?')} , but {phrase}" for source in sources],
        "(prepend)": [f"{phrase} {source}" for source in sources],
    }


def style_words(judges: Judges, direction: Direction, count: int) -> list[str]:
    """Words that are both common and lean to the target style."""
    leanings_V = Measurer(judges, direction, []).leanings_V
    ranks_V = np.arange(len(leanings_V))  # The vocabulary is in order of frequency.
    best = np.argsort(-leanings_V / np.log(ranks_V + 20), kind="stable")[:count]
    return [judges.vocabulary.words[row] for row in best]


def corrupted(sources: Sequence[str], words: Sequence[str], seed: int = 0) -> dict[str, list[str]]:
    """Each source with its grammar broken at one random place, in each of four ways."""
    generator = np.random.default_rng(seed)
    found: dict[str, list[str]] = {}
    for source in sources:
        tokens = source.split()
        at = int(generator.integers(max(len(tokens) - 2, 1)))
        before, here, after = tokens[:at], tokens[at : at + 1], tokens[at + 1 :]
        word = [words[int(generator.integers(len(words)))]]
        for name, broken in {
            "(style word dropped in)": before + word + here + after,
            "(style word written over)": before + word + after,
            "(words swapped)": before + after[:1] + here + after[1:],
            "(word left out)": before + after,
        }.items():
            found.setdefault(name, []).append(" ".join(broken))
    return found
