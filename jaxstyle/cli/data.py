"""The flags that describe a corpus, for every command that reads one."""

import argparse

from jaxstyle import corpora
from jaxstyle.cli import options
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import datasets, files
from jaxstyle.text.corpus import DEFAULT_ATTRIBUTE, Corpus, CorpusBuilder, split_spec


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--style",
        type=options.style_and_file,
        action="append",
        default=[],
        metavar="NAME=FILE",
        help="a style and a file of its texts, one a line; give two or more",
    )
    add(
        "--data",
        action="append",
        default=[],
        metavar="[ATTRIBUTE=]SOURCE",
        help="a CSV, TSV or JSON Lines file, a folder of SPLIT.STYLE.txt files, "
        f"{', '.join(corpora.PUBLISHED)} or tfds:NAME; can be repeated",
    )
    for column, default in (("text", files.TEXT_COLUMN), ("label", files.LABEL_COLUMN)):
        summary = f"the column of a table or dataset that holds the {column} (default: {default})"
        add(f"--{column}_column", metavar="NAME", help=summary)
    add(
        "--labels",
        type=_style_and_labels,
        action="append",
        default=[],
        metavar="STYLE=LABEL,...",
        help="the labels that mean a style, as in negative=1,2; rows with others are left out",
    )


def _style_and_labels(text: str) -> tuple[str, list[str]]:
    style, equals, labels = text.partition("=")
    if not style.strip() or "=" in labels or (equals and not labels):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not STYLE=LABEL,...: write --labels=negative=1,2 --labels=positive=4,5"
        )
    return style.strip(), (labels or style).split(",")


def read(args: argparse.Namespace) -> Corpus:
    """The corpus that --style and --data describe."""
    if not args.style and not args.data:
        raise UserError(
            "Give the data: --data=FILE_OR_FOLDER, or --style=NAME=FILE for each style."
        )
    labels: dict[str, list[str]] = {}
    for style, group in args.labels:
        labels.setdefault(style, []).extend(group)

    builder, has_table = CorpusBuilder(), False
    text, label = args.text_column or files.TEXT_COLUMN, args.label_column or files.LABEL_COLUMN
    for style, path in args.style:
        datasets.add_texts(builder, style, datasets.read_examples(path, text))
    for spec in args.data:
        attribute, source = split_spec(spec, default="")
        if corpora.is_dataset(source):
            columns, has_table = (args.text_column, args.label_column), True
            builder.add_dataset(attribute or DEFAULT_ATTRIBUTE, source, *columns, labels)
        elif (path := corpora.locate(source)).is_dir():
            builder.add_folder(attribute or DEFAULT_ATTRIBUTE, path)
        else:
            has_table = True
            datasets.add_table(builder, attribute or label, path, text, label, labels)
    if labels and not has_table:
        raise UserError("--labels maps the labels of a table, but no --data names a table.")
    return builder.build()
