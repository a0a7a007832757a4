"""Tries added styles on examples that were held back, and says how they fared."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from jaxstyle.methods import gate, outlook, rewriting
from jaxstyle.methods.interface import Method, Move, Options, Sentence
from jaxstyle.methods.results import Brief, Rewrite
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import protection

_HELD_OUT, _RUNS = 50, 5  # Sentences of each style at most, and the runs that they are taken in.
_SAMPLES = 3  # Of each style.
_ENOUGH = 20  # Fewer held-out sentences cannot condemn a style.


class Trial(NamedTuple):
    """The figures, which a model stores, and the samples, which are the user's text."""

    figures: dict[str, Any]
    samples: list[dict[str, str]]
    useless: bool = False


def run(
    name: str,
    method: Method,
    examples: Mapping[str, Sequence[Sentence]],
    styles: tuple[str, ...],
    options: Options,
) -> Trial:
    """Adds most of the examples to a method that lacks their styles, and rewrites the rest.

    Each style is given the held-out examples of another. If there is no other, its own are
    rewritten out of the style and then back, and one that cannot leave has failed.
    """
    held = {}
    for style, own in examples.items():
        held[style], rest = _split(own)
        try:
            method = method.with_style(style, rest) or method
        except UserError:  # Too few are left.
            return Trial({"sentences": 0}, [])
    bar, patterns = gate.of(name), protection.compiled(None)

    def rewrite(texts: list[str], source: str, target: str, bar: gate.Gate = bar) -> list[Rewrite]:
        brief = Brief(name, [Move(styles, source, target)], bar, 0)
        return rewriting.rewrite(method, texts, brief, options, patterns)

    results = []
    samples: list[dict[str, str]] = []
    for source, target in zip(held, [*held][1:] + [*held][:1], strict=True):
        texts, stuck = [each.text for each in held[source]], []
        if source == target:
            source = next(other for other in styles if other != target)
            left = rewrite(texts, target, source, bar._replace(min_quality=0))
            texts = [each.text for each in left if each.edits]
            stuck = [each for each in left if not each.edits]
        found = rewrite(texts, source, target)
        results += found + stuck
        samples += map(outlook.sample, texts[:_SAMPLES], found)
    recognised = np.mean(
        [
            np.mean(method.classify(own, styles).argmax(1) == styles.index(s))
            for s, own in held.items()
        ]
    )
    return _judged(results, float(recognised), 1 / len(styles), samples)


def _split(examples: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """Up to a fifth of the examples, and those that repeat none of them.

    They are taken in runs at the same places of each style, so that where the examples are
    paraphrases of one another, a held-out sentence's counterparts are held out too.
    """
    count = min(max(len(examples) // 5, 1), _HELD_OUT)
    held = {each.text: each for n, each in enumerate(examples) if n * _RUNS % len(examples) < count}
    return list(held.values()), [each for each in examples if each.text not in held]


def _judged(
    results: Sequence[Rewrite], recognised: float, chance: float, samples: list[dict[str, str]]
) -> Trial:
    """A style is useless if it is told no better than by chance, or no bar would let it write."""
    figures = {**outlook.shares(results), "sentences": len(results), "recognised": 100 * recognised}
    skill = (recognised - chance) / (1 - chance)
    found = sum(each.quality > 0 for each in results) / len(results)
    useless = len(results) >= _ENOUGH and (skill < 0.1 or found < 0.05)
    poor = useless or skill < 0.4 or outlook.is_poor(figures)
    return Trial({**figures, "poor": poor}, samples, useless)
