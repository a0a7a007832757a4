import pytest

from jaxstyle.cli.main import main


@pytest.fixture
def command(capsys):
    """Runs a command in this process, and returns its status, output and messages."""

    def run(*arguments):
        capsys.readouterr()
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run
