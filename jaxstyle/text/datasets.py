"""Turns users' own texts and tables into a corpus."""

import collections
import pathlib
import re
from collections.abc import Iterable, Mapping

from jaxstyle.errors import UserError
from jaxstyle.text import files, lines, tokens
from jaxstyle.text.corpus import DEFAULT_ATTRIBUTE, Corpus, CorpusBuilder, tokenized_sentences
from jaxstyle.text.records import fold

MAX_STYLES = 200

Labels = Mapping[str, Iterable[object]]  # Each style, and the labels that mean it.

_NO_LABEL = frozenset(["", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"])
_BREAK = re.compile(r"\\n|<br ?/?>")  # How review dumps write a line break.
_NUMERAL = re.compile(r"\+?0*(\d+)(?:[.,](\d*?)0*)?")


def from_texts(texts: Mapping[str, Iterable[str]]) -> Corpus:
    """A corpus from raw texts of any length: `{"formal": [...], "casual": [...]}`."""
    builder = CorpusBuilder()
    for style, examples in texts.items():
        add_texts(builder, style, examples)
    return builder.build()


def from_files(paths: Mapping[str, lines.Path]) -> Corpus:
    """A corpus from a file of texts for each style: `{"formal": "a.txt", "casual": "b.txt"}`."""
    return from_texts({style: read_examples(path) for style, path in paths.items()})


def from_table(
    path: lines.Path,
    text_column: str = files.TEXT_COLUMN,
    label_column: str = files.LABEL_COLUMN,
    labels: Labels | None = None,
) -> Corpus:
    """A corpus from a CSV, TSV or JSON Lines file.

    Each label is a style, unless `labels` groups them: `{"bad": [1, 2], "good": [4, 5]}`.
    Rows with other labels are then left out.
    """
    builder = CorpusBuilder()
    add_table(builder, label_column, path, text_column, label_column, labels)
    return builder.build()


def read_examples(path: lines.Path, text_column: str | None = None) -> list[str]:
    """The texts of a file: its lines, or one column if it is a table."""
    records = files.read_texts(path, text_column if files.is_table(path) else None)
    texts = [record.values[0] for record in records if record.values and record.values[0].strip()]
    if not texts:
        raise UserError(f"There is no text in {path}: it is empty.")
    return texts


def add_texts(
    builder: CorpusBuilder, style: str, texts: Iterable[str], attribute: str = DEFAULT_ATTRIBUTE
) -> None:
    """Adds the sentences of raw texts to one style."""
    if isinstance(texts, str | pathlib.PurePath):
        raise UserError(f"The examples of {style!r} must be a list of texts, not one text or path.")
    builder.add(attribute, style, "train", (s for text in texts for s in _sentences(builder, text)))


def add_table(
    builder: CorpusBuilder,
    attribute: str,
    path: lines.Path,
    text_column: str,
    label_column: str,
    labels: Labels | None = None,
) -> None:
    """Adds the sentences of a table's rows to the styles of one attribute."""
    style_of = _style_of(labels or {})
    sentences: dict[str, list[str]] = collections.defaultdict(list)
    spellings: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for record in files.read_table(path, [text_column, label_column]):
        if not record.values:
            continue
        text, written = record.values
        label = _label(written)
        spellings[label][" ".join(written.split()) if label == fold(written) else label] += 1
        if len(spellings) > MAX_STYLES + len(style_of):
            raise UserError(
                f"The column {label_column!r} of {path} has over {MAX_STYLES} different values. "
                "Name the column that holds each text's style or rating."
            )
        if label in _NO_LABEL and label not in style_of:
            builder.audit.skipped["no label"] += 1
        elif labels and label not in style_of:
            builder.audit.skipped[f"label {label[:40]!r} left out"] += 1
        elif added := _sentences(builder, text):
            sentences[label] += added

    if not spellings:
        raise UserError(f"There are no rows below the header of {path}.")
    for style in labels or ():
        if style not in map(style_of.get, spellings):
            found = ", ".join(repr(label[:40]) for label in sorted(spellings)[:20])
            raise UserError(
                f"No row of {path} has a label that means {style!r}. "
                f"The labels in {label_column!r} are: {found}."
            )
    if not sentences:
        raise UserError(
            f"No row of {path} has both words in {text_column!r} and a {label_column!r}."
        )
    for label, added in sentences.items():
        style = style_of.get(label) or spellings[label].most_common(1)[0][0]
        builder.add(attribute, style, "train", added)


def _sentences(builder: CorpusBuilder, text: str) -> list[str]:
    if not isinstance(text, str):
        raise UserError(
            f"Each text must be a string, but one is {type(text).__name__}: {text!r:.40}"
        )
    sentences = [s for s in tokenized_sentences(_BREAK.sub(" ", text).strip()) if tokens.is_word(s)]
    if not sentences:
        builder.audit.skipped["no words"] += 1
    return sentences


def _label(written: object) -> str:
    """One spelling for `Positive` and `positive`, and for `5`, `5.0` and `5,00`."""
    label = fold(str(written))
    if numeral := _NUMERAL.fullmatch(label):
        return f"{numeral[1]}.{numeral[2]}" if numeral[2] else numeral[1]
    return label


def _style_of(labels: Labels) -> dict[str, str]:
    style_of: dict[str, str] = {}
    for style, group in labels.items():
        for label in map(_label, [group] if isinstance(group, str | int | float) else group):
            if style_of.setdefault(label, style) != style:
                raise UserError(
                    f"The label {label!r} cannot mean {style_of[label]!r} and {style!r}."
                )
    return style_of
