"""A quick look at how well a new model rewrites held-out sentences."""

import itertools
from typing import Any, NamedTuple

from jaxstyle.methods import METHODS, outlook
from jaxstyle.methods.results import Rewrite
from jaxstyle.methods.words import WordMethod
from jaxstyle.metrics.overlap import BLEU
from jaxstyle.model import Model
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import tokens
from jaxstyle.text.corpus import Corpus
from jaxstyle.training import clock

_DEV_SENTENCES = 500  # In each direction, at most.
_ROUND = 25  # Sentences in each direction between two looks at the clock, at first.
_SAMPLES, _SAMPLES_A_DIRECTION = 12, 3


class _Direction(NamedTuple):
    source: str
    target: str
    method: str
    texts: list[str]
    rewrites: list[Rewrite]


def measure(model: Model, corpus: Corpus, deadline: clock.Deadline | None = None) -> dict[str, Any]:
    """Dev figures in percent, with samples and a verdict; nothing if the deadline has passed.

    They are the model's own estimates: `jaxstyle evaluate` gives figures to publish.
    """
    if deadline and deadline.left() <= 0:
        return {}
    directions = _directions(model, corpus)
    _rewrite(model, directions, deadline)
    done, unknown = [], []
    samples: list[dict[str, str]] = []
    for _, _, name, texts, rewrites in directions:
        own = list(zip(texts, rewrites, strict=False))
        done += own
        samples += itertools.starmap(outlook.sample, own[:_SAMPLES_A_DIRECTION])
        unknown += outlook.unknown(model.methods[name], texts[: len(own)])
    if not done:
        return {}
    figures = outlook.shares([result for _, result in done]) | {"sentences": len(done)}
    if changed := [(result.text, text) for text, result in done if result.edits]:
        after, before = (list(map(_spelt, side)) for side in zip(*changed, strict=True))
        figures["bleu"] = BLEU.of(after, before)
    # Adding a style compares with this figure, whichever method did the rewriting.
    methods = (model.methods[name] for name in METHODS if name in model.methods)
    if of_words := next((each for each in methods if isinstance(each, WordMethod)), None):
        figures["unknown words"] = _percent(outlook.unknown(of_words, (text for text, _ in done)))
    # Too little text for its vocabulary gives broken sentences, which the model itself accepts.
    poor = outlook.is_poor(figures) or _percent(unknown) > 10
    return {**figures, "poor": poor, "samples": samples[:_SAMPLES]}


def _percent(marks: list[bool]) -> float:
    return 100 * sum(marks) / max(len(marks), 1)


def _spelt(text: str) -> str:
    return " ".join(tokens.words(text))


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
            rewrites += model.rewrite(texts[len(rewrites) :][:size], target, source=source)
        if deadline and deadline.left() < 2 * (clock.now() - start):
            return
        size *= 2
