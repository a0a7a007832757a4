"""`jaxstyle add-style`: teaches a model a style from examples, with no training."""

import argparse

import jaxstyle
from jaxstyle.cli import options
from jaxstyle.text import files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    options.add_out(parser)
    add = parser.add_argument
    add(
        "--style",
        type=options.style_and_file,
        action="append",
        required=True,
        metavar="NAME=FILE",
        help="a new style and a file of its texts; styles given together are opposites",
    )
    add("--attribute", metavar="NAME", help="the group of added styles that these start or join")
    add(
        "--text_column",
        default=files.TEXT_COLUMN,
        metavar="NAME",
        help="the column that holds the text, if FILE is a table (default: %(default)s)",
    )
    options.add_encoding(parser)
    add(
        "--keep_examples",
        action="store_true",
        help="store some of the texts in the model, where anyone who has it can read them",
    )


def run(args: argparse.Namespace) -> None:
    from jaxstyle.runtime import cache
    from jaxstyle.text import datasets

    options.check_out(args)
    examples: dict[str, list[str]] = {}
    for name, path in args.style:
        texts = datasets.read_examples(path, args.text_column, encoding=args.encoding)
        examples.setdefault(name, []).extend(texts)
    cache.enable_compilation_cache()
    model = jaxstyle.load(args.model)
    attribute = args.attribute or "-".join(examples)
    for name, texts in examples.items():
        model = model.add_style(name, texts, attribute, keep_examples=args.keep_examples)
    model.save(args.out)
    for name, texts in examples.items():
        print(f"Added {name!r} from {len(texts):,} texts.")
    print(f"Saved. Try it:\n  {options.transfer_command(args.out, name)}")
