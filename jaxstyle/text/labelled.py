"""Sorts raw texts with raw labels into the sentences of each style."""

import collections
import decimal
import html
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from jaxstyle.runtime.errors import UserError
from jaxstyle.text import tokens
from jaxstyle.text.files.records import fold
from jaxstyle.text.sentences import MAX_TOKENS, pieces

MAX_STYLES = 200

Labels = Mapping[str, Iterable[object]]  # Each style, and the labels that mean it.
Sentence = tuple[str, str]  # Its tokens joined by one space, and its raw text.

_NO_LABEL = frozenset(["", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"])
_NUMERAL = re.compile(r"[+-]?(?:\d{1,40}(?:\.\d{0,40})?|\.\d{1,40})(?:e[+-]?\d{1,2})?")
# How dumps of reviews write line breaks, quotes and other characters. `C:\temp` has no tab.
_ESCAPE = re.compile(
    r"""(?P<space>(?:\\r)?\\n|\\[rt](?![a-z])|(?i:<br\s?/?>))
      | \\(?P<quote>['"])(?:(?<=")")?
      | (?P<units>(?:\\u[0-9a-fA-F]{4})+)
      | (?P<entity>&(?:[A-Za-z]{2,8}|\#[0-9]{1,7}|\#[xX][0-9a-fA-F]{1,6});)""",
    re.VERBOSE,
)


def by_style(
    rows: Iterable[tuple[str, str, str]],
    labels: Labels | None,
    skipped: collections.Counter[str],
    source: str,
    label_column: str,
) -> dict[tuple[str, str], list[Sentence]]:
    """The sentences of each (style, split), from rows of split, text and label.

    Each label is a style, unless `labels` groups them. Rows left out are counted in `skipped`.
    """
    style_of = _style_of(labels or {})
    sentences: dict[tuple[str, str], list[Sentence]] = collections.defaultdict(list)
    spellings: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for split, text, written in rows:
        label = plain_label(written)
        spellings[label][" ".join(written.split()) if label == fold(written) else label] += 1
        if len(spellings) > MAX_STYLES + len(style_of):
            raise UserError(
                f"The column {label_column!r} of {source} has over {MAX_STYLES} different values. "
                "Name the column that holds each text's style or rating."
            )
        if label in _NO_LABEL and label not in style_of:
            skipped["no label"] += 1
        elif labels and label not in style_of:
            skipped[f"label {label[:40]!r} left out"] += 1
        elif added := sentences_of(text, skipped):
            sentences[label, split] += added

    if not spellings:
        raise UserError(f"There are no rows below the header of {source}.")
    for style in labels or ():
        if style not in map(style_of.get, spellings):
            found = ", ".join(repr(label[:40]) for label in sorted(spellings)[:20])
            raise UserError(
                f"No row of {source} has a label that means {style!r}. "
                f"The labels in {label_column!r} are: {found}."
            )
    styles: dict[tuple[str, str], list[Sentence]] = collections.defaultdict(list)
    for (label, split), added in sentences.items():
        styles[style_of.get(label) or spellings[label].most_common(1)[0][0], split] += added
    return styles


def checked_texts(texts: Iterable[Any], name: str, nested: bool = False) -> Iterator[Any]:
    """Yields the items of a list, each of which must be a string or, if `nested`, a list."""
    if isinstance(texts, str | bytes | os.PathLike) or not isinstance(texts, Iterable):
        raise UserError(f"The texts of {name} must be a list of texts, not one text or path.")
    if isinstance(texts, Mapping) or hasattr(texts, "columns"):
        raise UserError(f"The texts of {name} must be a list of texts: give one column, not all.")
    for index, text in enumerate(texts):
        if not isinstance(text, Iterable if nested else str):
            raise UserError(
                f"Each text must be a string, but the one at index {index} of {name} is "
                f"{text!r:.40}."
            )
        yield text


def plain_text(text: str) -> str:
    """A text without the escapes and line-break tags of a dump."""
    if "\\" in text or "<" in text or "&" in text:
        text = _ESCAPE.sub(_unescaped, text)
    return text.strip()


def sentence(words: Sequence[str], raw: str) -> Sentence:
    """The tokens and the raw text on one line, which are one string if they are equal."""
    joined = " ".join(words)
    return joined, joined if joined == raw else " ".join(raw.split())


def cut(raw: str) -> list[Sentence]:
    """The sentences of a text as a corpus holds them, none too long to train on."""
    return [
        sentence([token.text for token in piece], raw[piece[0].start : piece[-1].end])
        for piece in pieces(tokens.tokenize(raw), MAX_TOKENS)
    ]


def sentences_of(text: str, skipped: collections.Counter[str]) -> list[Sentence]:
    """The sentences of a raw text that hold a word. A text with none is counted in `skipped`."""
    sentences = [each for each in cut(plain_text(text)) if tokens.is_word(each[0])]
    if not sentences:
        skipped["no words"] += 1
    return sentences


def is_number(written: str) -> bool:
    return bool(_numeral(fold(written)))


def plain_label(written: object) -> str:
    """One spelling for `Positive` and `positive`, and for `-5`, `-5.0`, `-5,00` and `-5e0`."""
    label = fold(str(written))
    if not (numeral := _numeral(label)):
        return label
    whole, _, fraction = f"{decimal.Decimal(numeral[0]):zf}".partition(".")
    return f"{whole}.{fraction.rstrip('0')}".rstrip(".")


def _numeral(label: str) -> re.Match[str] | None:
    return _NUMERAL.fullmatch(label.replace(",", ".").replace("−", "-"))


def _unescaped(escape: re.Match[str]) -> str:
    if units := escape["units"]:
        return bytes.fromhex(units.replace("\\u", "")).decode("utf-16-be", errors="ignore")
    return " " if escape["space"] else escape["quote"] or html.unescape(escape[0])


def _style_of(labels: Labels) -> dict[str, str]:
    style_of: dict[str, str] = {}
    for style, group in labels.items():
        several = isinstance(group, Iterable) and not isinstance(group, str)
        for label in map(plain_label, group if several else [group]):
            if style_of.setdefault(label, style) != style:
                raise UserError(
                    f"The label {label!r} cannot mean {style_of[label]!r} and {style!r}."
                )
    return style_of
