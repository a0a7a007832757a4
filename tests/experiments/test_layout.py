import importlib.util
import pathlib
import re

from experiments import binary

ROOT = pathlib.Path(binary.__file__).parents[1]


def test_experiments_do_not_import_benchmarks():
    importing = re.compile(r"^ *(from|import) benchmarks", re.MULTILINE)
    paths = (ROOT / "experiments").rglob("*.py")
    assert not [path for path in paths if importing.search(path.read_text("utf-8"))]


def test_every_command_in_the_docs_names_a_binary():
    text = "".join(p.read_text("utf-8") for p in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")))
    names = set(re.findall(r"python -m ((?:experiments|benchmarks)[a-z0-9_.]*\w)", text))
    assert "experiments.starter" in names
    for name in names:
        spec = importlib.util.find_spec(name)
        if spec.submodule_search_locations:
            spec = importlib.util.find_spec(f"{name}.__main__")
        assert '__name__ == "__main__"' in pathlib.Path(spec.origin).read_text("utf-8"), name
