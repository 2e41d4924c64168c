"""Scoring faults reported against other tools, one test each. None may be possible here."""

import json

import polars as pl
import pytest

from scoring.card import changed, make_card
from scoring.cases.single import score_case
from scoring.cases.table import match_columns, score_table
from scoring.errors import BadInput
from scoring.formats import export_card
from scoring.formats.imports.files import import_card
from scoring.library import library_card
from scoring.program import compile_card
from scoring.tables import read_table
from tests.scoring.library.published import base_case


def ranged(*levels):
    item = {"key": "x", "label": "X", "kind": "ranges", "levels": levels}
    return compile_card(make_card({"title": "One item", "higher_is": "worse", "items": [item]}))


def score(name, **answers):
    return score_case(compile_card(library_card(name)), base_case(name) | answers)


def test_a_bun_of_exactly_83_lies_in_one_range():
    saps = ranged({"below": 28, "points": 0}, {"below": 84, "points": 6}, {"points": 10})

    assert [score_case(saps, {"x": bun}).total for bun in (82.9, 83, 83.5, 84)] == [6, 6, 6, 10]


def test_a_sodium_between_129_and_130_is_not_lost_at_the_edge():
    apache = ranged({"below": 120, "points": 3}, {"below": 130, "points": 2}, {"points": 0})

    assert [score_case(apache, {"x": sodium}).total for sodium in (128.9, 129, 129.9, 130)] == [2, 2, 2, 0]


def test_a_test_for_normal_temperature_cannot_come_before_the_test_for_fever():
    with pytest.raises(BadInput, match="edges must rise"):
        ranged({"below": 39, "points": 0}, {"below": 36, "points": 1}, {"points": 3})


def test_a_mild_fever_is_worth_1_point_in_news2():
    assert {score("news2", temperature=tenths / 10).total for tenths in range(381, 391)} == {1}


def test_a_blank_number_is_not_zero():
    zero, blank = score("qsofa", systolic=0), score("qsofa", systolic="")

    assert (zero.total, blank.total, blank.low, blank.high) == (1, None, 0, 1)


def test_an_untestable_verbal_response_withholds_the_total():
    result = score("glasgow-coma-scale", eyes="4", verbal="Not testable", motor="6")

    assert (result.total, result.band, result.points) == (None, None, {"eyes": 4, "motor": 6})


def test_a_cut_off_is_applied_in_its_own_unit():
    assert (score("curb-65", urea=14).total, score("curb-65", urea="14 mg/dL BUN").total) == (1, 0)
    assert (
        "98.6 °C is outside the plausible range" in score("news2", temperature=98.6).problems["temperature"]
    )


def test_heavier_weights_raise_the_ceiling_too():
    card = library_card("qsofa")
    heavier = compile_card(changed(card, items=card.items_with([5 * points for points in card.slots])))

    result = score_case(heavier, {"respiratory_rate": 30, "systolic": 80, "altered_mentation": "yes"})

    assert (result.total, result.score) == (15, 100)


def test_the_half_points_of_wells_are_kept_in_exports_too():
    assert score("wells-pe", pulse=120).total == 1.5
    for name in ("json", "csv", "fhir", "redcap", "pmml"):
        assert b"1.5" in export_card(library_card("wells-pe"), name), name


@pytest.fixture
def coded():
    cases = pl.DataFrame([base_case("cha2ds2-vasc") | {"sex": sex} for sex in ("F", "2", None)])
    return compile_card(library_card("cha2ds2-vasc")), read_table(cases, name="cases")


def test_a_wrong_code_is_an_error_and_the_matching_can_be_seen_first(coded):
    assert match_columns(*coded).columns["sex"] == "sex"
    assert "not an answer here" in score("cha2ds2-vasc", sex="2").problems["sex"]


def test_an_unseen_category_or_a_blank_gives_a_problem_and_no_total(coded):
    scored = score_table(*coded)

    assert scored["total"].cast(pl.Float64).to_list() == [1, None, None]
    assert scored["problem"].is_not_null().to_list() == [False, True, True]


@pytest.mark.parametrize("extension", ["ordinalValue", "itemWeight", "questionnaire-ordinalValue"])
def test_an_import_keeps_the_weights_under_any_known_address(extension):
    def option(code, weight):
        weighed = {"url": f"http://hl7.org/fhir/StructureDefinition/{extension}", "valueDecimal": weight}
        return {"valueCoding": {"code": code, "display": code}, "extension": [weighed]}

    item = {"linkId": "x", "text": "X", "type": "choice", "answerOption": [option("a", 0), option("b", 1.5)]}
    form = {"resourceType": "Questionnaire", "title": "Weighted", "status": "active", "item": [item]}

    card = import_card(json.dumps(form).encode(), "form.json").card

    assert score_case(compile_card(card), {"x": "b"}).total == 1.5
