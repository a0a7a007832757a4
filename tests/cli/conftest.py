import pytest

from jaxstyle.cli.main import main


@pytest.fixture
def command(capsys, monkeypatch):
    """Runs a command in this process, and returns its status, output and messages."""
    monkeypatch.setattr("jaxstyle.runtime.cache.enable_compilation_cache", lambda: None)

    def run(*arguments):
        capsys.readouterr()
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run
