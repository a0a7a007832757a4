"""Blind reading: sheets of unnamed rewrites, a letter for each, and what the letters add up to."""

import collections
import hashlib
import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from jaxstyle.runtime.errors import UserError

RULES = """\
G  Grammatical and natural, wholly in the target style, and about the same things.
N  Unchanged, rightly: there was nothing to change.
U  Unchanged, though it needed a change.
B  Broken grammar, or nonsense.
S  Changed, but the style is wrong, mixed or contradictory.
M  Facts or topic were changed, dropped or invented beyond what the style needs.
A rewrite that is marked as unchanged gets N or U, and no other does. Ignore faults that the source
already had, and capitals, unless the style is about them."""
GUIDE = f"""Give every numbered rewrite one letter, as a strict user would.
{RULES} "5" may stand for any number.
"""
RIGHT, WRONG = "GN", "BSM"


class Item(NamedTuple):
    """A rewrite to be read."""

    source: str
    to: str
    rewrite: str

    @property
    def digest(self) -> str:
        """Stands for it where its text may not be kept."""
        return hashlib.sha256("\n".join(self).encode()).hexdigest()[:12]

    @property
    def shown(self) -> str:
        """The rewrite, as a reader sees it."""
        return "(unchanged)" if self.rewrite == self.source else self.rewrite

    @property
    def letters(self) -> tuple[str, ...]:
        """Those that it may be given."""
        return tuple("NU" if self.rewrite == self.source else "GBSM")


class Sheet(NamedTuple):
    """What a reader is given, and the item that each number on it stands for, from 1."""

    text: str
    key: list[Item]

    def verdicts(self, answers: str) -> dict[Item, str]:
        """From lines of a number and a letter."""
        rows = [line.split() for line in answers.upper().splitlines() if line.strip()]
        letters = {row[0]: row[-1] for row in rows}
        found = {item: letters.get(str(n), "") for n, item in enumerate(self.key, 1)}
        for n, (item, letter) in enumerate(found.items(), 1):
            if letter not in item.letters:
                allowed = ", ".join(item.letters)
                raise UserError(f"Rewrite {n} needs one of {allowed}, not {letter!r}.")
        return found


def sheets(items: Iterable[Item], seed: int = 0, size: int | None = None) -> list[Sheet]:
    """Each distinct item once, shuffled under its source, about `size` to a sheet."""
    rng, by_source = np.random.default_rng(seed), collections.defaultdict(list)
    for item in sorted(set(items)):
        by_source[item.source, item.to].append(item)
    groups = [[own[n] for n in rng.permutation(len(own))] for own in by_source.values()]
    groups = [groups[n] for n in rng.permutation(len(groups))]
    count = -(-sum(map(len, groups)) // size) if size else 1
    return [_sheet(groups[n::count]) for n in range(count) if groups]


def _sheet(groups: Sequence[Sequence[Item]]) -> Sheet:
    lines, numbers = [GUIDE], itertools.count(1)
    for own in groups:
        lines.append(f"\nSOURCE (make it {own[0].to}): {own[0].source}")
        lines += [f"{next(numbers)}\t{item.shown}" for item in own]
    return Sheet("\n".join(lines) + "\n", list(itertools.chain(*groups)))


def shares(letters: Sequence[str]) -> dict[str, Any]:
    """Percentages with Wilson's 95% intervals, and the verdicts themselves.

    Each source has a letter, or one from each of its readers. It counts once either way, since
    reading a source again tells nothing of the others.
    """
    from scipy import stats

    found: dict[str, Any] = {"verdicts": letters}
    for name, kinds in {"right": RIGHT, "wrong": WRONG}.items():
        count = sum(sum(map(own.count, kinds)) / len(own) for own in letters)
        test = stats.binomtest(round(count), len(letters))
        found[name] = 100 * (count / len(letters))
        found[f"{name}_interval"] = [100 * end for end in test.proportion_ci(method="wilson")]
    return found
