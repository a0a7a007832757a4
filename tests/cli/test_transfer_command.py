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
