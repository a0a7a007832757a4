"""Turns users' own texts and tables into a corpus."""

import pathlib
from collections.abc import Iterable, Mapping

from jaxstyle.runtime.errors import UserError
from jaxstyle.text import files, labelled
from jaxstyle.text.corpus import DEFAULT_ATTRIBUTE, Corpus, CorpusBuilder
from jaxstyle.text.files import lines
from jaxstyle.text.labelled import Labels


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
    sentences = (s for text in texts for s in labelled.sentences_of(text, builder.audit.skipped))
    builder.add(attribute, style, "train", sentences)


def add_table(
    builder: CorpusBuilder,
    attribute: str,
    path: lines.Path,
    text_column: str,
    label_column: str,
    labels: Labels | None = None,
) -> None:
    """Adds the sentences of a table's rows to the styles of one attribute."""
    records = files.read_table(path, [text_column, label_column])
    rows = (("train", r.values[0], r.values[1]) for r in records if r.values)
    styles = labelled.by_style(rows, labels, builder.audit.skipped, str(path), label_column)
    if not styles:
        raise UserError(
            f"No row of {path} has both words in {text_column!r} and a {label_column!r}."
        )
    for (style, split), sentences in styles.items():
        builder.add(attribute, style, split, sentences)
