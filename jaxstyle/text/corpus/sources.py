"""Reads what `--data` can name: a table, a folder, a published corpus or a TFDS dataset."""

import os
import pathlib
import re
from collections.abc import Iterator, Sequence

from jaxstyle import corpora
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import files, labelled, tokens
from jaxstyle.text.corpus.builder import CorpusBuilder
from jaxstyle.text.corpus.splits import DEFAULT_ATTRIBUTE, SPLITS, Corpus
from jaxstyle.text.files import lines
from jaxstyle.text.sentences import MAX_TOKENS

_FILE_NAME = re.compile(rf"({'|'.join(SPLITS)})\.(.+)\.txt")


def read_corpus(
    specs: Sequence[lines.Path],
    text_column: str | None = None,
    label_column: str | None = None,
    labels: labelled.Labels | None = None,
    encoding: str | None = None,
    *,
    builder: CorpusBuilder | None = None,
) -> Corpus:
    """Reads "SOURCE" or "ATTRIBUTE=SOURCE": a table, a folder, a corpus's name or `tfds:NAME`.

    The columns and `labels` apply to tables and datasets, and `encoding` to local files. What
    `builder` already holds is part of the corpus.
    """
    if isinstance(specs, str | os.PathLike):
        specs = [specs]
    builder, has_table = builder or CorpusBuilder(), False
    for attribute, source in map(split_spec, specs):
        if corpora.is_dataset(source):
            has_table = True
            attribute = attribute or DEFAULT_ATTRIBUTE
            builder.add_dataset(attribute, source, text_column, label_column, labels)
        elif (path := corpora.locate(source)).is_dir():
            own = None if corpora.is_published(source) else encoding
            add_folder(builder, attribute or DEFAULT_ATTRIBUTE, path, own)
        elif path.exists() or files.is_table(path):
            has_table = True
            add_table(builder, attribute, path, text_column, label_column, labels, encoding)
        else:
            known = ", ".join([*corpora.PUBLISHED, f"{corpora.TFDS_PREFIX}NAME"])
            raise UserError(f"There is no folder or file {path}. The named corpora are: {known}.")
    if labels and not has_table:
        raise UserError("--labels maps the labels of a table, but no --data names a table.")
    return builder.build()


def split_spec(spec: lines.Path) -> tuple[str | None, str]:
    """The attribute, if any, and the source that "SOURCE" or "ATTRIBUTE=SOURCE" names."""
    attribute, equals, source = str(spec).partition("=")
    if not equals or os.path.exists(os.path.expanduser(spec)):
        return None, str(spec)
    return attribute or None, source


def add_table(
    builder: CorpusBuilder,
    attribute: str | None,
    path: lines.Path,
    text_column: str | None = None,
    label_column: str | None = None,
    labels: labelled.Labels | None = None,
    encoding: str | None = None,
) -> None:
    """Adds the sentences of a table's rows to one attribute, by default named as the label is."""
    text, label = text_column or files.TEXT_COLUMN, label_column or files.LABEL_COLUMN
    records = files.read_table(path, [text, label], encoding)
    rows = (("train", r.values[0], r.values[1]) for r in records if r.values)
    styles = labelled.by_style(rows, labels, builder.audit.skipped, str(path), label)
    if not styles:
        raise UserError(f"No row of {path} has both words in {text!r} and a {label!r}.")
    for (style, split), sentences in styles.items():
        builder.add_written(attribute or label, style, split, sentences)


def add_folder(
    builder: CorpusBuilder, attribute: str, folder: pathlib.Path, encoding: str | None = None
) -> None:
    """Adds a folder of SPLIT.STYLE.txt files, one sentence a line."""
    names = [m for path in sorted(folder.iterdir()) if (m := _FILE_NAME.fullmatch(path.name))]
    if not names:
        raise UserError(f"{folder} holds no SPLIT.STYLE.txt files, such as train.formal.txt.")
    for name in names:
        sentences = list(_read_sentences(folder / name[0], encoding, cut=name[1] == "train"))
        if not sentences:
            raise UserError(f"{folder / name[0]} is empty.")
        builder.add_written(attribute, name[2], name[1], sentences)


def _read_sentences(
    path: pathlib.Path, encoding: str | None, cut: bool
) -> Iterator[labelled.Sentence]:
    for line in map(str.strip, lines.read_lines(path, encoding)):
        words = tokens.words(line)
        if cut and len(words) > MAX_TOKENS:
            yield from labelled.cut(line)
        elif words:
            yield labelled.sentence(words, line)
