"""A quick look at how well a new model rewrites held-out sentences."""

import collections
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from jaxstyle.methods.words import WordMethod
from jaxstyle.metrics.overlap import BLEU
from jaxstyle.model import Model
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import tokens
from jaxstyle.text.corpus import Corpus
from jaxstyle.training import clock

_DEV_SENTENCES = 500  # In each direction, at most.
_ROUND = 25  # Sentences in each direction between two looks at the clock, at first.
_JUDGE_SENTENCES = 10_000  # Of each style.
_SAMPLES, _SAMPLES_A_DIRECTION = 12, 3


class _Direction(NamedTuple):
    source: str
    target: str
    method: str
    texts: list[str]
    rewrites: list[str]


def measure(model: Model, corpus: Corpus, deadline: clock.Deadline | None = None) -> dict[str, Any]:
    """Dev figures in percent, with samples and a verdict; nothing if the deadline has passed.

    Naive Bayes is the judge, and a rough one: `jaxstyle evaluate` gives figures to publish.
    """
    if deadline and deadline.left() <= 0:
        return {}
    judges = {name: _judge(corpus, name) for name in corpus.attributes}
    judge_of = {s: judges[name] for name, styles in corpus.attributes.items() for s in styles}
    directions = _directions(model, corpus)
    _rewrite(model, directions, deadline)
    real, moved, unknown, samples, sources, rewrites = [], [], [], [], [], []
    for source, target, name, texts, outputs in directions:
        before, after = (list(map(tokens.words, each[: len(outputs)])) for each in (texts, outputs))
        real += [judge_of[source](words) == source for words in before]
        moved += [judge_of[source](words) == target for words in after]
        sources += [" ".join(words) for words in before]
        rewrites += [" ".join(words) for words in after]
        if isinstance(method := model.methods[name], WordMethod):
            unknown += [word not in method.vocabulary for words in before for word in words]
        pairs = zip(texts, outputs[:_SAMPLES_A_DIRECTION], strict=False)
        samples += [{"to": target, "source": text, "rewrite": output} for text, output in pairs]
    if not sources:
        return {}
    figures = {
        "sentences": len(sources),
        "judge accuracy": _percent(real),
        "accuracy": _percent(moved),
        "bleu": BLEU.of(rewrites, sources),
        "unchanged": _percent([a == b for a, b in zip(sources, rewrites, strict=True)]),
        "unknown words": _percent(unknown),
    }
    poor = figures["judge accuracy"] < 70 or figures["accuracy"] < 60 or figures["bleu"] < 40
    # Too little text for its vocabulary gives broken sentences, which a classifier still accepts.
    poor |= figures["unknown words"] > 10
    return {**figures, "poor": poor, "samples": samples[:_SAMPLES]}


def _percent(flags: Sequence[bool]) -> float:
    return 100 * sum(flags) / max(len(flags), 1)


def _directions(model: Model, corpus: Corpus) -> list[_Direction]:
    """Those that the model has learnt and dev has sentences for."""
    directions = []
    for styles in corpus.attributes.values():
        for source, target in itertools.permutations(styles, 2):
            try:
                method = model.method_for(target, source)
            except UserError:
                continue
            if texts := corpus.raw_sentences("dev", source)[:_DEV_SENTENCES]:
                directions.append(_Direction(source, target, method, texts, []))
    return directions


def _rewrite(model: Model, directions: list[_Direction], deadline: clock.Deadline | None) -> None:
    """Fills in the rewrites, in rounds that double in size for as long as one more would fit."""
    size = _ROUND
    while any(len(each.rewrites) < len(each.texts) for each in directions):
        start = clock.now()
        for source, target, _, texts, rewrites in directions:
            rewrites += model.transfer(texts[len(rewrites) :][:size], target, source=source)
        if deadline and deadline.left() < 2 * (clock.now() - start):
            return
        size *= 2


def _judge(corpus: Corpus, attribute: str) -> Callable[[list[str]], str]:
    """Naive Bayes over which words and pairs of words a sentence has."""

    def features(words: list[str]) -> list[Any]:
        return list(dict.fromkeys([*words, *itertools.pairwise(words)]))

    styles, counts = corpus.attributes[attribute], []
    for style in styles:
        sentences = corpus.sentences("train", style)
        drawn = sentences[:: max(1, math.ceil(len(sentences) / _JUDGE_SENTENCES))]
        counts.append(collections.Counter(f for each in drawn for f in features(each.split())))
    known = set().union(*counts)
    log_totals_S = np.log([own.total() + len(known) for own in counts])

    def likeliest(words: list[str]) -> str:
        seen = [each for each in features(words) if each in known]
        matches_S = np.log1p([[own[each] for each in seen] for own in counts]).sum(1)
        return styles[np.argmax(matches_S - len(seen) * log_totals_S)]

    return likeliest
