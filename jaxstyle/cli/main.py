"""The entry point: picks a command, runs it, and turns a user's mistake into one message."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from jaxstyle.runtime.errors import UserError

# Each is a module here with `add_arguments(parser)` and `run(args)`, imported only when chosen.
COMMANDS = {
    "transfer": "Rewrite text in another style.",
    "train": "Train a model on your own text.",
    "add-style": "Add a style to a model from examples, with no training.",
    "inspect": "Show a model's styles, data and quality.",
    "evaluate": "Score the outputs of style transfer systems.",
    "sheets": "Make sheets on which people rate outputs, and score the ratings.",
}
_ON_SEVERAL_HOSTS = ("transfer", "train")
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # What a shell reports for SIGINT and SIGPIPE.


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See `{self.prog} --help`.\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command line and returns its exit status."""
    sys.stderr = sys.stderr or io.StringIO()  # If it is closed, `print` falls back on the results.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    try:
        if sys.stdout is None:
            raise UserError("Standard output is closed, so there is nowhere to print.")
        _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except UserError as error:
        print(f"jaxstyle: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        print(f"jaxstyle: {error.strerror or error}{where}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0


def _run(argv: list[str]) -> None:
    parser = _Parser(
        prog="jaxstyle",
        description="Text style transfer, with or without parallel data.",
        epilog='Try: jaxstyle transfer --to=positive "The soup was cold."',
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    parsers = {
        name: commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        for name, summary in COMMANDS.items()
    }
    if argv and argv[0] in COMMANDS:
        command = importlib.import_module(f"jaxstyle.cli.{argv[0].replace('-', '_')}")
        command.add_arguments(parsers[argv[0]])
        args = parsers[argv[0]].parse_args(argv[1:])
        if argv[0] in _ON_SEVERAL_HOSTS:
            from jaxstyle.runtime import hosts

            with hosts.joined():
                command.run(args)
        else:
            command.run(args)
    elif parser.parse_args(argv).version:
        from importlib import metadata

        print(f"jaxstyle {metadata.version('jaxstyle')}")
    else:
        parser.print_help()
