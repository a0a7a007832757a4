import pytest

import jaxstyle
from jaxstyle.methods.edit.editor import Editor


@pytest.fixture
def add_style(command, toy_model_folder, toy_folders, tmp_path):
    def run(*arguments):
        styles = [
            f"--style={name}={toy_folders['tense'] / f'train.{tense}.txt'}"
            for name, tense in [("then", "past"), ("now", "present")]
        ]
        places = [f"--model={toy_model_folder}", f"--out={tmp_path / 'new'}"]
        return command("add-style", *places, *styles, *arguments)

    return run


def test_styles_added_together_are_opposites(add_style, tmp_path):
    assert add_style()[0] == 0
    model = jaxstyle.load(tmp_path / "new")
    assert model.attributes["then-now"] == ("then", "now")
    assert model.transfer(["We love the soup."], "then") == ["We loved the soup."]


def test_examples_are_kept_only_when_asked(add_style, tmp_path):
    add_style()
    assert "then" not in jaxstyle.load(tmp_path / "new").examples
    (tmp_path / "more.txt").write_text("We ate the café's soup.\n", "cp1252")
    more = f"--style=then={tmp_path / 'more.txt'}", "--encoding=cp1252"
    assert add_style(*more, "--keep_examples", "--overwrite")[0] == 0
    assert jaxstyle.load(tmp_path / "new").examples["then"]


def test_a_model_is_replaced_only_when_asked(add_style, tmp_path):
    add_style("--attribute=first")
    status, _, messages = add_style("--attribute=second")
    assert status == 1
    assert "--overwrite" in messages
    assert "first" in jaxstyle.load(tmp_path / "new").attributes
    add_style("--attribute=second", "--overwrite")
    assert "second" in jaxstyle.load(tmp_path / "new").attributes


def test_one_bad_file_saves_nothing(add_style, tmp_path):
    (tmp_path / "empty.txt").touch()
    status, _, messages = add_style(f"--style=never={tmp_path / 'empty.txt'}")
    assert status == 1
    assert "empty.txt: it is empty" in messages
    assert not (tmp_path / "new").exists()


def test_the_check_is_printed_and_stored_without_a_sentence(add_style, toy_folders, tmp_path):
    _, out, _ = add_style()
    figures = jaxstyle.load(tmp_path / "new").quality["added"]["then-now"]
    assert f"Expected right: {figures['expected right']:.0f}% of 100 held-out" in out
    assert figures["recognised"] > 95 and out.count("to then: ") == out.count("to now: ") == 3
    stored = (tmp_path / "new/bundle.json").read_text()
    before = {s for own in jaxstyle.load(tmp_path / "new").examples.values() for s in own}
    given = (toy_folders["tense"] / "train.past.txt").read_text().splitlines()
    assert not any(text in stored for text in set(given) - before)


def test_a_style_that_does_not_work_is_saved_only_to_await_its_opposite(
    command, toy_model_folder, toy_corpus, tmp_path, monkeypatch
):
    monkeypatch.setattr(Editor, "search", lambda _, read, *__: [[] for _ in range(len(read.data))])
    (tmp_path / "any.txt").write_text("\n".join(toy_corpus.train.sentences[:200]))
    places = f"--model={toy_model_folder}", f"--out={tmp_path / 'new'}"
    arguments = "add-style", *places, f"--style=any={tmp_path / 'any.txt'}"
    status, out, messages = command(*arguments)
    assert status == 1 and "Failed: 100%" in out and not (tmp_path / "new").exists()
    assert "Nothing was saved" in messages and "train --pairs" in messages
    status, out, _ = command(*arguments, "--attribute=group")
    assert status == 0 and "does not work" in out and "Saved all the same" in out
