"""`jaxstyle train`: audits the user's data, trains on it, and reports how well that went."""

import argparse
from collections.abc import Mapping
from typing import Any

from jaxstyle import corpora
from jaxstyle.cli import options
from jaxstyle.errors import UserError
from jaxstyle.text import audit, datasets, files
from jaxstyle.text.corpus import DEFAULT_ATTRIBUTE, Corpus, CorpusBuilder, split_spec


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add_out(parser)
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
    add("--minutes", type=options.positive_number, metavar="X", help="the most time to spend")
    add("--seed", type=options.seed, metavar="N", help="the random seed")


def run(args: argparse.Namespace) -> None:
    options.check_out(args)
    corpus = read_data(args)
    print(audit.describe(corpus), flush=True)
    audit.require_trainable(corpus)

    from jaxstyle import cache
    from jaxstyle.recipes.train import train

    cache.enable_compilation_cache()
    try:
        model = train(corpus, args.out, **options.given(args, "minutes", "seed"))
    except KeyboardInterrupt:
        options.say("\nStopped. Run the same command again to resume.")
        raise
    print(_describe(model.quality))
    style = next(iter(model.attributes.values()))[-1]
    print(f"\nSaved. Try it:\n  {options.transfer_command(args.out, style)}")


def _describe(quality: Mapping[str, Any]) -> str:
    report = ["", "Held-out sentences, as the model sees them, and their rewrites:"]
    for sample in quality["samples"]:
        label = f"to {sample['to']}: "
        report += [f"  {' ' * len(label)}{sample['source']}", f"  {label}{sample['rewrite']}"]
    report += [
        "",
        f"Rewrites in the target style: {quality['accuracy']:.0f}%, by a classifier that is right "
        f"on {quality['judge accuracy']:.0f}% of real sentences.",
        f"Wording kept: BLEU {quality['bleu']:.0f}. Left unchanged: {quality['unchanged']:.0f}%.",
    ]
    if quality["poor"]:
        report.append(
            "This model is poor. It needs more sentences, more --minutes, or styles that show in "
            "the wording of each sentence."
        )
    return "\n".join(report)


def _style_and_labels(text: str) -> tuple[str, list[str]]:
    style, equals, labels = text.partition("=")
    if not style.strip() or "=" in labels or (equals and not labels):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not STYLE=LABEL,...: write --labels=negative=1,2 --labels=positive=4,5"
        )
    return style.strip(), (labels or style).split(",")


def read_data(args: argparse.Namespace) -> Corpus:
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
