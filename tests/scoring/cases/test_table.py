import csv
import dataclasses
import io
import json
import random

import numpy as np
import pytest

from scoring.card import make_card
from scoring.cases import columns, results
from scoring.cases.matching import suggest_answer
from scoring.cases.outcome import other_values
from scoring.cases.records import score_records
from scoring.cases.single import score_case
from scoring.cases.table import Matching, read_cases, read_outcome
from scoring.errors import BadInput
from scoring.library import library_card
from scoring.program import compile_card
from scoring.tables import Ambiguous, Reading, read_table
from tests.generated import random_answers, random_card
from tests.support import shared

FAHRENHEIT = {"unit": "°F", "offset": -32, "times": 5, "over": 9}
WARD = compile_card(make_card({
    "title": "Ward", "higher_is": "worse",
    "items": [
        {"key": "temp", "label": "Temperature", "kind": "ranges", "unit": "°C", "valid": [25, 45],
         "decimals": 1, "other_units": [FAHRENHEIT], "levels": [{"below": 38, "points": 0}, {"points": 1}]},
        {"key": "pain", "label": "Pain level", "kind": "choice", "levels": [
            {"code": "0", "label": "None", "points": 0}, {"code": "1", "label": "Mild", "points": 10},
            {"code": "x y", "label": "NA", "points": 20}]},
        {"key": "smoker", "label": "Smokes", "kind": "yes_no", "points": 100,
         "special": [{"code": "unknown", "label": "Unknown", "points": 50, "blank": True}]},
    ],
    "flags": [{"when": {"item": "temp", "above": 41}, "label": "Hyperpyrexia"}],
    "estimate": {"outcome": "Stay", "intercept": 1, "slope": 0.1, "interval": [-1, 2]},
}))  # fmt: skip


def ward(text, matching=None, **reading):
    return read_cases(WARD, read_table(text.encode(), name="w.csv", reading=Reading(**reading)), matching)


def untidy(answers, program, rng):
    spoilt = {name: rng.choice([text, text.upper(), f" {text} "]) for name, text in answers.items()}
    if rng.random() < 0.3:
        spoilt[rng.choice(list(program.fields))] = rng.choice(
            ["<5", "99", "2,5", "1.0", "y", "37 °C", "inf", "untestable"]
        )
    return spoilt


@pytest.mark.parametrize("seed", range(25))
def test_tables_and_batches_equal_the_form_row_for_row(seed, monkeypatch):
    monkeypatch.setattr(results, "_ROWS_AT_ONCE", 16)
    monkeypatch.setattr(columns, "_WORTH_THREADS", 40 * (seed % 2) + 1)
    rng, program = random.Random(seed), compile_card(random_card(seed))
    rows = [untidy(random_answers(program.card, rng, blanks=0.05), program, rng) for _ in range(40)]
    writer = csv.DictWriter(file := io.StringIO(), ["id", *program.fields])
    writer.writeheader()
    writer.writerows({"id": at, **row} for at, row in enumerate(rows))

    scored = read_cases(
        program, read_table(file.getvalue().encode(), reading=Reading(decimal="point"))
    ).results()

    assert scored.equals(score_records(program, rows).results())
    for typed, row in zip(rows, scored.iter_rows(named=True), strict=True):
        single = score_case(program, typed)
        assert (row["total"], row["score"]) == (single.total, single.score)
        assert row["risk"] == pytest.approx(single.risk, abs=1e-15)
        assert row.get("flags") == ("; ".join(flag.label for flag in single.flags) or None)
        assert row["band"] == (single.band.label if single.band and single.total is not None else None)
        assert (row["problem"] is None) == (single.total is not None)
        assert all(f"{key}: {words}" in row["problem"] for key, words in single.problems.items())
        assert all(f"{key}: " in row["problem"] for key in single.withheld)
        if single.missing:
            assert row["problem"].endswith(f"No answer for {', '.join(single.missing)}.")


@pytest.mark.parametrize(
    "values", [[True, 1, 1.0], [37, 38.5, None], [10**400, 1], [float("nan"), None], [float("inf")]]
)
def test_a_batch_takes_json_values_as_the_form_does(values):
    rows = [{"temp": value, "pain": 1.0, "smoker": False} for value in values]
    rows += [{"temp": 37, "pain": value, "smoker": value} for value in values]

    for some in (rows, rows[: len(values)], rows[len(values) :]):
        assert score_records(WARD, some).results()["total"].to_list() == [
            score_case(WARD, row).total for row in some
        ]


def test_declared_levels_outrank_spellings_of_missing():
    cases = ward("temp,pain,smoker\n37,None,N\n37,NA,NA\n37,n/a,\n")

    assert cases.results()["total"].to_list() == [0, 70, None]
    assert cases.problems[2] == "No answer for pain."


def test_an_unreadable_answer_is_never_the_blank_level():
    cases = ward("temp,pain,smoker\n37,0,maybe\n3,0,1\n,0,1\n")

    assert cases.excluded == {"unreadable": 1, "implausible": 1, "missing": 1}
    assert cases.unknown == {"smoker": {"maybe": 1}}


@pytest.mark.parametrize(
    ("text", "matching"),
    [
        ("Temperature (°F),PAIN LEVEL,Smokes\n100.4,mild,no", None),
        ("temp_f,PainLevel,Habits (choice=Smokes)\n100.4,1.0,Unchecked", None),
        ("temp [F],pain,smoker\n38 °C,1,FALSE", None),
        ("temp;pain;smoker\n100,4F;1;0", None),
        ("temp,temp_unit,pain,smoker\n100.4,f,1,0", None),
        ("Temperature,Temperature: unit,pain,smoker\n100.4,°F,1,0", None),
        (
            "t,pain,smoker\n100.4,a bit,2",
            Matching({"temp": "T"}, {"temp": "°F"}, {"pain": {"A bit": "1"}, "smoker": {"2.0": "no"}}),
        ),
    ],
)
def test_columns_units_and_values_are_matched(text, matching):
    cases = ward(text, matching)
    stored = Matching(**json.loads(json.dumps(dataclasses.asdict(cases.matching))))

    assert cases.totals.tolist() == ward(text, stored).totals.tolist() == [11]


@pytest.mark.parametrize("header", ["temp (K)", "Temperatur", "temp (°C),temp (°F)"])
def test_a_doubtful_column_is_suggested_and_never_taken(header):
    with pytest.raises(BadInput, match=r'w\.csv has no column for “temp”\. Is “.*--column "temp='):
        ward(f"{header},pain,smoker\n{'37,' * (header.count(',') + 1)}0,no\n")


def test_a_row_of_other_units_is_not_passed_over():
    with pytest.raises(BadInput, match=r"row 2, column “temp”: this is a unit.*“temp \(°F\)”"):
        ward("temp,pain,smoker\n(F),-,-\n40,0,no\n")


def test_a_missing_value_code_is_no_measurement():
    assert ward("temp,pain,smoker\n44.0,0,44\n", missing=("44",)).problems[0] == "No answer for temp."


def test_results_follow_the_untouched_input_and_flags_show_without_a_total():
    scored = ward("Total,temp,pain,smoker\n007, 42 ,,no\n8,37,1,no\n").scored()

    assert scored.columns == [
        "input_Total", "temp", "pain", "smoker", "total", "score", "band", "risk", "problem", "flags",
        "estimate", "estimate_low", "estimate_high",
    ]  # fmt: skip
    assert scored.row(0)[:2] + scored.row(0)[-4:] == ("007", " 42 ", "Hyperpyrexia", None, None, None)
    assert scored.row(1)[-4:] == (None, 2, 1, 4)


def test_a_table_with_no_rows_scores_to_none():
    program = compile_card(library_card("news2"))

    assert read_cases(program, read_table(",".join(program.fields).encode())).scored().height == 0


@pytest.mark.parametrize(
    ("text", "code"), [("mil", "1"), ("midl", None), ("Milde", "1"), ("n", None), ("11", None)]
)
def test_only_a_clear_likeness_is_suggested(text, code):
    assert suggest_answer(WARD.fields["pain"], text) == code


def test_real_redcap_exports_are_case_tables():
    items = [
        {"key": "height", "label": "Height", "kind": "per_unit", "points": 100, "counts": [0, 3]},
        {"key": "bmi", "label": "BMI", "kind": "per_unit", "points": 1, "counts": [0, 50]},
    ]
    program = compile_card(make_card({"title": "Sizes", "higher_is": "worse", "items": items}))

    assert (
        read_cases(program, read_table(shared("forms/redcap-decimal-comma-data.redcapr.csv"))).totals[0]
        == 176.1
    )


def outcome(cells, *settled):
    lines = ["id,died", *(f"{at},{cell}" for at, cell in enumerate(cells))]
    return np.nan_to_num(
        read_outcome(read_table("\n".join(lines).encode()), "Died", *settled).values, nan=-1
    ).tolist()


@pytest.mark.parametrize(
    ("cells", "settled", "values"),
    [
        (["1", "0.0", "Y", "no", "TRUE", "", "NA", "unknown"], (), [1, 0, 1, 0, 1, -1, -1, -1]),
        (["1", "0"], ("0",), [0, 1]),
        (["0", "0"], (), [0, 0]),
        (["Dead", "alive", "dead ", "lost to follow-up"], ("DEAD",), [1, 0, 1, -1]),
        (["1", "2"], ("2",), [0, 1]),
        (["+", "-"], ("+",), [1, 0]),
        (["left", "stayed", "moved", "graduated"], ("left", ("stayed", "graduated")), [1, 0, -1, 0]),
    ],
)
def test_an_unknown_outcome_is_never_a_non_event(cells, settled, values):
    assert outcome(cells, *settled) == values


@pytest.mark.parametrize(
    ("cells", "settled", "option"),
    [
        (["1", "2"], (), "event"),
        (["dead", "alive"], ("died",), "event"),
        (["1", "0", "9"], ("1",), "no-event"),
    ],
)
def test_an_outcome_is_never_guessed(cells, settled, option):
    with pytest.raises(Ambiguous, match=f"--{option} "):
        outcome(cells, *settled)


@pytest.mark.parametrize(
    ("cells", "event", "others"),
    [
        ("Dropout Enrolled Graduate unknown", "dropout", ("Enrolled", "Graduate")),
        ("0 1 2", "2", ("0", "1")),
        ("1 2 3", "1", ("2", "3")),
        ("0 1 2", "1", None),
        ("1 2 99", "1", None),
        ("Dropout Droput Graduate", "Dropout", None),
        ("dead alive censored", "dead", None),
    ],
)
def test_other_categories_count_as_no_event_unless_one_is_doubtful(cells, event, others):
    table, said = read_table("\n".join(["end", *cells.split()]).encode()), []

    if others is None:
        with pytest.raises(Ambiguous, match="--no-event"):
            other_values(table, "end", event, said.append)
    else:
        assert other_values(table, "end", event, said.append) == others
        assert "count as no event" in said[0]


def test_a_unit_column_is_heeded_for_an_item_with_one_unit():
    text = "respiratory_rate,systolic,systolic_unit,altered_mentation\n"
    text += "12,16,kPa,no\n12,90,mm Hg,no\n12,99,,no"

    cases = read_cases(compile_card(library_card("qsofa")), read_table(text.encode()))

    assert cases.results()["total"].to_list() == [None, 1, 1]
    assert "says kPa. Convert the number to mmHg" in cases.problems[0]


def test_a_choice_between_yes_and_no_takes_their_usual_spellings():
    levels = [{"code": code, "label": code, "points": at} for at, code in enumerate(["no", "unsure", "yes"])]
    item = {"key": "a", "label": "A", "kind": "choice", "levels": levels}
    program = compile_card(make_card({"title": "T", "higher_is": "worse", "items": [item]}))

    assert read_cases(program, read_table(b"a\nTRUE\nN\nunsure")).totals.tolist() == [2, 0, 1]
    # Beside a third answer, 1 may as well be its number.
    assert not read_cases(program, read_table(b"a\n1")).complete[0]
