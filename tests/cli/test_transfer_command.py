import json
import subprocess
import sys

import pytest

from jaxstyle.text.edits import Edit, apply_edits
from jaxstyle.text.files.lines import MAX_LINE_CHARACTERS

TEXT, PAST = "We love the soup.", "We loved the soup."


@pytest.fixture
def transfer(command, toy_model_folder):
    return lambda *arguments: command("transfer", f"--model={toy_model_folder}", *arguments)


def test_each_argument_gives_a_line(transfer):
    assert transfer("--to=past", TEXT, "", PAST) == (0, f"{PAST}\n\n{PAST}\n", "")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"\ufeff{TEXT}\r\n\r\n  {TEXT}\t{TEXT} \r\n{TEXT}"),
        ("a.csv", f'Title\nid;Text;note\n007;"{TEXT}";"a;\nb"\n\n8;{TEXT};\n9;;x\n'),
        ("a.jsonl", f'{{"n": 1.10, "text": "{TEXT}"}}\n\n{{"text": null}}\n'),
    ],
)
def test_a_file_comes_back_with_only_its_edits(transfer, tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    status, out, _ = transfer("--to=past", f"--input={tmp_path / name}")
    assert (status, out) == (0, content.replace(TEXT, PAST))


def test_json_lines_tell_what_happened(transfer, tmp_path):
    (tmp_path / "a.csv").write_text(f"id,review\n1,{TEXT}\n2,{PAST}\n3,Xq zzv.\n")
    flags = [
        f"--input={tmp_path / 'a.csv'}",
        "--text_column=review",
        "--format=jsonl",
        "--n_best=2",
    ]
    rows = [json.loads(line) for line in transfer("--to=past", *flags)[1].splitlines()]
    assert [row["status"] for row in rows] == ["rewritten", "already", "failed"]
    assert [row["columns"] for row in rows] == [{"id": n} for n in "123"]
    assert apply_edits(rows[0]["source"], [Edit(**edit) for edit in rows[0]["edits"]]) == PAST
    assert rows[0]["text"] == rows[0]["alternatives"][0] == PAST
    assert rows[0]["confidence"] > 0.5


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        (
            "a.csv",
            f"text,x,x,,\n{TEXT},1,2,3,4\n",
            {"x": "1", "x (column 3)": "2", "(column 4)": "3", "(column 5)": "4"},
        ),
        (
            "a.jsonl",
            f'{{"text": "{TEXT}", "x": 1e999, "x": [NaN, -Infinity, 0.5]}}',
            {"x": "1e999", "x (column 3)": ["NaN", "-Infinity", 0.5]},
        ),
    ],
)
def test_json_lines_keep_every_cell_and_are_valid(transfer, tmp_path, name, content, columns):
    (tmp_path / name).write_text(content)
    out = transfer("--to=past", f"--input={tmp_path / name}", "--format=jsonl")[1]
    assert json.loads(out, parse_constant=pytest.fail)["columns"] == columns


def test_another_encoding_comes_back_as_utf_8(transfer, tmp_path):
    (tmp_path / "a.csv").write_text(f"text,note\n{TEXT},café\n", "cp1252")
    flags = "--to=past", f"--input={tmp_path / 'a.csv'}"
    assert "--encoding=" in transfer(*flags)[2]
    assert transfer(*flags, "--encoding=windows-1252")[1] == f"text,note\n{PAST},café\n"


def test_protected_text_stays(transfer):
    assert transfer("--to=past", "--protect=xyz", TEXT)[1] == f"{PAST}\n"
    assert "We love " in transfer("--to=past", "--protect=xyz", "--protect=We lo.e", TEXT)[1]


def test_a_piped_table_gets_a_hint(transfer, tmp_path, monkeypatch):
    (tmp_path / "a").write_text(f"id,review\n1,{TEXT}\n")
    for flags, hints in (([], 1), (["--text_column=review"], 0)):
        with (tmp_path / "a").open() as pipe:
            monkeypatch.setattr("sys.stdin", pipe)
            assert transfer("--to=past", *flags)[2].count("--text_column") == hints


@pytest.mark.parametrize("piped", [False, True])
def test_output_may_not_go_to_the_input(transfer, tmp_path, monkeypatch, piped):
    (path := tmp_path / "a.txt").write_text(f"{TEXT}\n")
    with path.open() as read, path.open("a") as appended, monkeypatch.context() as patch:
        patch.setattr("sys.stdin", read)
        patch.setattr("sys.stdout", appended)
        status, _, messages = transfer("--to=past", *([] if piped else [f"--input={path}"]))
    assert (status, path.read_text()) == (1, f"{TEXT}\n") and "goes to the input" in messages


@pytest.mark.parametrize("stream", ["stdin", "stdout"])
def test_a_closed_stream_gets_one_message(transfer, monkeypatch, stream):
    with monkeypatch.context() as patch:
        patch.setattr(sys, stream, None)
        status, _, messages = transfer("--to=past")
    assert (status, messages.count("\n")) == (1, 1) and "is closed" in messages


def test_plain_output_counts_the_failures(transfer):
    _, out, messages = transfer("--to=past", TEXT, "Xq zzv.")
    assert out == f"{PAST}\nXq zzv.\n"
    assert "1 of 2" in messages


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--to=pirate", TEXT], "no style 'pirate'"),
        (["--to=past", "--input=gone.txt"], "gone.txt"),
        (["--to=past", "--model=gone", TEXT], "no model in gone"),
        (["--to=past", "--n_best=2", TEXT], "--format=jsonl"),
        (["--to=past", "--input=a.txt", TEXT], "not both"),
        (["--to=past", "--protect=(", TEXT], "'('"),
        (["--to=past", __file__], "--input="),
    ],
)
def test_a_mistake_gets_one_message(transfer, arguments, cause):
    status, out, messages = transfer(*arguments)
    assert (status, out, messages.count("\n")) == (1, "", 1)
    assert cause in messages


def test_lines_before_an_overlong_one_are_not_lost(transfer, tmp_path):
    (tmp_path / "a.txt").write_text(f"{TEXT}\n{'a' * (MAX_LINE_CHARACTERS + 1)}\n")
    status, out, messages = transfer("--to=past", f"--input={tmp_path / 'a.txt'}")
    assert (status, out) == (1, f"{PAST}\n")
    assert "Line 2" in messages


def test_a_pipe_is_answered_line_by_line_and_may_close_early(toy_model_folder):
    arguments = ["-m", "jaxstyle", "transfer", f"--model={toy_model_folder}", "--to=past"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, *arguments], bufsize=0, **pipes) as process:
        for _ in range(2):
            process.stdin.write(f"{TEXT}\n".encode())
            assert process.stdout.readline() == f"{PAST}\n".encode()
        process.stdout.close()
        process.stdin.write(f"{TEXT}\n".encode())
        assert process.stderr.read() == b""
        assert process.wait() == 141


def test_a_flip_and_a_column_of_targets_send_each_row_its_own_way(transfer, tmp_path):
    (path := tmp_path / "a.csv").write_text(f"Want,text\npast,{TEXT}\npresent,{PAST}\n")
    for aim in ("--flip=tense", "--to_column=want"):
        out = transfer(aim, f"--input={path}")[1]
        assert out == f"Want,text\npast,{PAST}\npresent,{TEXT}\n"
    first = json.loads(transfer("--flip=tense", "--format=jsonl", TEXT)[1])
    assert (first["to"], first["method"], first["sentences"][0]["start"]) == ("past", "edit", 0)
    assert 0.5 < first["quality"] <= 1


def test_plain_output_counts_what_the_gate_holds_back_and_what_fails_in_part(transfer):
    _, out, messages = transfer("--to=past", "--min_quality=1", TEXT)
    assert out == f"{TEXT}\n" and "1 of 1 texts failed" in messages
    assert "1 of 1 texts still hold" in transfer("--to=past", f"{TEXT} Xq zzv.")[2]
