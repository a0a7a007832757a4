import dataclasses
import importlib
import json
import pathlib

import pytest

from experiments import binary
from jaxstyle.recipes.word_corpus import VocabularySettings
from jaxstyle.runtime.errors import UserError

FLAGS = pathlib.Path(binary.__file__).parent / "flags"
PATHS = sorted(path.relative_to(FLAGS) for path in FLAGS.rglob("*.flags"))


def binary_of(path):
    """PAPER/BINARY.SIZE.flags belongs to experiments.PAPER.BINARY."""
    if path.parent.name:
        return f"{path.parent.name}.{path.name.partition('.')[0]}"
    return "starter.__main__" if path.stem == "starter" else "ns_transfer"


def parsed_flags(path):
    kind = importlib.import_module(f"experiments.{binary_of(path)}").Flags
    needed = [f.name for f in dataclasses.fields(kind) if f.default is f.default_factory]
    argv = ["binary", *(f"--{name}=1" for name in needed), f"--flagfile={FLAGS / path}"]
    return binary.parse(kind, argv)


@pytest.mark.parametrize("path", PATHS, ids=str)
def test_every_flagfile_parses_and_sets_what_it_names(path):
    parsed = parsed_flags(path)
    for line in (FLAGS / path).read_text().splitlines():
        if not line.startswith("#"):
            name, _, value = line.removeprefix("--").partition("=")
            found = getattr(parsed, name)
            expected = value if isinstance(found, str) else json.loads(value)
            assert found in (expected, (expected,))


@pytest.mark.parametrize("name", ["table_2.amazon", "appendix.amazon", "table_4", "table_5"])
def test_amazons_flags_reach_the_papers_vocabulary(name):
    flags = parsed_flags(pathlib.Path("style_matrix", f"{name}.paper.flags"))
    assert len(flags.vocabulary([f"word{n}" for n in range(40_000)])) == 33_640


def test_a_vocabulary_without_words_is_refused():
    with pytest.raises(UserError, match="max_words must be over 3"):
        VocabularySettings(max_words=3).vocabulary(["a a"])


def test_every_binary_of_the_papers_has_both_sizes():
    for paper in ("style_matrix", "style_versus_content"):
        for source in (FLAGS.parent / paper).glob("*.py"):
            if "binary.main(" in source.read_text("utf-8"):
                own = (FLAGS / paper).glob(f"{source.stem}.*")
                assert {path.suffixes[-2] for path in own} == {".cpu", ".paper"}, source
