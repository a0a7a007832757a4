"""How alike two texts are in wording, and which of many are worth comparing with one."""

import collections
import heapq
import math
from collections.abc import Iterable, Mapping, Sequence

Stems = frozenset[str]

_STEM = 4  # Letters of a word that count, so that "cancelled" is like "canceled".
_RARE = 16  # A stem that more texts have is not looked up, which keeps a search linear.
_CANDIDATES = 3


def stems(words: Iterable[str]) -> Stems:
    return frozenset([word[:_STEM] for word in words if word[0].isalnum()])


class Likeness:
    """Dice's coefficient of two texts' stems, each weighted by its rarity among some sentences."""

    def __init__(self, sentences: Sequence[Stems]):
        counts: collections.Counter[str] = collections.Counter()
        for sentence in sentences:
            counts.update(sentence)
        weights = {stem: math.log(1 + len(sentences) / n) for stem, n in counts.items()}
        self._weight = weights.__getitem__

    def __call__(self, one: Stems, other: Stems) -> float:
        if not (shared := one & other):
            return 0
        return 2 * self._total(shared) / (self._total(one) + self._total(other))

    def _total(self, text: Stems) -> float:
        return math.fsum(map(self._weight, text))  # Unlike `sum`, the same in any order.


class Index:
    """Numbered texts, found by their rare stems."""

    def __init__(self, texts: Mapping[int, Stems]):
        self._places: dict[str, list[int]] = collections.defaultdict(list)
        for place, text in texts.items():
            for stem in text:
                self._places[stem].append(place)

    def candidates(self, text: Stems) -> list[int]:
        """The few texts that share the most rare stems with one."""
        votes: collections.Counter[int] = collections.Counter()
        for stem in text:
            if len(places := self._places.get(stem, ())) <= _RARE:
                votes.update(places)
        return heapq.nlargest(_CANDIDATES, votes, key=lambda place: (votes[place], place))
