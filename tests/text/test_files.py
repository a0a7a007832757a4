import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxstyle.runtime.errors import UserError
from jaxstyle.text import files
from jaxstyle.text.files.lines import MAX_LINE_CHARACTERS

ROWS = [("Café, “hot”.", "5"), ('A "cold" one', "1")]
CLEAN = 'id,text,stars\n1,"Café, “hot”.",5\n2,"A ""cold"" one",1\n'
JSON_LINES = "".join(json.dumps({"text": text, "stars": int(n)}) + "\n" for text, n in ROWS)
SAVED_FORMS = {
    "clean.csv": CLEAN,
    "excel.CSV": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "titled.csv": "Reviews, 2024\n\n" + CLEAN + ",,\n\n",
    "joined.csv": CLEAN.replace("\n2,", "\nid,text,stars\n2,").rstrip(),
    "semicolons.csv": 'sep=;\n Stars ;TEXT;\n5;Café, “hot”.;\n1;"A ""cold"" one";\n',
    "typed.csv": 'id, text, stars\n1, "Café, “hot”.", 5\n2, A "cold" one, 1\n',
    "unquoted.tsv": 'note\ttext\tstars\n"Wow" he said\tCafé, “hot”.\t5\n\tA "cold" one\t1\n',
    "clean.jsonl": JSON_LINES,
    "unnamed.txt": "\ufeff\n" + JSON_LINES.replace('"text"', '"Text"').replace("\n", "\r\n"),
}


def write(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def rewrite(path, change):
    records = files.read_texts(path)
    return "".join(r.with_text(change(r.values[0])) if r.values else r.raw for r in records)


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, name):
    records = list(files.read_table(write(tmp_path, name, SAVED_FORMS[name]), ["text", "stars"]))
    assert [record.values for record in records if record.values] == ROWS
    written = "".join(
        r.with_text(r.values[0].replace("one", "two")) if r.values else r.raw for r in records
    )
    assert written == SAVED_FORMS[name].replace("one", "two")


def test_plain_text_keeps_its_mark_and_line_endings(tmp_path):
    path = write(tmp_path, "a.txt", "\ufeffa\r\n\n b \nc")
    assert rewrite(path, lambda text: f"<{text}>") == "\ufeff<a>\r\n<>\n< b >\n<c>"


def test_json_keeps_the_digits_and_escapes_of_other_values(tmp_path):
    line = '{"a": {"text": "bad"},  "n":1.10, "text" : "bad", "b": "\\u00e9"}\n'
    expected = line.replace(': "bad", "b"', ': "\\"ok\\"", "b"')
    assert rewrite(write(tmp_path, "a.jsonl", line), lambda _: '"ok"') == expected


def test_an_edit_never_makes_a_cell_a_formula(tmp_path):
    path = write(tmp_path, "a.csv", "text\nNot =A1\n- Not good\n")
    assert rewrite(path, lambda text: text.replace("Not ", "")) == "text\n'=A1\n- good\n"


cells = st.text('ab ,"\t\n;é', max_size=6).map(lambda text: text.lstrip(" "))


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(cells, cells, cells), max_size=4), cells, st.sampled_from(",;\t"))
def test_other_cells_survive_any_rewrite(tmp_path_factory, rows, new, delimiter):
    buffer = io.StringIO()
    rows = [("a", "text", "b"), *[(a, f"{text}!", b) for a, text, b in rows]]
    csv.writer(buffer, delimiter=delimiter).writerows(rows)
    path = write(tmp_path_factory.getbasetemp(), "any.csv", buffer.getvalue())
    result = csv.reader(io.StringIO(rewrite(path, lambda _: new), newline=""), delimiter=delimiter)
    assert list(result)[1:] == [[a, new, b] for a, _, b in rows[1:]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", " \n", "empty"),
        ("a.csv", "id;review\n1;ok\n", "no column 'text'.*'id', 'review'"),
        ("a.csv", "text,text\na,b\n", "2 columns named 'text'"),
        ("a.csv", "text,n\nok,1\nyes, sir,2\n", "Line 3 .* 3 cells"),
        ("a.csv", 'text,n\nok,1\n"open,2\nok,3\n', "line 3 .* double quote"),
        ("a.csv", 'text\n"' + "word\n" * MAX_LINE_CHARACTERS, "line 2 .* limit"),
        ("a.csv", "text\ncafé\n".encode("cp1252"), "not UTF-8"),
        ("a.txt", "text".encode("utf-16-le"), "UTF-16"),
        ("a.txt", "ok\n" + "a" * (MAX_LINE_CHARACTERS + 1), "Line 2 .* limit of 100,000"),
        ("a.xlsx", b"PK", "damaged, locked or no Excel workbook"),
        ("a.json", '[{"text": "ok"}]', "one whole object a line"),
        ("a.jsonl", '{"text": "ok"}\n{"text": ', "line 2"),
        ("a.jsonl", '{"review": "ok"}\n', "no column 'text'.*'review'"),
        ("a.jsonl", '{"text": ["ok"]}\n', "holds a list"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_gets_one_clear_message(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        list(files.read_texts(write(tmp_path, name, content)))


def test_a_line_at_the_limit_is_read_whole(tmp_path):
    path = write(tmp_path, "a.txt", "a" * MAX_LINE_CHARACTERS + "\r\nb")
    assert [len(r.values[0]) for r in files.read_texts(path)] == [MAX_LINE_CHARACTERS, 1]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"gone\.txt: No such file"):
        list(files.read_texts(tmp_path / "gone.txt"))
