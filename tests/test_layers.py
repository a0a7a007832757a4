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
