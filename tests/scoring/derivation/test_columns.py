"""Kinds, bands, blanks and codes, with the faults that other tools have shown."""

import numpy as np
import polars as pl
import pytest

from scoring.cases.table import read_cases
from scoring.derivation import editing
from scoring.derivation.banding import trend
from scoring.derivation.edges import roundest
from scoring.derivation.notes import thin_words
from scoring.derivation.plan import make_plan
from scoring.derivation.survey import survey
from scoring.errors import BadInput
from scoring.program import compile_card
from scoring.stats.logistic import logit
from scoring.tables import read_table
from tests.scoring.derivation.support import (
    card_from,
    derived,
    enquiries,
    happens,
    patients,
    table_of,
    totals,
)
from tests.support import shared


def surveyed(table, method="woe", **columns):
    return survey(table, make_plan({"outcome": "y", "method": method, "columns": columns}), for_editing=True)


def test_identifiers_constants_dates_and_give_aways_are_set_aside():
    rng = np.random.default_rng(0)
    frame = patients().with_columns(
        row=np.arange(600),
        account=rng.choice(10**6, 600, replace=False) + 15_000_000,
        salary=rng.choice(10**5, 600, replace=False),
        seen=pl.Series([f"2025-03-{day % 28 + 1:02}" for day in range(600)]),
        nothing=pl.lit(None, pl.String),
    )

    found = {each.name: each for each in surveyed(read_table(frame)).findings}

    used = {name: each.kind for name, each in found.items() if each.kind != "ignore"}
    assert used == {"age": "number", "salary": "number"} | dict.fromkeys(
        ["ward", "frail", "smoker"], "category"
    )
    assert "gives the outcome away" in found["discharged"].warning


def test_a_give_away_can_be_used_but_never_passes_as_sound():
    done = derived(read_table(patients()), columns={"discharged": {"forced": True}}, items=1)

    assert abs(done.card.risk.slope * np.ptp(done.card.slots)) < 15
    assert "“Discharged” split these cases perfectly" in done.card.evidence.summary
    assert "gives the outcome away" in done.card.evidence.summary


def test_an_answer_that_only_events_have_is_warned_of():
    frame = patients().with_columns(autopsy=(pl.col("y") == 1) & (pl.int_range(600) % 2 == 0))

    (found,) = (each for each in surveyed(read_table(frame)).findings if each.name == "autopsy")

    assert (found.kind, "may give the outcome away" in found.warning) == ("category", True)


def test_the_integer_codes_of_the_student_data_are_taken_for_categories():
    table = read_table(shared("outcomes/student_dropout.csv"))

    kinds = {each.name: each.kind for each in survey(table, make_plan({"outcome": "dropout"})).findings}

    assert {kinds[name] for name in ("Course", "Application mode", "Nacionality", "Marital status")} == {
        "category"
    }
    assert {kinds[name] for name in ("Age at enrollment", "Application order", "Admission grade")} == {
        "number"
    }
    assert kinds["Target"] == "ignore"


@pytest.mark.parametrize(
    ("above", "up_to", "edge"),
    [(37.2, 43.1, 40), (44, 45, 45), (-3.3, 0.2, 0), (0.0123, 0.0161, 0.015), (-130, -90, -100), (0, 1, 1)],
)
def test_an_edge_is_the_roundest_number_in_its_gap(above, up_to, edge):
    assert roundest(above, up_to) == edge


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (lambda x: x / 2, "up"),
        (lambda x: -x, "down"),
        (lambda x: x**2 - 1, "valley"),
        (lambda x: 1 - x**2, "peak"),
    ],
)
def test_bands_follow_the_trend_and_are_large_enough(shape, expected):
    found = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=1500)
        (term,) = surveyed(table_of(x=100 + 15 * x, y=happens(rng, shape(x)))).terms
        found.append(trend(term.levels))
        assert term.n.min() >= 30
        assert all(edge == round(edge, 1) for edge in term.edges)

    assert found == [expected] * 8


def test_rare_categories_are_pooled_and_all_still_score():
    rng = np.random.default_rng(0)
    job = rng.choice(["clerk", "Nurse", *(f"rare {n}" for n in range(20))], 900, p=[0.4, 0.4, *[0.01] * 20])
    y = happens(rng, 2.0 * (job == "Nurse") - 1)
    table = table_of(job=np.where(np.arange(900) % 2, job, np.char.upper(job)), y=y)

    card = card_from(table, method="woe")

    assert len({level.points for level in card.items[0].levels if "rare" in level.label.lower()}) == 1
    assert not np.isnan(totals(card, table)).any()
    assert "not an answer" in read_cases(compile_card(card), table_of(job=["pilot"])).problems[0]


def test_zero_a_special_code_a_word_and_a_blank_stay_distinct_and_earn_what_the_table_shows():
    cells = {"0": 0.7, "5": 0.2, "20": 0.4, "-999": 0.9, "<5": 0.1, None: 0.55}
    x = [cell for cell in cells for _ in range(100)]
    table = table_of(x=x, y=[int(n < round(100 * rate)) for rate in cells.values() for n in range(100)])
    columns = {"x": {"special": ["0", "-999"]}}

    card = card_from(table, method="woe", scale="odds", decimals=6, columns=columns)

    risks = compile_card(card).at(totals(card, table))["risk"]
    assert risks[::100] == pytest.approx(list(cells.values()), abs=1e-6)
    shown = surveyed(table, **columns).terms[0]
    overall = logit(table.numbers("y").mean())
    assert logit(risks) == pytest.approx(overall + shown.earned(shown.levels, slice(None)), abs=1e-5)


def test_far_off_codes_are_suggested_but_ordinary_values_are_not():
    rng = np.random.default_rng(0)
    age, y = rng.integers(18, 100, 400), rng.integers(0, 2, 400)
    table = table_of(
        age=age, days=np.where(age > 90, 999, age), step=age % 4 - 1, dose=np.where(age > 90, -9, age), y=y
    )

    assert [each.special for each in surveyed(table).columns] == [(), ("999",), (), ("-9",)]


def test_a_band_of_blanks_with_only_events_shows_its_real_rate():
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    table = table_of(
        x=np.where(np.arange(300) < 12, np.nan, x), y=np.where(np.arange(300) < 12, 1, happens(rng, x))
    )

    (term,) = surveyed(table).terms

    assert (term.n[-1], term.total[-1]) == (12, 12)
    assert 0 < term.levels[-1] < 5


@pytest.mark.parametrize("method", ["integer", "woe"])
def test_fixed_bands_are_kept_with_a_warning_when_one_holds_a_single_class(method):
    x = np.arange(300) % 100
    table = table_of(x=x, y=((x >= 95) | (np.arange(300) % 7 < 1 + 2 * (x >= 50))).astype(int))

    done = derived(table, method=method, columns={"x": {"edges": [50, 95]}})

    assert [level.below for level in done.card.items[0].levels] == [50, 95, None]
    assert "“X”, 95 or more: All of its 15 cases had the event (separation)" in done.result["remarks"][0]
    assert np.all(np.diff(done.card.slots) > 0)


def test_a_value_on_an_edge_is_in_the_band_above_when_fitting_and_when_scoring():
    x = np.repeat([0.1, 0.2, 0.3, 0.4], 50)
    table = table_of(x=x, y=(np.arange(200) % 10 < np.where(x >= 0.3, 8, 2)).astype(int))

    card = card_from(table)

    assert card.items[0].levels[0].below == 0.3
    assert compile_card(card).at(totals(card, table))["risk"][::50] == pytest.approx([0.2, 0.2, 0.8, 0.8])


def test_bands_can_be_merged_and_split():
    table = read_table(patients(2000))
    found = surveyed(table, age={"edges": [30, 70]}, ward={"groups": [["A", "B", "C"], ["D"]]})
    age, ward, frail = found.terms[:3]

    assert editing.merged(age, 0) == {"edges": [70]}
    low, middle, high = editing.split(age, 1, found.sample)["edges"]
    assert low == 30 < middle < high == 70
    assert editing.merged(ward, 0) == {"groups": [["A", "B", "C", "D"]]}
    assert editing.split(ward, 0, found.sample) == {"groups": [["A", "B"], ["C"], ["D"]]}
    assert not any(thin_words(frail))
    with pytest.raises(BadInput, match="cannot be split"):
        editing.split(ward, 1, found.sample)


def test_telling_words_and_links_become_items():
    table = read_table(enquiries())

    card = derived(table, wanted=True).card

    learnt = {frozenset(item.yes_if.keywords): item.points for item in card.items if item.is_scored}
    assert {words: np.sign(points) for words, points in learnt.items()} == {
        frozenset({"quote", "budget"}): 1,
        frozenset({"seo"}): -1,
        frozenset(): -1,
    }
    assert not np.isnan(totals(card, table)).any()


def test_given_keywords_replace_the_suggested_ones():
    card = card_from(
        read_table(enquiries()), items=1, columns={"message": {"keywords": [["Budget"]], "forced": True}}
    )

    assert card.items[1].yes_if.keywords == ("Budget",)
