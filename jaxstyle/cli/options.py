"""Flags and checks that several commands share."""

import argparse
import math
import os
import pathlib
import sys
from typing import Any


def positive_number(text: str) -> float:
    """Parses a finite number above zero."""
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")


def style_and_file(text: str) -> tuple[str, pathlib.Path]:
    """Parses NAME=FILE."""
    name, _, file = text.partition("=")
    if not name.strip() or not file:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=FILE, such as formal=letters.txt")
    return name.strip(), path(file)


def path(text: str) -> pathlib.Path:
    """Parses a path. Shells leave the tilde in `--flag=~/file` as it is."""
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return pathlib.Path(os.path.expanduser(text))


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", type=path, metavar="DIR", help="a model's folder (default: the starter model)"
    )


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=path, required=True, metavar="DIR", help="the folder for the new model"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace a model already there")


def given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """The flags that were set, so that the library's own defaults apply to the rest."""
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def say(message: str) -> None:
    """Writes progress, which never mixes with results."""
    print(message, file=sys.stderr, flush=True)
