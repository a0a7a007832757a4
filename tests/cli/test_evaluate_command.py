import json
import pathlib

import pytest

from jaxstyle.cli import outputs
from jaxstyle.cli.evaluate import named_systems
from jaxstyle.evaluation.judges import JudgeSettings


@pytest.fixture
def flags(toy_folders, monkeypatch):
    """The toy corpus, with its sources as a system's outputs."""
    tiny = JudgeSettings(vector_size=16, filters=8, gru_size=16, min_steps=40, epochs=1)
    monkeypatch.setattr("jaxstyle.evaluation.judges.JudgeSettings", lambda: tiny)
    folder = toy_folders["sentiment"]
    return f"--data={folder}", f"--outputs=lazy={folder / 'test'}"


def test_writes_a_table_json_and_a_report(command, flags, tmp_path):
    files = f"--json={tmp_path / 'new' / 'a.json'}", f"--report={tmp_path / 'a.html'}"
    status, out, _ = command("evaluate", *flags, *files, "--limit=7", "--resamples=50")
    summary = json.loads((tmp_path / "new" / "a.json").read_text())
    assert status == 0 and "(retrieve)" in out and "7 negative to positive" in out
    assert summary["systems"]["lazy"]["scores"] == summary["systems"]["(copy)"]["scores"]
    assert summary["signatures"]["joint"] in (tmp_path / "a.html").read_text()
    outputs.check((tmp_path / "new" / "a.json", outputs.SCORES))
    outputs.check((tmp_path / "a.html", outputs.SCORES_PAGE))
    assert "not overwritten" in command("evaluate", *flags, f"--json={tmp_path / 'a.html'}")[2]


def test_shifted_references_get_a_warning(command, flags, toy_corpus, tmp_path):
    for style, shift in (("negative", 1), ("positive", 0)):
        rows = toy_corpus.sentences("test", style)
        (tmp_path / f"human.{style}.txt").write_text("\n".join(rows[shift:] + rows[:shift]))
    more = f"--references={tmp_path / 'human'}", "--classifier_only", "--resamples=0", "--limit=30"
    status, _, err = command("evaluate", *flags, *more)
    assert (status, err.count("Warning")) == (0, 1) and "(negative to positive) look shifted" in err


def test_a_table_is_scored_on_its_held_out_sentences(command, flags, toy_corpus, tmp_path):
    stars = {"negative": 1, "positive": 5}
    rows = [f"{s}\t{n}\n" for k, n in stars.items() for s in toy_corpus.sentences("train", k)[:100]]
    (tmp_path / "a.tsv").write_text("review\tlabel\n" + "".join(rows), "utf-16")
    table = [f"--data={tmp_path / 'a.tsv'}", "--text_column=review", "--encoding=utf-16"]
    table += ["--labels=bad=1", "--labels=good=5"]
    for _ in range(2):
        assert command("evaluate", *table, f"--write_sources={tmp_path / 'same'}")[0] == 0
    table.append(f"--outputs={tmp_path / 'same'}")
    status, out, _ = command("evaluate", *table, "--classifier_only", "--resamples=0")
    assert status == 0 and "dev split: 10 bad to good, 10 good to bad" in out
    places = f"--out={tmp_path / 'sheets'}", f"--key={tmp_path / 'key.json'}"
    assert command("sheets", "write", *table, *places)[0] == 0
    (tmp_path / "same.good.txt").write_text("mine\n")
    assert "not overwritten" in command("evaluate", *table, f"--write_sources={tmp_path}/same")[2]


def test_a_model_is_scored_beside_output_files(command, flags, toy_model_folder, tmp_path):
    more = (f"--model={toy_model_folder}", "--limit=20", f"--json={tmp_path / 'a.json'}")
    assert command("evaluate", *flags, *more, "--resamples=0")[0] == 0
    systems = json.loads((tmp_path / "a.json").read_text())["systems"]
    own, lazy = (systems[name]["scores"] for name in (str(toy_model_folder), "lazy"))
    assert own["accuracy"] > lazy["accuracy"] + 50 and own["unchanged"] < 10
    assert "--model=DIR" in command("evaluate", flags[0])[2]


@pytest.mark.parametrize(
    "extra, message",
    [
        ("--model=nowhere", "no model in nowhere"),
        ("--beam=2", "needs --model"),
        ("--outputs=nowhere", "no file nowhere.negative.txt"),
        ("--outputs=lazy=twice", "Two systems have one name"),
        ("--split=dev", "lines, but the dev split has"),
        ("--json=.", "is a folder"),
        ("--label=A=b", "needs --outside_classifier"),
    ],
)
def test_a_mistake_gives_one_message(command, flags, extra, message):
    status, out, err = command("evaluate", *flags, extra)
    assert (status, out, err.count("\n")) == (1, "", 1) and message in err


def test_systems_are_named_by_their_last_part_unless_it_clashes():
    names = named_systems(["a/test", "b/test", "runs/lr=3/mine", "best=c/test"])
    assert list(names) == ["a/test", "b/test", "mine", "best"]
    assert names["best"] == pathlib.Path("c/test")


def test_sheets_go_out_and_come_back(command, flags, tmp_path):
    key, folder = f"--key={tmp_path / 'key.json'}", tmp_path / "sheets"
    status, out, err = command("sheets", "write", *flags, key, f"--out={folder}", "--samples=4")
    assert status == 0 and len(out.splitlines()) == 6 and "no content sheet" in err
    sheet = folder / "fluency.rater1.csv"
    sheet.write_text(sheet.read_text().replace(',""\n', ",Correct\n"))
    status, out, _ = command("sheets", "read", key, folder, f"--json={tmp_path / 'found.json'}")
    found = json.loads((tmp_path / "found.json").read_text())["fluency"]
    assert status == 0 and "16 rows unanswered" in out
    assert found["systems"]["lazy"]["percent"]["correct"] == 100
    assert command("sheets", "read", key, folder, f"--json={tmp_path / 'found.json'}")[0] == 0
    for path in (tmp_path / "key.json", sheet):
        assert "not overwritten" in command("sheets", "read", key, folder, f"--json={path}")[2]
    sheet.with_suffix(".xlsx").touch()
    assert "would count as two raters" in command("sheets", "read", key, folder)[2]
