"""Flags and checks that several commands share."""

import argparse
import io
import math
import os
import pathlib
import shlex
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


def seed(text: str) -> int:
    """Parses a whole number that every random generator accepts."""
    if not (text.isdecimal() and len(text) < 10):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of up to nine digits")
    return int(text)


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


def folder(text: str) -> os.PathLike[str]:
    """Parses a path, which may be in a gs:// bucket."""
    from etils import epath

    return epath.Path(text) if text.startswith("gs://") else path(text)


def encoding(text: str) -> str:
    """Parses the name of a text encoding."""
    try:
        io.TextIOWrapper(io.BytesIO(), text)
    except (LookupError, ValueError):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a text encoding, such as windows-1252 or utf-16"
        ) from None
    return text


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        type=encoding,
        metavar="NAME",
        help="of the text files read, such as windows-1252 or utf-16 (default: utf-8)",
    )


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", type=folder, metavar="DIR", help="a model's folder (default: the starter model)"
    )


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=folder, required=True, metavar="DIR", help="the folder for the new model"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace a model already there")


def check_out(args: argparse.Namespace) -> None:
    """Refuses an --out that would lose something, before any work is done."""
    from jaxstyle.runtime import bundle

    bundle.require_free(args.out, args.overwrite)


def transfer_command(model: os.PathLike[str], style: str) -> str:
    """A command to paste that tries a new model."""
    return shlex.join(["jaxstyle", "transfer", f"--model={model}", f"--to={style}", "Your text."])


def given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """The flags that were set, so that the library's own defaults apply to the rest."""
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def say(message: str) -> None:
    """Writes progress, which never mixes with results."""
    print(message, file=sys.stderr, flush=True)
