"""`jaxstyle sheets write` and `jaxstyle sheets read`: human evaluation."""

import argparse
import json

from jaxstyle.cli import evaluate, options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="write|read")
    write = actions.add_parser("write", help="write blind sheets and a key", allow_abbrev=False)
    evaluate.add_task(write)
    add = write.add_argument
    add("--out", type=options.path, required=True, metavar="DIR", help="a new folder for raters")
    add("--key", type=options.path, required=True, metavar="FILE", help="a new file outside it")
    add("--samples", type=evaluate.whole_number, metavar="N", help="how many sources to draw")
    add("--raters", type=evaluate.whole_number, metavar="N", help="how many sheets of each task")

    read = actions.add_parser("read", help="score filled sheets", allow_abbrev=False)
    add = read.add_argument
    add("sheets", type=options.path, nargs="+", metavar="SHEET", help="a CSV file, or a folder")
    add("--key", type=options.path, required=True, metavar="FILE", help="the key of these sheets")
    add("--json", type=options.path, metavar="FILE", help="write the figures as JSON")


def run(args: argparse.Namespace) -> None:
    {"write": _write, "read": _read}[args.action](args)


def _write(args: argparse.Namespace) -> None:
    from jaxstyle.evaluation.sheets import write_sheets
    from jaxstyle.evaluation.task import Task
    from jaxstyle.text.corpus import read_corpus

    systems = evaluate.named_systems(args.outputs)
    which = options.given(args, "split", "limit", "directions")
    task = Task.of(read_corpus(args.data), systems, **which)
    sizes = options.given(args, "samples", "raters", "seed")
    print(*write_sheets(task, systems, args.out, args.key, **sizes), sep="\n")
    if len(systems) == 1:
        options.say("There is no content sheet: that task compares two systems.")
    options.say(f"Give the raters {args.out}, and keep {args.key} from them.")


def _read(args: argparse.Namespace) -> None:
    from jaxstyle.evaluation.ratings import ratings_text, read_ratings
    from jaxstyle.runtime.errors import UserError
    from jaxstyle.text.files import is_table

    if args.json and args.json.resolve() == args.key.resolve():
        raise UserError(f"{args.json} is the key. Write the figures to another file.")
    evaluate.prepare_files(args.json)
    sheets = []
    for path in args.sheets:
        if path.is_dir():
            tables = (each for each in sorted(path.iterdir()) if is_table(each))
            sheets += [t for t in tables if t.suffix != ".json" and not t.name.startswith(".")]
        else:
            sheets.append(path)
    ratings = read_ratings(args.key, sheets)
    if args.json:
        args.json.write_text(json.dumps(ratings, indent=2) + "\n", "utf-8")
    print(ratings_text(ratings))
