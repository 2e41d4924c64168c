from datetime import date, datetime
from math import nan

import pytest

from scoring.errors import BadInput
from scoring.tables import Ambiguous, Reading, read_table


def column(cells, separator=",", **reading):
    lines = [f"id{separator}x", *(f'{at}{separator}"{cell}"' for at, cell in enumerate(cells))]
    return read_table("\n".join(lines).encode(), name="t.csv", reading=Reading(**reading))


@pytest.mark.parametrize(
    ("cells", "separator", "numbers"),
    [
        (["1.234", " 2 ", "−3", "1e3", "+.5"], ",", [1.234, 2, -3, 1000, 0.5]),
        (["1,5", "1,234"], ";", [1.5, 1.234]),
        (["1.5", "1,234"], ",", [1.5, 1234]),
        (["1,234,567", "1,234"], ",", [1234567, 1234]),
        (["1.234,5", "1.234"], ";", [1234.5, 1234]),
        (["1.234.567", "1.234"], ",", [1234567, 1234]),
        (["0.5", "1.234"], ";", [0.5, 1.234]),
        (["0,123", "1234,567"], ";", [0.123, 1234.567]),
        (["1\u00a0234,5", "1'234.5"], ";", [1234.5, 1234.5]),
        (["1,5", "2.5"], ",", [1.5, 2.5]),
        (["NA", "n/a", "", "-", ".", "NaN", "#N/A", "0"], ",", [*[nan] * 7, 0]),
    ],
)
def test_numbers_are_read_as_their_column_settles(cells, separator, numbers):
    assert column(cells, separator).numbers(" X ") == pytest.approx(numbers, nan_ok=True)


@pytest.mark.parametrize(
    ("cells", "separator", "point", "comma"),
    [
        (["7", "1,234"], ",", 1234, 1.234),
        (["7", "1.234"], ";", 1.234, 1234),
        (["2,5", "1.234"], ",", 1.234, 1234),
        (["7", "1,234", "1,5", "2.5"], ",", 1234, 1.234),
    ],
)
def test_an_unsettled_number_is_asked_about(cells, separator, point, comma):
    with pytest.raises(Ambiguous, match=r"t\.csv, row 3, column “x”.*--decimal point or --decimal comma"):
        column(cells, separator).numbers("x")

    assert column(cells, separator, decimal="point").numbers("x")[1] == point
    assert column(cells, separator, decimal="comma").numbers("x")[1] == comma


@pytest.mark.parametrize(
    "cell", ["<5", "inf", "1e999", "1,2,3", "12 kg", "None", "5%", "1.2.3", "0x10", "1_000"]
)
def test_what_is_no_number_is_never_a_blank(cell):
    with pytest.raises(BadInput, match=r"row 3, column “x”: .* is not a number"):
        column(["1", cell]).numbers("x")


def test_declared_codes_are_missing_however_they_are_written():
    table = column(["999", "999.0", "Refused", "99"], missing=("999", "refused"))

    assert table.numbers("x") == pytest.approx([nan, nan, nan, 99], nan_ok=True)
    assert table.texts("x").to_list() == [None, None, None, "99"]


def test_none_and_a_dash_are_levels():
    assert column(["None", "-", "NA", " "]).texts("x").to_list() == ["None", "-", None, None]


def test_a_missing_column_gets_a_suggestion():
    with pytest.raises(BadInput, match=r"no column “idd”\. Did you mean “id”"):
        column(["1"]).column("idd")


@pytest.mark.parametrize(
    "cells",
    [
        ["2026-04-03", "2026/4/3", "20260403", "3 Apr 2026", "03-APR-26", "April 3rd, 2026", "03apr2026"],
        ["03/04/2026", "3.4.26", "03-04-2026 14:30", "13/04/2026"],
        ["4/3/2026", "4/13/2026"],
    ],
)
def test_dates_are_read_as_their_column_settles(cells):
    days = [date(2026, 4, 13 if "13" in cell else 3) for cell in cells]

    assert column([*cells, "NA"]).dates("x").to_list() == [*days, None]


def test_times_become_utc():
    cells = [
        "2026-04-03T00:30:00+05:30",
        "2026-04-02 19:00Z",
        "2 Apr 2026 7:00 PM",
        "2026-04-02T14:00:00-0500",
    ]

    assert set(column(cells).moments("x")) == {datetime(2026, 4, 2, 19)}


def test_an_unsettled_date_is_asked_about():
    with pytest.raises(Ambiguous, match=r"row 3.*3 April or 4 March.*--dates day-first"):
        column(["01/01/2026", "03/04/2026"]).dates("x")

    assert column(["03/04/2026"], dates="month-first").dates("x")[0] == date(2026, 3, 4)


@pytest.mark.parametrize(
    "cell", ["04/13/2026", "2026-02-30", "46000", "soon", "3 Foo 2026", "2026-01-01 25:00"]
)
def test_what_is_no_date_is_named(cell):
    with pytest.raises(BadInput, match=f"row 3, column “x”: “{cell}” is not a date"):
        column(["13/04/2026", cell]).dates("x")


@pytest.mark.parametrize("content", [b"id,x\n", b"id,x\n1,\n"])
def test_an_empty_column_reads_as_anything(content):
    table = read_table(content)

    assert (
        len(table.numbers("x"))
        == table.dates("x").null_count()
        == table.texts("x").null_count()
        == len(table)
    )
