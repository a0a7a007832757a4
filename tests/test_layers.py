"""Imports point one way, as WORKSPACE.md draws them."""

import ast
import pathlib
import subprocess
import sys

import pytest

import jaxstyle

LAYERS = [
    "runtime",
    "corpora style",
    "text",
    "nn metrics tense",
    "methods training",
    "model",
    "recipes",
    "evaluation inspection",
    "cli __main__",
]
RANK = {room: rank for rank, rooms in enumerate(LAYERS) for room in rooms.split()}
ROOT = pathlib.Path(jaxstyle.__file__).parent


def test_no_room_imports_from_its_own_layer_or_a_later_one():
    wrong = []
    for path in set(ROOT.rglob("*.py")) - {ROOT / "__init__.py", ROOT / "__main__.py"}:
        room = path.relative_to(ROOT).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("jaxstyle"):
                used = {f"{node.module}.{name.name}".split(".")[1] for name in node.names}
                wrong += [
                    (path.name, other) for other in used - {room} if RANK[other] >= RANK[room]
                ]
    assert not wrong


def imported(path):
    """The full name of everything that a file imports."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (prefix + each.name for each in node.names)


def importers(folder, *names):
    prefixes = tuple(f"{name}." for name in names)
    return {
        path.relative_to(folder).as_posix()
        for path in folder.rglob("*.py")
        if any(f"{each}.".startswith(prefixes) for each in imported(path))
    }


def test_at_most_five_modules_are_loose():
    assert len(list(ROOT.glob("*.py"))) <= 5


def test_methods_know_no_trainer_and_the_trainer_no_words():
    assert not importers(ROOT / "methods", "jaxstyle.training", "optax")
    assert not importers(ROOT / "training", "jaxstyle.text", "jaxstyle.methods")
    used = {name for path in (ROOT / "training").glob("*.py") for name in imported(path)}
    assert {name.split(".")[2] for name in used if name.startswith("jaxstyle.nn")} == {"losses"}


def test_experiments_do_not_import_benchmarks():
    assert not importers(pathlib.Path(__file__).parents[1] / "experiments", "benchmarks")


def test_few_modules_know_of_hosts():
    knowing = importers(ROOT, "jaxstyle.runtime.hosts", "jax.experimental.multihost_utils")
    outside = {name for name in knowing if not name.startswith(("runtime/", "training/"))}
    # Where a command starts and reads, where texts are shared out, and the passes over a corpus.
    assert outside <= {
        "cli/main.py",
        "cli/transfer.py",
        "methods/rewriting.py",
        "recipes/editor.py",
        "recipes/ns.py",
        "recipes/made_pairs.py",
    }


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("jaxstyle.style", {"jaxstyle.text", "flax", "regex"}),
        ("jaxstyle.cli.main", {"jax", "numpy"}),
        ("jaxstyle.model", {"gensim", "orbax", "sacrebleu", "torch"}),
    ],
)
def test_heavy_libraries_load_only_where_they_are_needed(module, absent):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert module in loaded and not absent & set(loaded)
