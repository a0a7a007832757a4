"""`jaxstyle sheets write` and `jaxstyle sheets read`: human evaluation."""

import argparse
from pathlib import Path

from jaxstyle.cli import evaluate, options, outputs
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.files import is_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="write|read")
    write = actions.add_parser("write", help="write blind sheets and a key", allow_abbrev=False)
    evaluate.add_task(write)
    add = write.add_argument
    add("--out", type=options.path, required=True, metavar="DIR", help="a new folder for raters")
    add("--key", type=options.path, required=True, metavar="FILE", help="a new file outside it")
    add("--samples", type=evaluate.whole_number, metavar="N", help="how many sources to draw")
    add("--raters", type=evaluate.whole_number, metavar="N", help="how many sheets of each task")
    add(
        "--task",
        dest="tasks",
        action="append",
        metavar="NAME",
        help="reading, style, content or fluency; repeat for several (default: the last three)",
    )

    read = actions.add_parser("read", help="score filled sheets", allow_abbrev=False)
    add = read.add_argument
    add(
        "sheets",
        type=options.path,
        nargs="+",
        metavar="SHEET",
        help="a CSV or .xlsx file, or a folder",
    )
    options.add_encoding(read)
    add("--key", type=options.path, required=True, metavar="FILE", help="the key of these sheets")
    add("--json", type=options.path, metavar="FILE", help="write the figures as JSON")


def run(args: argparse.Namespace) -> None:
    {"write": _write, "read": _read}[args.action](args)


def _write(args: argparse.Namespace) -> None:
    from jaxstyle.evaluation.sheets import write_sheets
    from jaxstyle.evaluation.task import Task

    systems = evaluate.named_systems(args.outputs)
    corpus, chosen = evaluate.selection(args)
    task = Task.of(corpus, systems, **chosen)
    sizes = options.given(args, "samples", "raters", "seed", "tasks")
    print(*write_sheets(task, systems, args.out, args.key, **sizes), sep="\n")
    if len(systems) == 1 and "content" in (args.tasks or ["content"]):
        options.say("There is no content sheet: that task compares two systems.")
    options.say(f"Give the raters {args.out}, and keep {args.key} from them.")


def _read(args: argparse.Namespace) -> None:
    from jaxstyle.evaluation.ratings import ratings_text, read_ratings

    outputs.check((args.json, outputs.RATINGS))
    sheets = []
    for path in args.sheets:
        if path.is_dir():
            sheets += _sheets_in(path)
        else:
            sheets.append(path)
    ratings = read_ratings(args.key, sheets, args.encoding)
    if args.json:
        outputs.write_json(args.json, outputs.RATINGS, ratings)
    print(ratings_text(ratings))


def _sheets_in(folder: Path) -> list[Path]:
    """The tables in a folder, but for JSON results and the lock files of spreadsheet programs."""
    found: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        if not is_table(path) or path.suffix == ".json" or path.name.startswith((".", "~$")):
            continue
        if (other := found.setdefault(path.stem, path)) != path:
            raise UserError(f"{other} and {path} would count as two raters. Move one away.")
    return list(found.values())
