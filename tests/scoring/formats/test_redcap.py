"""No program but REDCap runs its formulas, so they are respelt as Python and run by its documented rules."""

import csv
import html
import io
import math
import re

import pytest

from scoring.cases.table import read_cases
from scoring.errors import BadInput
from scoring.formats import export_card
from scoring.tables import read_table
from tests.scoring.formats.cases import MARKUP, NAMES, cases_of, check, program_of, reads_text
from tests.support import shared

FORMULA = "Choices, Calculations, OR Slider Labels"
BRANCHING = "Branching Logic (Show field only if...)"


class Blank(float):
    """Not a number in arithmetic, and equal to '' and to an unquoted 0."""

    def __eq__(self, other):
        return other in ("", 0)

    def __ne__(self, other):
        return not self == other


BLANK = Blank("nan")
FUNCTIONS = {
    "if_": lambda test, then, otherwise: then if test else otherwise,
    "round": lambda value, places: (
        value if math.isnan(value) else math.floor(value * 10**places + 0.5) / 10**places
    ),
    "min": lambda *values: min(value for value in values if not math.isnan(value)),
    "max": lambda *values: max(value for value in values if not math.isnan(value)),
}


def dictionary(name):
    return list(csv.DictReader(io.StringIO(export_card(program_of(name).card, "redcap").decode("utf-8-sig"))))


def as_python(formula):
    for theirs, ours in {
        r"\[(\w+)\]": r"data['\1']",
        r"if\(": "if_(",
        " = ": " == ",
        "<>": "!=",
        r"\^": "**",
    }.items():
        formula = re.sub(theirs, ours, formula)
    return compile(formula, "formula", "eval")


def entered(row, field, value):
    if value is None:
        return BLANK
    codes = [choice.split(",")[0].strip() for choice in row[FORMULA].split("|")]
    return codes[[option.code for option in field.options].index(value)] if field.options else value


@pytest.mark.parametrize("name", [name for name in NAMES if not reads_text(name)])
def test_the_calculations_give_our_results(name):
    rows, program = dictionary(name), program_of(name)
    asked = [row for row in rows[1:] if row["Field Type"] not in ("calc", "descriptive")]
    worked = [
        (row["Variable / Field Name"], as_python(row[FORMULA] or row[BRANCHING]))
        for row in rows[2:]
        if row not in asked
    ]
    found = []
    for case in cases_of(name):
        data = {
            row["Variable / Field Name"]: entered(row, field, case.get(field.name))
            for row, field in zip(asked, program.fields.values(), strict=True)
        }
        for key, code in worked:
            data[key] = BLANK if (value := eval(code, FUNCTIONS | {"data": data})) == "" else value
        data["total"] = data.get("total_2", data["total"])
        shown = {
            key: None if data[key] is BLANK else data[key]
            for key in ("total", "score", "risk")
            if key in data
        }
        shown["band"] = next(
            (b.label for at, b in enumerate(program.card.bands) if data[f"in_band_{at}"]), None
        )
        found.append(shown | {"flags": sum(data[f"flag_{at}"] for at in range(len(program.card.flags)))})

    check(name, found)


@pytest.mark.parametrize("name", ["curb-65", "clinical-trial-risk", "awkward"])
def test_raw_data_from_the_instrument_score_as_they_are(name):
    rows, program = dictionary(name), program_of(name)
    asked = [row for row in rows[1:] if row["Field Type"] not in ("calc", "descriptive")]
    writer = csv.writer(data := io.StringIO())
    writer.writerow(row["Variable / Field Name"] for row in [rows[0], *asked])
    for number, case in enumerate(cases_of(name), 1):
        pairs = zip(asked, program.fields.values(), strict=True)
        values = (entered(row, field, case.get(field.name)) for row, field in pairs)
        writer.writerow([number, *("" if value is BLANK else value for value in values)])

    totals = read_cases(program, read_table(data.getvalue().encode(), name="data.csv")).totals

    check(name, [{"total": None if math.isnan(total) else total} for total in totals])


def test_the_columns_are_those_of_a_real_dictionary():
    with shared("forms/redcap-checkboxes-dictionary.redcapr.csv").open(encoding="utf-8-sig") as real:
        assert list(dictionary("apgar")[0]) == next(csv.reader(real))


def test_names_are_legal_and_labels_stay_text():
    rows = dictionary("awkward")
    names = [row["Variable / Field Name"] for row in rows]
    choices = rows[2][FORMULA].split(" | ")

    assert len(set(names)) == len(names)
    assert all(re.fullmatch(r"[a-z][a-z0-9_]*", name) for name in names)
    assert not any(re.search(r"[<\[{]|^['=]", row["Field Label"] + row["Field Note"]) for row in rows)
    assert (len(choices), html.unescape(choices[2])) == (6, f"it_s, {MARKUP}")


def test_an_item_read_from_text_is_refused_by_name():
    with pytest.raises(BadInput, match="“Contains a link” is read from text"):
        export_card(program_of("lead-scoring").card, "redcap")
