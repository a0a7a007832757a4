"""The manual's examples run, its links lead somewhere, and it names every flag."""

import argparse
import ast
import contextlib
import csv
import importlib
import importlib.util
import json
import pathlib
import re
import runpy
import shlex
import shutil
import string
import subprocess
import sys
from typing import NamedTuple

import pytest

import jaxstyle
from experiments import binary
from jaxstyle.cli import main as cli
from jaxstyle.evaluation.judges import JudgeSettings
from tests import grammar

ROOT = pathlib.Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^(<!-- not run: .+ -->\n)?```(python|sh)\n((?s:.*?))^```", re.MULTILINE)
COMMAND = re.compile(r"(?:(?<!\S)jaxstyle(?= [a-z-])|python -m (?=experiments|benchmarks))[^&\n]*")
TINY = JudgeSettings(vector_size=16, filters=8, gru_size=16, min_steps=25, epochs=1)


class Block(NamedTuple):
    not_run: str
    language: str
    code: str


def blocks(page):
    return [Block(*each) for each in BLOCK.findall(page.read_text("utf-8"))]


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def write_table(path, rows, encoding="utf-8"):
    with open(path, "w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows(rows)


@pytest.fixture(scope="module")
def tiny_model():
    return jaxstyle.load(ROOT / "tests/stored/bundle_1")


@pytest.fixture(scope="module")
def example_files(tmp_path_factory):
    """Every file that an example reads and that no earlier one on its page writes."""
    root = tmp_path_factory.mktemp("manual")
    folders = grammar.write(root, train=400, held_out=20)
    lines = {
        style: (folders[attribute] / f"train.{style}.txt").read_text().splitlines()
        for attribute, styles in grammar.ATTRIBUTES.items()
        for style in styles
    }
    texts = {"in": lines["negative"][:3], "polite": lines["past"], "blunt": lines["present"]}
    for name, own in texts.items():
        (root / f"{name}.txt").write_text("".join(f"{line}\n" for line in own))
    stars = [(text, n) for n, mood in ((1, "negative"), (5, "positive")) for text in lines[mood]]
    write_table(root / "reviews.csv", [("text", "stars"), *stars[::2]])
    write_table(root / "export.csv", [["text"], ["The café was dirty."]], "windows-1252")
    write_table(root / "targets.csv", [("text", "wanted"), ("The soup was cold.", "positive")])
    pairs = [(f"wow , {text}", f"indeed , {text}") for text in lines["past"]]
    write_table(root / "pairs.csv", [("casual", "formal"), *pairs])
    dump = (json.dumps({"text": text, "stars": n}) + "\n" for text, n in stars)
    (root / "yelp_academic_dataset_review.json").write_text("".join(dump))
    yelp = folders["sentiment"].rename(root / "yelp")
    for prefix in ("runs/mine", "runs/theirs", "refs/ref0"):
        (root / prefix).parent.mkdir(exist_ok=True)
        for style in grammar.ATTRIBUTES["sentiment"]:
            shutil.copy(yelp / f"test.{style}.txt", root / f"{prefix}.{style}.txt")
    return root


@pytest.fixture
def workspace(example_files, tiny_model, tmp_path, monkeypatch):
    """A page's own folder. All of `train` runs but the fitting, which hands out a stored model."""

    def fit(request, corpus, *_):
        model = tiny_model
        for attribute, styles in corpus.attributes.items():
            for style in sorted(set(styles).difference(*tiny_model.attributes.values())):
                model = model.add_style(style, corpus.sentences("train", style), attribute)
        return model

    monkeypatch.setattr("jaxstyle.recipes.train.fit", fit)
    monkeypatch.setattr("jaxstyle.recipes.seq2seq.find_base", lambda _: None)
    monkeypatch.setattr("jaxstyle.evaluation.judges.JudgeSettings", lambda: TINY)
    monkeypatch.setattr(binary, "main", lambda run, kind: run(binary.parse(kind, sys.argv)))
    monkeypatch.chdir(shutil.copytree(example_files, tmp_path / "work"))


def run_binary(name, arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", [name, *arguments])
        patch.delitem(sys.modules, name, raising=False)
        runpy.run_module(name, run_name="__main__", alter_sys=True)


def fill_in_sheets():
    """What the raters do between two commands."""
    for path in pathlib.Path("sheets").glob("fluency.*.csv"):
        header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
        at = header.index("answer")
        write_table(path, [header, *([*row[:at], "correct", *row[at + 1 :]] for row in rows)])


def run_shell(code):
    """Runs each line in this process, with its redirections."""
    for line in code.replace("\\\n", "").splitlines():
        words = shlex.split(line, comments=True)
        with contextlib.ExitStack() as stack:
            patch = stack.enter_context(pytest.MonkeyPatch.context())
            for sign, stream, mode in ((">", "stdout", "w"), ("<", "stdin", "r")):
                if sign in words:
                    at = words.index(sign)
                    patch.setattr(sys, stream, stack.enter_context(open(words[at + 1], mode)))
                    del words[at : at + 2]
            match words:
                case ["jaxstyle", *arguments]:
                    if arguments[:2] == ["sheets", "read"]:
                        fill_in_sheets()
                    assert cli.main(arguments) == 0, line
                case ["python", "-m", name, *arguments]:
                    run_binary(name, arguments)
                case _:
                    assert not words, f"Mark the block as not run: {line}"


def run_python(code, names):
    """An expression whose comment is a literal must have that value."""
    lines = code.splitlines()
    for node in ast.parse(code).body:
        source = ast.unparse(node)
        try:
            shown = ast.literal_eval(lines[node.end_lineno - 1].partition("  # ")[2])
        except (SyntaxError, ValueError):
            exec(source, names)
        else:
            assert eval(source, names) == shown, source


@each_page([page for page in PAGES if not all(block.not_run for block in blocks(page))])
def test_the_examples_run(page, workspace, tiny_model):
    if "--out=reviews-model" not in page.read_text("utf-8"):
        tiny_model.save("reviews-model")
    names = {}
    for not_run, language, code in blocks(page):
        if not not_run:
            run_shell(code) if language == "sh" else run_python(code, names)


@each_page(
    [ROOT / name for name in ("README.md", "docs/models.md", "docs/augmenting.md", "docs/text.md")]
)
def test_the_starters_examples_hold_with_its_base_too(page, with_base):
    names = {}
    for not_run, language, code in blocks(page):
        if language == "python" and not not_run:
            run_python(code, names)


def parser_of(command):
    parser = argparse.ArgumentParser(allow_abbrev=False)
    importlib.import_module(f"jaxstyle.cli.{command.replace('-', '_')}").add_arguments(parser)
    return parser


def commands_in(code):
    """The words of each of our commands, with variables filled in and optional flags given."""
    code = re.sub(r" \.\.\.|[][]", "", code.replace("\\\n", ""))
    variables = dict(re.findall(r'^([A-Z]+)="?(.*?)"?$', code, re.MULTILINE))
    code = string.Template(re.sub(r"(?m)^[A-Z]+=.*", "", code)).safe_substitute(variables)
    for line in COMMAND.findall(code):
        yield shlex.split(line.removesuffix('"') if line.count('"') % 2 else line, comments=True)


@each_page([page for page in PAGES if any(block.not_run for block in blocks(page))])
def test_the_examples_that_are_not_run_parse(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr(binary, "main", lambda _, kind: binary.parse(kind, sys.argv))
    needs_torch = () if importlib.util.find_spec("torch") else ("speed", "adversarial")
    for _, language, code in (block for block in blocks(page) if block.not_run):
        if language == "python":
            compile(code, page.name, "exec")
        for words in commands_in(code) if language == "sh" else ():
            if words[0] == "jaxstyle":
                parser_of(words[1]).parse_args(words[2:])
            elif words[3:] and words[2].removeprefix("benchmarks.") not in needs_torch:
                run_binary(words[2], words[3:])


def test_the_first_command_prints_what_the_readme_says(capsys):
    (words,) = commands_in(blocks(PAGES[0])[0].code)
    assert cli.main(words[1:]) == 0
    assert f"It prints `{capsys.readouterr().out.strip()}`" in PAGES[0].read_text("utf-8")


@pytest.mark.parametrize("command", cli.COMMANDS)
def test_the_manual_names_every_flag(command):
    manual = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    flags = set(re.findall(r"--\w+", parser_of(command).format_usage()))
    assert flags <= set(re.findall(r"--\w+", manual))


def test_no_command_loads_jax_or_numpy_for_its_help():
    code = f"""
import contextlib, sys
from jaxstyle.cli.main import main
for command in {list(cli.COMMANDS)}:
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
    assert not {{"jax", "numpy"}} & sys.modules.keys(), command
"""
    shown = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert shown.count("usage:") == len(cli.COMMANDS)


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_every_link_resolves_and_every_page_is_linked():
    linked = set()
    for page in (*PAGES, ROOT / "WORKSPACE.md", ROOT / "CHANGELOG.md"):
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = (page.parent / file).resolve() if file else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (
                page,
                file,
                anchor,
            )
            linked.add(target)
    assert {page.resolve() for page in PAGES[1:]} <= linked
