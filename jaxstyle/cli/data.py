"""The flags that describe a corpus, for every command that reads one."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from jaxstyle import corpora
from jaxstyle.cli import options
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import files

if TYPE_CHECKING:
    from jaxstyle.text.corpus import Corpus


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
        help="a table (CSV, TSV, JSON Lines, Parquet, .xlsx), a folder of SPLIT.STYLE.txt files, "
        f"{', '.join(corpora.PUBLISHED)} or tfds:NAME; can be repeated",
    )
    add(
        "--pairs",
        action="append",
        default=[],
        metavar="[ATTRIBUTE=]FILE",
        help="a table of texts and their rewrites, whose header names the two styles, "
        f"or {' or '.join(corpora.PAIRS)}; can be repeated",
    )
    add("--both_ways", action="store_true", help="use the pairs from rewrite to source too")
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
    options.add_encoding(parser)


def _style_and_labels(text: str) -> tuple[str, list[str]]:
    style, equals, labels = text.partition("=")
    if not style.strip() or "=" in labels or (equals and not labels):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not STYLE=LABEL,...: write --labels=negative=1,2 --labels=positive=4,5"
        )
    return style.strip(), (labels or style).split(",")


def is_given(args: argparse.Namespace) -> bool:
    """Whether any flag names data."""
    return bool(args.style or args.data or args.pairs)


def read(
    args: argparse.Namespace, pairs_split: str = "train", train_pairs: Sequence[str] = ()
) -> "Corpus":
    """The corpus that --style, --data and --pairs describe. A table of pairs is `pairs_split`."""
    from jaxstyle.text import datasets
    from jaxstyle.text.corpus import CorpusBuilder, read_corpus, split_spec

    if not (is_given(args) or train_pairs):
        raise UserError(
            "Give the data: --data=FILE_OR_FOLDER, --style=NAME=FILE for each style, "
            "or --pairs=FILE."
        )
    if args.both_ways and not (args.pairs or train_pairs):
        raise UserError("--both_ways reverses pairs, but there is no --pairs.")
    labels: dict[str, list[str]] = {}
    for style, group in args.labels:
        labels.setdefault(style, []).extend(group)

    builder, encoding = CorpusBuilder(), args.encoding
    for style, path in args.style:
        datasets.add_texts(builder, style, datasets.read_examples(path, args.text_column, encoding))
    for spec, split in [(s, pairs_split) for s in args.pairs] + [(s, "train") for s in train_pairs]:
        attribute, source = split_spec(spec)
        if not source:
            raise UserError("--pairs names no file.")
        datasets.add_pairs(
            builder,
            source,
            attribute,
            both_ways=args.both_ways,
            split=split,
            encoding=encoding,
        )
    columns = args.text_column, args.label_column
    return read_corpus(args.data, *columns, labels, encoding, builder=builder)
