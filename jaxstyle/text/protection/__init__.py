"""What no rewrite may change: markup, names, numbers, addresses, and the user's own patterns."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from jaxstyle.runtime.errors import UserError
from jaxstyle.text.protection import literals, markup, names
from jaxstyle.text.protection.passage import Passage
from jaxstyle.text.protection.spans import alters, joined, within

__all__ = ["Passage", "Patterns", "alters", "compiled", "passages"]

Patterns = str | re.Pattern[str] | Iterable[str | re.Pattern[str]] | None


def compiled(patterns: Patterns) -> list[re.Pattern[str]]:
    """A user's regular expression, or several."""
    if isinstance(patterns, Iterable) and not isinstance(patterns, str | bytes):
        return list(map(_compiled, patterns))
    return [] if patterns is None else [_compiled(patterns)]


def _compiled(pattern: Any) -> re.Pattern[str]:
    if not isinstance(getattr(pattern, "pattern", pattern), str):
        raise UserError(f"protect takes a regular expression or a list of them, not {pattern!r}.")
    try:
        return re.compile(pattern)
    except (re.error, OverflowError, TypeError) as error:
        raise UserError(
            f"The pattern to protect, {pattern!r}, is not a regular expression: {error}."
        ) from error


def passages(raw: str, patterns: Sequence[re.Pattern[str]] = ()) -> list[Passage]:
    """The stretches of prose in a text, without their markup, and what is fixed in each."""
    chosen = joined(m.span() for each in patterns for m in each.finditer(raw) if m[0])
    found = []
    for plain in markup.stretches(raw):
        tokens, opaque = literals.read(plain.text, plain.atoms)
        found.append((plain, tokens, opaque))
    named = names.find([(plain.text, tokens) for plain, tokens, _ in found])
    results = []
    for (plain, tokens, opaque), own in zip(found, named, strict=True):
        own += [(mark.at, mark.at + len(mark.shown)) for mark in plain.marks if mark.shown]
        own += [(plain.place(a), plain.place(b)) for a, b in within(chosen, plain.start, plain.end)]
        results.append(Passage(plain, tokens, joined(opaque + own), opaque))
    return results
