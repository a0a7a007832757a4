"""`jaxstyle add-style`: teaches a model a style from examples, with no training."""

import argparse
import dataclasses
from typing import TYPE_CHECKING

import jaxstyle
from jaxstyle.cli import options
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import files

if TYPE_CHECKING:
    from jaxstyle.methods.adding import Addition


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
    from jaxstyle.methods import adding
    from jaxstyle.runtime import cache
    from jaxstyle.text import datasets

    options.check_out(args)
    examples: dict[str, list[str]] = {}
    for name, path in args.style:
        texts = datasets.read_examples(path, args.text_column, encoding=args.encoding)
        examples.setdefault(name, []).extend(texts)
    cache.enable_compilation_cache()
    model = jaxstyle.load(args.model)
    addition = adding.add(model, examples, args.attribute, args.keep_examples)
    for name, texts in examples.items():
        print(f"Read {len(texts):,} texts of {name!r}.")
    print(*_describe(addition, lone=len(examples) == 1), sep="\n", flush=True)
    warning = addition.warning()
    awaits_opposite = args.attribute and len(addition.styles) == 1
    if addition.trial.useless and not awaits_opposite:
        raise UserError(f"Nothing was saved. {warning}")
    dataclasses.replace(model, **addition.fields).save(args.out)
    print("", *addition.notes(), *filter(None, [warning]), sep="\n")
    saved = "Saved all the same" if warning else "Saved"
    print(f"{saved}. Try it:\n  {options.transfer_command(args.out, name)}")


def _describe(addition: "Addition", lone: bool) -> list[str]:
    from jaxstyle.methods import outlook

    figures, samples, _ = addition.trial
    lines = []
    if figures["sentences"]:
        lines += ["", outlook.headline(figures)]
        lines += [f"Recognised as their own style: {figures['recognised']:.0f}%."]
        if lone:
            lines += ["With no opposite's examples, they were rewritten out of the style and back."]
        lines += outlook.listed(samples)
    if len(addition.styles) == 1:
        lines += [
            "A lone style is told apart only from the model's training text. Other text that is "
            "unlike that may pass as already in the style."
        ]
    if (kept := addition.kept) and (names := ["negations"] * kept.negations + [*kept.attributes]):
        lines += [f"A rewrite fails if it changes any of: {', '.join(names)}."]
    return lines
