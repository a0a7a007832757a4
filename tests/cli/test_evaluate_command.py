import argparse
import csv
import json
import pathlib

import pytest
import sacrebleu

from jaxstyle.cli import outputs
from jaxstyle.cli.evaluate import add_task, named_systems, selection
from jaxstyle.evaluation.judges import JudgeSettings
from jaxstyle.evaluation.suite import why_no_judges
from jaxstyle.evaluation.task import Task, normalize, prose
from jaxstyle.model import Model


@pytest.fixture
def flags(toy_folders, monkeypatch):
    """The toy corpus, with its sources as a system's outputs."""
    tiny = JudgeSettings(vector_size=16, filters=8, gru_size=16, min_steps=40, epochs=1)
    monkeypatch.setattr("jaxstyle.evaluation.judges.JudgeSettings", lambda: tiny)
    folder = toy_folders["sentiment"]
    return f"--data={folder}", f"--outputs=lazy={folder / 'test'}"


def test_writes_a_table_json_and_a_report(command, flags, tmp_path):
    files = f"--json={tmp_path / 'new' / 'a.json'}", f"--report={tmp_path / 'a.html'}"
    status, out, _ = command("evaluate", *flags, *files, "--limit=7", "--no_joint")
    assert "no joint score. It was turned off." in out
    summary = json.loads((tmp_path / "new" / "a.json").read_text())
    assert status == 0 and "(retrieve)" in out and "7 negative to positive" in out
    assert summary["systems"]["lazy"]["scores"] == summary["systems"]["(copy)"]["scores"]
    assert summary["signatures"]["accuracy"] in (tmp_path / "a.html").read_text()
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


@pytest.fixture
def table(toy_corpus, tmp_path):
    """Writes raw negative sentences, each with a reference and the first with two."""

    def write(header="negative,positive", split="test", count=6):
        sources = list(map(prose, toy_corpus.sentences(split, "negative")[:count]))
        rows = [(each, f"Happily, {each}") for each in sources] + [(sources[0], sources[0][:-1])]
        with open(path := tmp_path / f"{split}.csv", "w", newline="") as file:
            csv.writer(file).writerows([header.split(","), *rows])
        return path, sources

    return write


@pytest.fixture
def scored(command, tmp_path):
    def run(*flags):
        status, out, err = command("evaluate", *flags, "--resamples=0", f"--json={tmp_path}/s.json")
        assert status == 0, err
        return json.loads((tmp_path / "s.json").read_text()), out + err

    return run


def test_a_table_of_pairs_alone_is_scored_on_its_references(command, scored, table, tmp_path):
    path, sources = table()
    flags = f"--pairs={path}", f"--outputs={tmp_path / 'same'}"
    assert command("evaluate", flags[0], f"--write_sources={tmp_path / 'same'}")[0] == 0
    assert (tmp_path / "same.negative.txt").read_text().splitlines() == sources
    summary, said = scored(*flags)
    words = list(map(normalize, sources))
    references = [[f"happily , {each}" for each in words], [words[0][:-2], *[None] * 5]]
    own = summary["systems"]["same"]["scores"]
    assert own["reference_bleu"] == pytest.approx(
        sacrebleu.corpus_bleu(words, references, tokenize="none").score
    )
    assert (summary["sentences"], summary["references"]) == ({"negative to positive": 6}, 2)
    assert own["unchanged"] == 100 and not {"accuracy", "g_score", "joint"} & own.keys()
    assert "no judges" in said and "--train_pairs" in said
    assert "not ranked" in command("evaluate", *flags, f"--report={tmp_path / 'a.html'}")[1]
    assert "no judges" in (tmp_path / "a.html").read_text()
    assert "no judges" in scored(*flags, f"--train_pairs={path}")[1]
    assert scored(*flags, "--split=dev")[0]["systems"] == summary["systems"]
    with path.open("a") as file:
        file.write("No reference.,\n")
    assert "1 rows lack a text" in scored(*flags)[1]


def test_judges_learn_from_other_data_and_only_the_table_is_scored(flags, table):
    (path, sources), (more, _) = table(split="dev"), table(split="train", count=80)
    parser, pairs = argparse.ArgumentParser(), f"--train_pairs={more}"
    add_task(parser, needs_outputs=False)

    def task(*data):
        corpus, chosen = selection(parser.parse_args(data))
        return Task.of(corpus, {"": {}}, **chosen)

    for data in (flags[0], pairs):
        own = task(f"--pairs={path}", data)
        assert own.raw_sources == {("negative", "positive"): sources} and not why_no_judges(own)
        assert set(map(normalize, sources)).isdisjoint(own.corpus.train.sentences)
    held_out = task(pairs)
    assert (held_out.split, len(held_out.sources["negative", "positive"])) == ("dev", 4)
    assert held_out.references and not task(pairs, flags[0], "--split=dev").references


def test_a_model_gets_raw_sources_and_its_failures_are_counted(
    scored, table, toy_model_folder, monkeypatch
):
    (path, sources), seen, rewrite = table(), [], Model.rewrite

    def watched(self, texts, *arguments, **options):
        seen.append((texts, rewrite(self, texts, *arguments, **options)))
        return seen[-1][1]

    monkeypatch.setattr(Model, "rewrite", watched)
    flags, name = (f"--pairs={path}", f"--model={toy_model_folder}"), str(toy_model_folder)
    lenient = scored(*flags, "--min_quality=0")[0]
    failed = sum(result.status == "failed" for result in seen[0][1])
    assert seen[0][0] == sources
    assert lenient["models"][name]["negative to positive"]["failed"] == failed < 6
    strict, said = scored(*flags, "--min_quality=1")
    assert "6 of 6 sentences failed at a minimum quality of 1 (edit)" in said
    assert strict["systems"][name]["scores"]["unchanged"] == 100


def test_a_style_of_another_name_is_explained(command, scored, table, toy_model_folder):
    flags = f"--pairs={table('Negative,glad')[0]}", f"--model={toy_model_folder}"
    status, _, err = command("evaluate", *flags)
    assert (status, err.count("\n")) == (1, 1) and "no style 'glad'" in err
    assert err.split()[-1] == "--model_style=glad=positive"
    assert scored(*flags, err.split()[-1])[0]["sentences"] == {"Negative to glad": 6}
    assert "must name" in command("evaluate", *flags, "--model_style=positive=glad")[2]
    assert "starter has no style 'glad'" in command("evaluate", flags[0], "--model=starter")[2]


def test_a_one_way_model_is_scored_one_way(
    command, scored, table, toy_model, toy_model_folder, monkeypatch
):
    for method in toy_model.methods.values():
        monkeypatch.setattr(type(method), "can", lambda _, move: move.target == "positive")
    flags = f"--pairs={table()[0]}", "--both_ways", f"--model={toy_model_folder}"
    summary, said = scored(*flags)
    assert list(summary["sentences"]) == ["negative to positive"]
    assert "Leaving out positive to negative" in said
    status, _, err = command("evaluate", *flags, "--direction=positive=negative")
    assert status == 1 and "did not learn to go from positive" in err


@pytest.mark.parametrize(
    "extra, message",
    [
        ("--model=nowhere", "no model in nowhere"),
        ("--beam=2", "needs --model"),
        ("--min_quality=0", "--min_quality needs --model"),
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


def test_a_table_of_pairs_is_read_blind(command, table, tmp_path):
    (path, sources), key, folder = table(), f"--key={tmp_path / 'key.json'}", tmp_path / "sheets"
    (tmp_path / "lazy.negative.txt").write_text("\n".join(sources))
    flags = "write", f"--pairs={path}", f"--outputs={tmp_path / 'lazy'}", key, f"--out={folder}"
    assert "Choose tasks from" in command("sheets", *flags, "--task=raeding")[2]
    assert "two systems" in command("sheets", *flags, "--task=content")[2]
    status, out, err = command("sheets", *flags, "--task=reading", "--raters=1")
    sheet = folder / "reading.rater1.csv"
    assert (status, out.strip()) == (0, str(sheet)) and "content" not in err
    sheet.write_text(sheet.read_text().replace(',""\n', ",u\n"))
    for _ in range(2):
        status, out, _ = command("sheets", "read", key, folder, f"--json={tmp_path / 'found.json'}")
        assert status == 0 and out.count("0.0 (0.0-39.0)") == 2
