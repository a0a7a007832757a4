"""English verbs in the past and the present: a change of tense keeps its verbs, or is no good."""

import collections
import functools
import importlib.resources
import re
from collections.abc import Sequence
from typing import NamedTuple

PAST, PRESENT = "past", "present"

_LOST_APOSTROPHE = re.compile(r"\b(do|does|did|is|are|was|were|ha[sd]|have|ca|wo|[cw]ould)nt\b")
_NEGATION = re.compile(r"n't\b|(?<=\bcan)not\b")
_TOKEN = re.compile(r"'?\w+|\S")
# What each auxiliary's present may be in the past.
_AUXILIARIES = {
    **dict.fromkeys(["am", "'m", "is", "are", "'re", "ai"], ("was", "were")),
    **dict.fromkeys(["have", "has", "'ve"], ("had", "'d")),
    **dict.fromkeys(["can", "ca"], ("could",)),
    **dict.fromkeys(["will", "wo", "'ll"], ("would", "'d")),
    "'s": ("was", "had", "'d"),
    "may": ("might",),
    "shall": ("should",),
}


class _Verb(NamedTuple):
    base: str
    third: str
    pasts: tuple[str, ...]


@functools.cache
def _verbs() -> dict[str, dict[str, list[_Verb]]]:
    """By tense, and by a word that is a finite form in that tense."""
    found: dict[str, dict[str, list[_Verb]]] = {
        tense: collections.defaultdict(list) for tense in (PAST, PRESENT)
    }
    table = importlib.resources.files(__package__).joinpath("verbs.txt").read_text("utf-8")
    for base, third, *pasts in map(str.split, table.splitlines()[1:]):
        verb = _Verb(base, third, tuple(pasts))
        for tense, forms in ((PRESENT, (base, third)), (PAST, pasts)):
            for form in forms:
                found[tense][form].append(verb)
    return found


def is_tense(styles: Sequence[str]) -> bool:
    return {style.casefold() for style in styles} == {PAST, PRESENT}


def is_form(word: str, tense: str) -> bool:
    """Whether a word can be a finite form, in a tense, of a verb that is not an auxiliary."""
    return word.lower() in _verbs()[tense] and word.lower() not in _AUXILIARIES


def keeps_verbs(old: str, new: str, tense: str) -> bool:
    """Whether all that differs between two texts is that verbs have been put in a tense."""
    before, after = _words(old), _words(new)
    pairs = zip(*((before, after) if tense.casefold() == PAST else (after, before)), strict=False)
    return len(before) == len(after) and all(a == b or _is_past_of(b, a) for a, b in pairs)


def mended(old: str, new: str, tense: str) -> str:
    """`new`, with the right form of the verb wherever another word took a verb's place.

    A network may write "trimmed" for the past of "cuts", but it has the tense and number right.
    """
    before, after = old.split(" "), new.split(" ")
    if len(before) != len(after):
        return new
    return " ".join(_mended(a, b, tense.casefold()) for a, b in zip(before, after, strict=True))


def _mended(old: str, new: str, tense: str) -> str:
    other = PRESENT if tense == PAST else PAST
    if old != new and is_form(old, other) and not keeps_verbs(old, new, tense):
        base, third, pasts = _verbs()[other][old.lower()][0]
        new = pasts[0] if tense == PAST else third if re.search("[^s]s$", new) else base
    return new.capitalize() if old.istitle() and new.islower() else new


def _words(text: str) -> list[str]:
    text = _LOST_APOSTROPHE.sub(r"\1n't", text.lower().replace("’", "'"))
    return _TOKEN.findall(_NEGATION.sub(" not", text))


def _is_past_of(past: str, present: str) -> bool:
    if present in _AUXILIARIES:
        return past in _AUXILIARIES[present]
    if verbs := _verbs()[PRESENT].get(present):
        return any(past in verb.pasts for verb in verbs)
    stem = re.sub("(?:e?s|e)$", "", present)  # A verb that is new to the table is regular.
    return len(stem) > 2 and past in (f"{stem}ed", f"{present}ed", f"{stem}{stem[-1]}ed")
