import io
import random
import zipfile
from datetime import date, datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from scoring.errors import BadInput
from scoring.tables import Ambiguous, Reading, limits, read_table
from scoring.tables.files import head_of
from scoring.tables.parquet import from_parquet, to_parquet

CLEAN = "id,pain,dose µg\n007,None,12\n8,mild,\n9,severe,30\n"
HEADER = ["id", "pain", "dose µg"]
ROWS = [("007", "None", "12"), ("8", "mild", None), ("9", "severe", "30")]


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(at, 0, row)
    return file.getvalue()


SAVED = {
    "semicolons": CLEAN.replace(",", ";").encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "bars": CLEAN.replace(",", "|").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "padded title": f"Ward audit,,\n,,\n{CLEAN}".encode(),
    "title with a comma": ("Audit, 2026\n" + CLEAN.replace(",", ";")).encode(),
    "comments": f"# Exported today\n# By the ward\n{CLEAN}".encode(),
    "group names": f"Case,Findings,\n{CLEAN}".encode(),
    "declared separator": ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
    "empty rows": (CLEAN.replace("\n8", "\n\n  \n,,\n8") + ",,\n\n").encode(),
    "empty columns": CLEAN.replace("\n", ",,\n").encode(),
    "spare separator in the rows": CLEAN.replace("\n", ",\n").replace("g,", "g").encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "quotes after spaces": CLEAN.replace(",mild,", ', "mild", ""').encode(),
    "totals": f"{CLEAN}Total,,42\n".encode(),
    "workbook": workbook(
        Notes=[["Read me"], ["Simulated"]],
        Data=[["Audit"], [], HEADER, ["007", "None", 12], [8, "mild"], [9, "severe", 30.0]],
    ),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_table(how):
    table = read_table(SAVED[how])

    assert (table.columns, table.frame.rows()) == (HEADER, ROWS)


@pytest.mark.parametrize("loose", ["x", '5" cut'], ids=["by polars", "row by row"])
def test_rows_keep_their_lines_in_the_file(loose):
    table = read_table(f'Title\n\na,b\n1,"two\nlines, here"\n,\n3,{loose}\n'.encode())

    assert table.lines.tolist() == [4, 7]
    assert table.frame["b"].to_list() == ["two\nlines, here", loose]
    assert "row 3" in table.notes[0]


def test_a_last_row_called_total_stays_unless_it_adds_up():
    assert len(read_table(b"surgery,age\nPartial,40\nNone,50\nTotal,61\n")) == 3


def test_one_column_of_decimal_commas_is_one_column():
    assert read_table(b"temp\n37,5\n38,1\n39\n").numbers("temp").tolist() == [37.5, 38.1, 39]


def test_names_with_commas_do_not_outvote_semicolons():
    assert read_table(b"name, first;dose, mg\nA, B;1,5\n").columns == ["name, first", "dose, mg"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b,A \n1,2,3\n", "Columns 1 and 3 are both called “a”"),
        (b"a,b,c\n1,2,3\n4,5\n", "Row 3 has 2 cells, but the header has 3"),
        (b"a,b,c\n1,2\n4,5,6\n", "Row 2 has 2 cells"),
        (b"a,b,c\n1,2,3\n4,5,6,7\n8,9,0\n", "Row 3 has 4 cells"),
        (b"a,b,c\n1,2,3\n37,5,6,\n8,9,0\n", "Row 3 has 4 cells"),
        (b'a,b,c\n"x,y",2,3\n4,5\n', "Row 3 has 2 cells"),
        (b'a,b\n1,2\n3,"4\n5,6\n', "Row 3 opens a quotation mark"),
        (b"a,b\n1,2\n3\n4,5,", "Row 3 has 1 cell"),
        (b'a,b\n1,"5 cm\n2,"x"\n', "Row 2 opens a quotation mark"),
        (b"a,b\n1," + b"x" * 100_001, "Row 2 has a cell of more than 100,000"),
        (b"a,b\n1," + b"x" * 200_000, "Row 2 has a cell of more than 100,000"),
        (b"\n\n", "is empty"),
        (b"%PDF\x00\x01", "not a table"),
        (b"\xd0\xcf\x11\xe0", "old .xls"),
        (b"PK\x03\x04broken", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named_with_its_file(content, message):
    with pytest.raises(BadInput, match=rf"^cases\.csv: .*{message}"):
        read_table(content, name="cases.csv")


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS"])
def test_limits_are_refused(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)

    with pytest.raises(BadInput, match="at most"):
        read_table(CLEAN.encode())


def test_a_workbook_is_measured_before_it_is_opened(monkeypatch):
    with pytest.raises(BadInput, match="stray cells"):
        read_table(workbook(Data={0: ["a"], 1_000_000: [None] * 40 + ["stray"]}))
    repeating = workbook(Data=[["a"], *[["x" * 30_000]] * 100])
    for limit in (1000, 1_000_000):
        monkeypatch.setattr(limits, "MOST_UNPACKED_BYTES", limit)
        with pytest.raises(BadInput, match="unpack"):
            read_table(repeating)


def test_several_sheets_are_told_apart_by_their_columns_or_asked_about():
    content = workbook(Staff=[["name", "ward"], ["A", 1]], Cases=[HEADER, *ROWS])

    with pytest.raises(Ambiguous, match="--sheet Staff or --sheet Cases") as doubt:
        read_table(content)

    assert list(doubt.value.choices) == ["Staff", "Cases"]
    assert read_table(content, expects=["PAIN"]).sheet == "Cases"
    assert read_table(content, reading=Reading(sheet="staff")).columns == ["name", "ward"]


def test_a_workbooks_cells_keep_their_meaning():
    rows = [["n", "day", "sure"], *([0.1 + 0.2, date(2026, 4, 3), True] for _ in range(1500)), ["<5"]]
    table = read_table(workbook(Data=rows))

    assert table.frame.row(0) == ("0.3", "2026-04-03", "true")
    with pytest.raises(BadInput, match="row 1502, column “n”: “<5” is not a number"):
        table.numbers("n")


def test_the_header_row_and_encoding_can_be_chosen():
    reading = Reading(header_row=2, encoding="cp1251")

    assert read_table("x,y\nболь,b\n1,2\n".encode("cp1251"), reading=reading).columns == ["боль", "b"]


def test_redcaps_repeated_labels_are_refused_only_when_used():
    table = read_table(b"Record ID,Age,Notes,Complete?,Notes,Complete?\n1,70,,Complete,,Complete\n")

    assert table.numbers("age").tolist() == [70]
    with pytest.raises(BadInput, match="several columns are called “Notes”"):
        table.column("Notes")


@pytest.mark.parametrize("library", [pl, pd])
def test_a_frame_keeps_every_row_and_digit(library):
    columns = {
        "n": [1.0, 0.1 + 0.2, None],
        "t": ["None", "x", None],
        "d": [datetime(2026, 4, 3, 9), None, None],
    }
    table = read_table(library.DataFrame(columns))

    assert table.frame["n"].to_list() == ["1", repr(0.1 + 0.2), None]
    assert table.texts("t").to_list() == columns["t"]
    assert table.moments("d").to_list() == columns["d"]


def test_parquet_keeps_lines_and_choices():
    table = read_table(b"Title\na;b\n1.234;x\n999;y\n", reading=Reading(decimal="comma", missing=("999",)))
    again = from_parquet(to_parquet(table), columns=["a"])

    assert again.lines.tolist() == [3, 4]
    assert again.numbers("a") == pytest.approx([1234, float("nan")], nan_ok=True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_head_of_a_file_ends_with_a_whole_row(encoding):
    content = ("a,b\n" + '1,"é\né"\n' * 50).encode(encoding)

    for size in range(60, 80):
        head, is_whole = head_of(io.BytesIO(content), size)
        assert not is_whole
        assert set(read_table(head).frame.rows()) == {("1", "é\né")}


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(content) + 1)
        content[at : at + rng.randint(0, 3)] = rng.choice(
            [b"", b'"', b",", b";", b"\n", b"9", b".", rng.randbytes(2)]
        )
    return bytes(content)


def damaged_inside(content, rng):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as whole, zipfile.ZipFile(file, "w") as copy:
        chosen = rng.choice([name for name in whole.namelist() if "sheet" in name or "Strings" in name])
        for name in whole.namelist():
            copy.writestr(name, damaged(whole.read(name), rng) if name == chosen else whole.read(name))
    return file.getvalue()


def test_a_damaged_file_is_read_or_refused_clearly():
    rng, read = random.Random(1), 0
    files = [damaged(rng.choice(list(SAVED.values())), rng) for _ in range(250)]
    for content in files + [damaged_inside(SAVED["workbook"], rng) for _ in range(40)]:
        try:
            table = read_table(content)
            table.try_numbers(table.columns[-1])
        except BadInput:
            continue
        assert len(table.lines) == len(table)
        read += 1

    assert 50 < read < 250
