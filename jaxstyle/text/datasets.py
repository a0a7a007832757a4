"""Turns users' own texts, tables and pairs into a corpus."""

import os
import pathlib
from collections.abc import Iterable, Mapping

from jaxstyle import corpora
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import files, labelled
from jaxstyle.text.corpus import DEFAULT_ATTRIBUTE, SPLITS, Corpus, CorpusBuilder, sources
from jaxstyle.text.files import lines
from jaxstyle.text.labelled import Labels
from jaxstyle.text.pairs import published, tables

Pairs = lines.Path | Mapping[str, Iterable[str | Iterable[str]]]


def from_texts(texts: Mapping[str, Iterable[str]]) -> Corpus:
    """A corpus from raw texts of any length: `{"formal": [...], "casual": [...]}`."""
    builder = CorpusBuilder()
    for style, examples in texts.items():
        add_texts(builder, style, examples)
    return builder.build()


def from_files(paths: Mapping[str, lines.Path], encoding: str | None = None) -> Corpus:
    """A corpus from a file of texts for each style: `{"formal": "a.txt", "casual": "b.txt"}`."""
    return from_texts({style: read_examples(path, None, encoding) for style, path in paths.items()})


def from_table(
    path: lines.Path,
    text_column: str = files.TEXT_COLUMN,
    label_column: str = files.LABEL_COLUMN,
    labels: Labels | None = None,
    encoding: str | None = None,
) -> Corpus:
    """A corpus from a CSV, TSV, JSON Lines, Parquet or Excel file.

    Each label is a style, unless `labels` groups them: `{"bad": [1, 2], "good": [4, 5]}`.
    Rows with other labels are then left out.
    """
    builder = CorpusBuilder()
    sources.add_table(builder, None, path, text_column, label_column, labels, encoding)
    return builder.build()


def from_pairs(pairs: Pairs, both_ways: bool = False, encoding: str | None = None) -> Corpus:
    """A corpus from texts and their rewrites, and with `both_ways` from the reverse too.

    Args:
        pairs: A table whose header names the styles of the sources and of the rewrites; a folder
            of such tables named train, dev and test; the name `paradetox` or `imdb_pairs`; or
            `{"toxic": [...], "neutral": [...]}`, where an item of the second list may be a list
            of several rewrites.
    """
    builder = CorpusBuilder()
    add_pairs(builder, pairs, both_ways=both_ways, encoding=encoding)
    return builder.build()


def read_examples(
    path: lines.Path, text_column: str | None = None, encoding: str | None = None
) -> list[str]:
    """The texts of a file: its lines, or one column if it is a table."""
    records = files.read_texts(path, text_column if files.is_table(path) else None, encoding)
    texts = [record.values[0] for record in records if record.values and record.values[0].strip()]
    if not texts:
        raise UserError(f"There is no text in {path}: it is empty.")
    return texts


def add_texts(
    builder: CorpusBuilder, style: str, texts: Iterable[str], attribute: str = DEFAULT_ATTRIBUTE
) -> None:
    """Adds the sentences of raw texts to one style."""
    texts = labelled.checked_texts(texts, repr(style))
    sentences = (s for text in texts for s in labelled.sentences_of(text, builder.audit.skipped))
    builder.add_written(attribute, style, "train", sentences)


def add_pairs(
    builder: CorpusBuilder,
    pairs: Pairs,
    attribute: str | None = None,
    *,
    both_ways: bool = False,
    split: str = "train",
    encoding: str | None = None,
) -> None:
    """Adds what `from_pairs` takes. Pairs join the attribute that has, or will have, their styles.

    A folder's tables go to the splits that they are named after, and all else to `split`.
    """
    if not isinstance(pairs, str | os.PathLike):
        builder.add_pairs(tables.from_lists(pairs), "the pairs", attribute, split, both_ways)
        return
    if isinstance(pairs, str) and corpora.is_published_pairs(pairs):
        pairs, encoding = published.folder(pairs), None
    elif isinstance(pairs, str) and corpora.is_published(pairs):
        raise UserError(f"{pairs} has no pairs. Give it as --data={pairs}.")
    found = {(path := pathlib.Path(pairs).expanduser()): split}
    if path.is_dir():
        stems = {file: file.name.removesuffix(".gz").rpartition(".")[0] for file in path.iterdir()}
        found = {f: stem for f, stem in stems.items() if stem in SPLITS and files.is_table(f)}
        if not found:
            raise UserError(f"{path} holds no table of pairs such as train.csv or dev.csv.")
    for file, own in sorted(found.items()):
        builder.add_pairs(tables.from_table(file, encoding), str(file), attribute, own, both_ways)
