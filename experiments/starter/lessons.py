"""From public and written pairs to what the starter's adapter is shown."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from experiments.starter.written import Written
from jaxstyle.methods.seq2seq import prose
from jaxstyle.recipes import lessons
from jaxstyle.text.pairs import Pair

ATTRIBUTES = {
    "sentiment": ("negative", "positive"),
    "tense": ("past", "present"),
    "formality": ("informal", "formal"),
    "toxicity": ("toxic", "nontoxic"),
}
STYLES = tuple(style for styles in ATTRIBUTES.values() for style in styles)
OTHER = {a: b for styles in ATTRIBUTES.values() for a, b in (styles, styles[::-1])}
DIRECTIONS = tuple(sorted((a, b) for a, b in OTHER.items() if b != "toxic"))

# By target style, the share of pairs that are also shown turned round.
_TURNED = {"negative": 0.2, "positive": 0.1, "formal": 0.4, "informal": 1.0}
_SETTLED = dict.fromkeys(STYLES, 0.1) | {"formal": 0.12}  # Also shown with nothing to change.
_CIVIL = 0.02  # Of other tasks' rewrites: criticism is not toxic.
_UNTIDY = 0.1  # Of sentiment pairs lose their capital or their full stop.
_SHORT = 20  # Words of a public pair. Longer ones are often rewritten only in part.


def of_public(pairs: Sequence[Pair], count: int, seed: int) -> list[Pair]:
    """Some short ones, each in a direction that the starter has."""
    rng = np.random.default_rng(seed)
    short = [pair for pair in pairs if max(len(text.split()) for text in pair[:2]) <= _SHORT]
    varied = lessons.varied(lessons.written(short), seed)
    drawn = []
    for n in rng.permutation(len(varied))[:count]:
        old, new, source, target = varied[n]
        if source == "toxic":
            drawn.append(Pair(old, new, source, "nontoxic"))
        else:
            turned = old != new and rng.random() < 0.5
            drawn.append(Pair(new, old, target, source) if turned else varied[n])
    return drawn


def of_written(pairs: Iterable[Written], seed: int) -> list[Pair]:
    rng = np.random.default_rng(seed)
    return [_varied(lesson, rng) for pair in pairs for lesson in _lessons(pair, rng)]


def _lessons(pair: Written, rng: np.random.Generator) -> Iterator[Pair]:
    _, old, style, to, new = pair
    if not to:
        to = str(rng.choice(ATTRIBUTES["sentiment"])) if style == "neutral" else style
        yield Pair(old, old, OTHER[to], to)
        return
    yield Pair(old, new, OTHER[to], to)
    turned, settled, real, civil = rng.random(4)
    if style in OTHER and turned < _TURNED.get(to, 0):
        yield Pair(new, old, to, style)
    if style == "formal":
        yield Pair(old, old, "informal", "formal")
    if settled < _SETTLED[to]:
        own = real < 0.7 and style in ATTRIBUTES["sentiment"]
        yield Pair(old, old, to, style) if own else Pair(new, new, OTHER[to], to)
    if civil < _CIVIL and to in ("positive", "formal") and pair.corpus != "paradetox":
        yield Pair(new, new, "toxic", "nontoxic")


def _varied(pair: Pair, rng: np.random.Generator) -> Pair:
    """So that neither case nor a full stop tells a style, but for formality."""
    old, new, _, target = pair
    if target in ATTRIBUTES["formality"]:
        return pair
    chance = rng.random()
    if target == "nontoxic":
        if chance < 0.35 and old[:1].islower():
            old, new = prose.capitalised(old), prose.capitalised(new)
    elif chance < _UNTIDY / 2:
        old, new = old.lower(), new.lower()
    elif chance < _UNTIDY:
        old, new = old.removesuffix("."), new.removesuffix(".")
    return pair._replace(source=old, target=lessons.in_the_case_of(old, new))


def by_style(pairs: Iterable[Written], tense: Iterable[Pair]) -> dict[str, list[str]]:
    """Sentences that are wholly in a style, for the classifier."""
    found: dict[str, list[str]] = {style: [] for style in STYLES}
    for _, old, style, to, new in pairs:
        for text, own in ((old, style), (new, to)):
            found.get(own, []).append(text)
    for old, new, source, target in tense:
        found[target].append(new)
        found[source] += [old] * (old != new)
    return found
