"""Puts right the slips of a decoder that writes a span without reading the words around it."""

import itertools
from collections.abc import Sequence

from jaxstyle.methods.seq2seq import script
from jaxstyle.methods.seq2seq.script import Change
from jaxstyle.text import verbs

_MAY_DOUBLE = frozenset(["had", "that"])


def mended(words: Sequence[str], changes: Sequence[Change], tense: str | None) -> list[Change]:
    """With the source's apostrophes, no word doubled, no comma first, and a `tense`'s verbs."""
    text = "".join(words)
    curly, found = "’" in text and "'" not in text, []
    for n, (a, b, new) in enumerate(changes):
        new = new.replace("'", "’") if curly else new
        if tense:
            new = verbs.mended("".join(words[a:b]), new, tense)
        elif new:
            before = words[a - 1] if a and not (n and changes[n - 1][1] == a) else ""
            touched = b == len(words) or any(start == b for start, _, _ in changes[n + 1 :])
            new, doubled = _undoubled(words[a:b], before, new, "" if touched else words[b])
            b += doubled
        elif not a and "".join(words[b : b + 1]) in (",", ";", ":"):
            b += not any(start == b for start, _, _ in changes[n + 1 :])
        found.append((a, b, new))
    return found


def _undoubled(old: Sequence[str], before: str, new: str, after: str) -> tuple[str, bool]:
    """A span's text less its repeats, and whether it ends in the word that comes after it."""
    first, *rest = script.split(new)
    own = [*filter(None, [first[1:], *rest])]  # Less the space that `split` adds.
    if any(itertools.starmap(_same, itertools.pairwise([before, *old, after]))):
        return new, False  # The source repeats itself here too.
    kept = [word for last, word in itertools.pairwise([before, *own]) if not _same(last, word)]
    return "".join(kept), bool(kept) and _same(kept[-1], after)


def _same(first: str, second: str) -> bool:
    word = first.strip().lower()
    return word[:1].isalpha() and word == second.strip().lower() and word not in _MAY_DOUBLE
