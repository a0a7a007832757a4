import importlib.metadata
import subprocess
import sys

import pytest

from jaxstyle.cli.main import COMMANDS, main


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_does_not_import_jax(command):
    arguments = ["-X", "importtime", "-m", "jaxstyle", *command.split(), "--help"]
    result = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert result.stdout.startswith(f"usage: jaxstyle {command}")
    assert "jax" not in [line.split()[-1] for line in result.stderr.splitlines()]


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"jaxstyle {importlib.metadata.version('jaxstyle')}\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("fly", "invalid choice"),
        ("transfer hello", "--to"),
        ("transfer --to=a --stren=2", "--stren"),
        ("transfer --to=a --encoding=base64", "not a text encoding"),
        ("train --out=x --style=a.txt", "NAME=FILE"),
        ("train --out=x --minutes=nan", "above 0"),
        ("train --out=x --seed=-1", "whole number"),
        ("train --out=x --labels=1=bad,2=bad", "--labels=negative=1,2"),
    ],
)
def test_a_mistyped_command_gets_one_line(capsys, arguments, cause):
    with pytest.raises(SystemExit, match="2"):
        main(arguments.split())
    [message] = capsys.readouterr().err.splitlines()
    assert cause in message
