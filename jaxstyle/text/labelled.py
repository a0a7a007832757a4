"""Sorts raw texts with raw labels into the sentences of each style."""

import collections
import re
from collections.abc import Iterable, Mapping

from jaxstyle.runtime.errors import UserError
from jaxstyle.text import tokens
from jaxstyle.text.files.records import fold
from jaxstyle.text.sentences import MAX_TOKENS, pieces

MAX_STYLES = 200

Labels = Mapping[str, Iterable[object]]  # Each style, and the labels that mean it.

_NO_LABEL = frozenset(["", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"])
_BREAK = re.compile(r"\\n|<br ?/?>")  # How review dumps write a line break.
_NUMERAL = re.compile(r"\+?0*(\d+)(?:[.,](\d*?)0*)?")


def by_style(
    rows: Iterable[tuple[str, str, str]],
    labels: Labels | None,
    skipped: collections.Counter[str],
    source: str,
    label_column: str,
) -> dict[tuple[str, str], list[str]]:
    """The sentences of each (style, split), from rows of split, text and label.

    Each label is a style, unless `labels` groups them. Rows left out are counted in `skipped`.
    """
    style_of = _style_of(labels or {})
    sentences: dict[tuple[str, str], list[str]] = collections.defaultdict(list)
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
    styles: dict[tuple[str, str], list[str]] = collections.defaultdict(list)
    for (label, split), added in sentences.items():
        styles[style_of.get(label) or spellings[label].most_common(1)[0][0], split] += added
    return styles


def tokenized_sentences(raw: str) -> list[str]:
    """The sentences of a text as a corpus holds them, none too long to train on."""
    return [
        " ".join([token.text for token in piece])
        for piece in pieces(tokens.tokenize(raw), MAX_TOKENS)
    ]


def sentences_of(text: str, skipped: collections.Counter[str]) -> list[str]:
    """The sentences of a raw text that hold a word. A text with none is counted in `skipped`."""
    if not isinstance(text, str):
        raise UserError(
            f"Each text must be a string, but one is {type(text).__name__}: {text!r:.40}"
        )
    sentences = [s for s in tokenized_sentences(_BREAK.sub(" ", text).strip()) if tokens.is_word(s)]
    if not sentences:
        skipped["no words"] += 1
    return sentences


def plain_label(written: object) -> str:
    """One spelling for `Positive` and `positive`, and for `5`, `5.0` and `5,00`."""
    label = fold(str(written))
    if numeral := _NUMERAL.fullmatch(label):
        return f"{numeral[1]}.{numeral[2]}" if numeral[2] else numeral[1]
    return label


def _style_of(labels: Labels) -> dict[str, str]:
    style_of: dict[str, str] = {}
    for style, group in labels.items():
        for label in map(plain_label, [group] if isinstance(group, str | int | float) else group):
            if style_of.setdefault(label, style) != style:
                raise UserError(
                    f"The label {label!r} cannot mean {style_of[label]!r} and {style!r}."
                )
    return style_of
