import csv
import io
import itertools
import re

import polars as pl

from scoring.tables import csv_chunks, frames_of, read_table


def written(frames, **options):
    return b"".join(csv_chunks(frames, **options))


def test_text_is_guarded_and_numbers_are_not():
    cells = ["=1+1", "@a", "+a", "-a", " =1", "-5", "+1.5", "-1,5", "-1e-3", "-", "a=b"]
    text = written(pl.DataFrame({"=x": cells})).decode()

    assert [row[0] for row in csv.reader(io.StringIO(text))] == [
        "'=x",
        *(f"'{cell}" for cell in cells[:5]),
        *cells[5:],
    ]


def test_no_short_text_starts_a_formula_and_each_reads_back():
    cells = [
        "".join(parts) + "a" for size in (1, 2) for parts in itertools.product("=-'\" ,\n\t1.", repeat=size)
    ]

    for cell in cells:
        # One to a file, since a single suspect cell has every other one checked too.
        content = written(pl.DataFrame({"id": ["1"], "x": [cell], "y": ["2"]}))
        assert not re.match(r"\s*[=+\-@]", list(csv.reader(io.StringIO(content.decode())))[1][1])
    content = written(pl.DataFrame({"id": range(len(cells)), "x": cells}))
    assert read_table(content).raw["x"].to_list() == cells


def test_excel_gets_its_mark_once_and_crlf():
    frames = [pl.DataFrame({"é": [1.0, 1e-7]}), pl.DataFrame({"é": [-2.5]})]

    assert written(frames, excel=True).decode() == "\ufeffé\r\n1\r\n0.0000001\r\n-2.5\r\n"


def test_rows_are_taken_only_as_they_are_written():
    chunks = csv_chunks(frames_of(["n", "t"], ([n, None] for n in itertools.count())))

    assert b"".join(itertools.islice(chunks, 2)).startswith(b"n,t\n0,\n1,\n")
