"""From pairs as people wrote them to the pairs that an adapter learns from."""

import collections
import difflib
from collections.abc import Sequence

import numpy as np

from jaxstyle.methods.seq2seq import prose, script
from jaxstyle.text.pairs import Pair

_HABIT = 0.85  # The share of a direction's pairs that must make a change, for it to be its style.
_UNCHANGED = 0.08  # Targets that are given as sources too, to be left as they are.
_FREER = 0.4  # Of the rewrites of a source that has a closer one.
_CAPITALISED = 0.25  # Lower-case pairs that get a first capital, so that case tells no style.


def written(pairs: Sequence[Pair]) -> list[Pair]:
    """Pairs as prose, less the capitals and full stops that only some of their writers added."""
    by_direction = collections.defaultdict(list)
    for source, target, *styles in pairs:
        by_direction[tuple(styles)].append((prose.of_text(source), prose.of_text(target)))
    kept = []
    for direction, own in by_direction.items():
        capitals = _usual([new[:1].isupper() for old, new in own if old[:1].islower()])
        capitals = capitals or _usual([in_the_case_of(old, new) != new for old, new in own[:500]])
        stops = _usual([not new[-1:].isalnum() for old, new in own if old[-1:].isalnum()])
        drops = _usual([new[-1:].isalnum() for old, new in own if old.endswith(".")])
        for old, new in own:
            new = new if capitals else in_the_case_of(old, new)
            if old[-1:].isalnum() and not stops:
                new = new.removesuffix(".")
            if old.endswith(".") and new[-1:].isalnum() and not drops:
                new += "."
            kept.append(Pair(old, new, *direction))
    return kept


def _usual(cases: Sequence[bool]) -> bool:
    return sum(cases) >= _HABIT * max(len(cases), 20)


def in_the_case_of(source: str, target: str) -> str:
    """The target, with each word that it keeps in the case that the source has it.

    A first capital is put back when rewriting, so dropping a first word stays a plain deletion.
    """
    old, new = script.split(source), script.split(target)
    matcher = difflib.SequenceMatcher(None, [*map(str.lower, old)], [*map(str.lower, new)], False)
    if source[:1].islower() and new and new[0].istitle():
        new[0] = new[0].lower()
    for a, b, size in matcher.get_matching_blocks():
        moved = a == 0 < b  # The old first word, whose capital was only its place's.
        new[b + moved : b + size] = old[a + moved : a + size]
    return "".join(new)[1:]


def varied(pairs: Sequence[Pair], seed: int) -> list[Pair]:
    """The pairs, some with a first capital, and some of their targets as pairs of no change."""
    rng, lessons = np.random.default_rng(seed), []
    pairs = _closest_and_some(pairs, rng)
    for (old, new, *styles), (case, again) in zip(pairs, rng.random((len(pairs), 2)), strict=True):
        if case < _CAPITALISED and old[:1].islower():
            old = prose.capitalised(old)
            new = in_the_case_of(old, prose.capitalised(new))
        lessons.append(Pair(old, new, *styles))
        if again < _UNCHANGED:
            same = prose.capitalised(new) if old[:1].isupper() else new
            lessons.append(Pair(same, same, *styles))
    return lessons


def _closest_and_some(pairs: Sequence[Pair], rng: np.random.Generator) -> list[Pair]:
    """Of a source's rewrites, the one that changes least shows best what the style needs."""

    def distance(pair: Pair) -> float:
        found = script.changes(script.split(pair.source), script.split(pair.target))
        return sum(b - a + d - c for a, b, c, d in found) or np.inf

    rewrites = collections.defaultdict(list)
    for pair in pairs:
        rewrites[pair.source, pair.target_style].append(pair)
    ranked = (sorted(own, key=distance) if len(own) > 1 else own for own in rewrites.values())
    return [pair for own in ranked for n, pair in enumerate(own) if not n or rng.random() < _FREER]
