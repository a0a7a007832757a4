"""Which source token each word of a rewrite copies or replaces."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from jaxstyle.text.tokens import NUMBER, is_word
from jaxstyle.text.vocabulary import RESERVED_WORDS, UNKNOWN_WORD

_PLACEHOLDERS = frozenset([NUMBER, *RESERVED_WORDS])
# Replacing costs just less than deleting and inserting, and far more than copying.
_SKIP, _REPLACE, _GUESS, _NEVER = 100, 185, 60, 201


class Aligned(NamedTuple):
    """A word of the rewrite. `slot` is the source token in whose place it stands, if any."""

    text: str
    slot: int | None
    copied: bool


def align(
    old: Sequence[str], new: Sequence[str], vocabulary: Container[str] | None = None
) -> list[Aligned]:
    """Aligns a rewrite with its source, copying as many tokens as possible.

    The unknown word becomes the source token that it lines up with: with a `vocabulary`, only
    one outside it. Unknown words and numbers that line up with nothing are dropped.
    """
    shorter = min(len(old), len(new))
    head = 0
    while head < shorter and old[head] == new[head]:
        head += 1
    tail = 0
    while tail < shorter - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    old_end, new_middle = len(old) - tail, new[head : len(new) - tail]

    aligned = [Aligned(old[i], i, True) for i in range(head)]
    for word, i in zip(new_middle, _slots(old[head:old_end], new_middle, vocabulary), strict=True):
        slot = None if i is None else head + i
        if slot is not None and word in (old[slot], UNKNOWN_WORD):
            aligned.append(Aligned(old[slot], slot, True))
        elif word not in _PLACEHOLDERS:
            aligned.append(Aligned(word, slot, False))
    return aligned + [Aligned(old[i], i, True) for i in range(old_end, len(old))]


def _slots(
    old: Sequence[str], new: Sequence[str], vocabulary: Container[str] | None
) -> list[int | None]:
    """For each new word, the old word that the cheapest edit script pairs it with."""
    # costs[i][j] turns old[:i] into new[:j].
    costs = [[_SKIP * j for j in range(len(new) + 1)]]
    for source in old:
        above = costs[-1]
        row = [above[0] + _SKIP]
        for j, word in enumerate(new):
            paired = above[j] + _pairing_cost(source, word, vocabulary)
            row.append(min(paired, above[j + 1] + _SKIP, row[j] + _SKIP))
        costs.append(row)

    slots: list[int | None] = [None] * len(new)
    i, j = len(old), len(new)
    while i and j:
        if costs[i][j] == costs[i - 1][j - 1] + _pairing_cost(old[i - 1], new[j - 1], vocabulary):
            i, j = i - 1, j - 1
            slots[j] = i
        elif costs[i][j] == costs[i - 1][j] + _SKIP:
            i -= 1
        else:
            j -= 1
    return slots


def _pairing_cost(source: str, word: str, vocabulary: Container[str] | None) -> int:
    if source == word:
        return 0
    if word != UNKNOWN_WORD:
        return _REPLACE if is_word(source) == is_word(word) else _NEVER
    if vocabulary is not None:
        return _NEVER if source in vocabulary else 0
    if source.isascii() and not is_word(source):
        return _NEVER
    return _GUESS - min(len(source), 12)  # Of two candidates, the longer word is the rarer.
