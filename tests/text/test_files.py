import csv
import datetime
import gzip
import io
import json

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pyarrow import parquet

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
    "fenced.csv": f"```csv\n{CLEAN}```\n",
    "fenced.jsonl": f"```json\n{JSON_LINES}```\n",
    "wrapped.csv": CLEAN.replace("id,", '"Row\r\n(1-2)",'),
    "wrapped-last.csv": CLEAN.replace("stars", 'stars,"Day\n(UTC)"'),
    "quoted-title.csv": f'"Reviews\ntext,stars"\n"Open\n{CLEAN}',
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


@pytest.mark.parametrize("encoding", ["utf-8-sig", "windows-1252", "utf-16", "utf-16-be"])
@pytest.mark.parametrize(("name", "pack"), [("a.csv", bytes), ("a.CSV.gz", gzip.compress)])
def test_any_encoding_is_read_packed_or_not(tmp_path, encoding, name, pack):
    path = write(tmp_path, name, pack(CLEAN.encode(encoding)))
    texts = [r.values[0] for r in files.read_texts(path, encoding=encoding) if r.values]
    assert texts == [text for text, _ in ROWS]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'Title\n\nplain; Formal;\nhi;"Good day; sir";\n;;\nthx\n'),
        ("a.jsonl", '{"plain": "hi", "Formal": "Good day; sir"}\n\n{"plain": "thx"}\n'),
    ],
)
def test_columns_are_read_without_knowing_their_names(tmp_path, name, content):
    rows = list(files.read_columns(write(tmp_path, name, content)))
    assert rows == [("plain", "Formal"), ("hi", "Good day; sir"), ("thx", "")]


def test_a_table_of_one_column_is_not_divided(tmp_path):
    path = write(tmp_path, "a.csv", 'text\nCold, and bad.\n"A\nb"\n"Wow" he said\n')
    assert rewrite(path, "{}!".format) == 'text\nCold, and bad.!\n"A\nb!"\n"Wow" he said!\n'


def test_a_quoted_tsv_cell_may_hold_tabs_and_line_breaks(tmp_path):
    path = write(tmp_path, "a.tsv", 'text\tn\n"Food:\tbad\nStaff:\trude"\t1\n')
    assert list(files.read_columns(path))[1:] == [("Food:\tbad\nStaff:\trude", "1")]


def write_workbook(path, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
            for cell in sheet[sheet.max_row]:
                cell.data_type = cell.data_type.replace("f", "s")
    book.save(path)
    return path


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx"])
def test_a_binary_table_comes_back_as_csv_with_no_formula(tmp_path, name):
    day, path = datetime.date(2024, 3, 4), tmp_path / name
    table = {"n": [-1, None], "Text": ["Not =A1, é", "a\nb"], "=x": ["=B2", None], "on": [day] * 2}
    if name == "a.xlsx":
        write_workbook(path, [["Notes"]], [list(table), *zip(*table.values(), strict=True)])
    else:
        parquet.write_table(pa.table(table), path)
    rows = [r.values for r in files.read_table(path, ["=x", "n"]) if r.values]
    assert rows == [("=B2", "-1"), ("", "")]
    assert rewrite(path, lambda text: text.removeprefix("Not ")) == (
        f"""n,Text,'=x,on\r\n-1,"'=A1, é",'=B2,{day}\r\n,"a\nb",,{day}\r\n"""
    )
    with pytest.raises(UserError, match=r"no column 'review'.*'n', 'Text'"):
        list(files.read_texts(path, "review"))


def test_parquet_times_keep_their_digits_and_units(tmp_path):
    table = {"at": pa.array([1], pa.timestamp("ns")), "for": pa.array([5], pa.duration("ms"))}
    parquet.write_table(pa.table(table), tmp_path / "a.parquet")
    _, row = files.read_columns(tmp_path / "a.parquet")
    assert row == ("1970-01-01 00:00:00.000000001", "5ms")


def test_no_sheet_of_a_workbook_is_left_out_silently(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", *[[["text"], ["Fine."]]] * 2)
    with pytest.raises(UserError, match="several sheets: 'Sheet1', 'Sheet2'"):
        list(files.read_texts(path))


def test_a_header_is_told_from_prose():
    tables = ["id,review", '"id";"Stars (1-5)"', ",text,", "a\tb", "Text", '{"text": "Hi."}']
    prose = ["Cold, and bad", "Great", "It cost 1,200 dollars.", "{name} was rude", ""]
    assert list(filter(files.starts_a_table, tables + prose)) == tables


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
    # In TSV, a row with both of these may be refused as rows that a stray quote has joined.
    assume(delimiter != "\t" or not any({*"\t\n"} <= {*"".join(row)} for row in rows))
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
        ("a.tsv", 'text\tn\n"Best\t1\nCold.\t2\nIt was 12"\t3\n', "line 2 .* stray"),
        ("a.tsv", 'n\ttext\n1\t"Best\n2\t12"\n', "line 2 .* stray"),
        ("a.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-9], "not a whole gzip"),
        ("a.txt.gz", "plain", "not a whole gzip"),
        ("a.parquet", "PAR1", "no Parquet file"),
        ("a.xls", "", "Save it as .xlsx"),
        ("a.jsonl", '{"text": "a", "text": "b"}', "2 columns named 'text'"),
        ("a.csv", 'text\n"' + "word\n" * MAX_LINE_CHARACTERS, "line 2 .* limit"),
        ("a.csv", "text\ncafé\n".encode("cp1252"), "not UTF-8.*--encoding=windows-1252"),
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
