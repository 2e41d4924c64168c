"""Other programs' forms as drafts."""

import csv
import io
import json

import pytest

from scoring.cases.single import score_case
from scoring.errors import BadInput
from scoring.formats.imports.files import import_card
from scoring.program import compile_card
from tests.support import shared

WEIGHT = "http://hl7.org/fhir/StructureDefinition/itemWeight"
CALCULATED = "http://hl7.org/fhir/uv/sdc/StructureDefinition/sdc-questionnaire-calculatedExpression"


def real(name):
    return import_card(shared(f"forms/{name}").read_bytes(), name)


def total(imported, **answers):
    return score_case(compile_card(imported.card), answers).total


def says(imported, words):
    return any(words in note for note in imported.notes)


def choice(link, *weights, **more):
    options = [
        {"valueCoding": {"code": f"c{at}", "display": f"Answer {at}"}}
        | ({} if weight is None else {"extension": [{"url": WEIGHT, "valueDecimal": weight}]})
        for at, weight in enumerate(weights)
    ]
    return {"linkId": link, "text": link.upper(), "type": "choice", "answerOption": options, **more}


def fhir_file(*items, formula=None, **more):
    sums = [{"url": CALCULATED, "valueExpression": {"expression": formula}}]
    totals = [{"linkId": "sum", "text": "Sum", "type": "decimal", "extension": sums}] if formula else []
    return json.dumps({"resourceType": "Questionnaire", "item": [*items, *totals], **more}).encode()


def fhir(*items, **more):
    return import_card(fhir_file(*items, **more), "form.json")


def weight(link):
    return f"%resource.item.where(linkId = '{link}').answer.weight()"


def redcap_file(*formulas):
    rows = [
        [
            "field_name",
            "field_type",
            "field_label",
            "select_choices_or_calculations",
            "branching_logic",
            "text_validation_type_or_show_slider_number",
            "text_validation_min",
            "text_validation_max",
        ],
        ["record_id", "text", "Record", "", "", "", "", ""],
        ["mood", "radio", "<b>Mood</b>", "1, Good | 2, Fair, at best | 3, Poor", "", "", "", ""],
        ["smokes", "yesno", "Smokes", "", "", "", "", ""],
        ["packs", "text", "Packs", "", '[smokes] = "1"', "integer", "0", "5"],
        ["age", "text", "Age", "", "", "number", "", ""],
        ["ill", "checkbox", "Illness", "a, Asthma | -9, Other", "", "", "", ""],
        *([f"calc{at}", "calc", f"Sum {at}", formula, "", "", "", ""] for at, formula in enumerate(formulas)),
    ]
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()


def redcap(*formulas):
    return import_card(redcap_file(*formulas), "dictionary.csv")


def sheet(*rows):
    return import_card("\n".join(["Question;Answer;Points", *rows]).encode(), "fall_risk.csv")


@pytest.mark.parametrize(
    ("name", "highest", "scored"),
    [("apgar-itemweight", 10, 5), ("phq9-ordinalvalue", 27, 9), ("phq9-weight-function", 27, 9)],
)
def test_real_questionnaires_reach_their_published_totals(name, highest, scored):
    imported = real(f"fhir-{name}.lforms.json")

    program = compile_card(imported.card)
    assert (program.lowest, program.highest, len(program.groups)) == (0, highest, scored)
    assert not says(imported, "differ")


def test_the_real_gcs_says_that_it_has_no_weights():
    imported = real("fhir-gcs-contained-valuesets.hl7.json")

    assert says(imported, "has no weights")
    assert ([len(item.levels) for item in imported.card.items], imported.card.has_points) == (
        [5, 6, 4],
        False,
    )


def test_a_response_is_not_taken_for_a_form():
    with pytest.raises(BadInput, match="This is a FHIR QuestionnaireResponse"):
        real("fhir-gcs-response.hl7.json")


def test_a_fhir_formula_decides_what_counts_and_how_much():
    items = choice("a", 0, 1), choice("b", 0, 3), choice("c", 0, 100)

    imported = fhir(*items, formula=f"10 + 2 * {weight('a')} - {weight('b')}")

    assert total(imported, a="c1", b="c1") == 9
    assert says(imported, "These give no points: “C”")


def test_a_weighted_question_that_the_sum_leaves_out_gives_no_points():
    formula = "%resource.item.where(linkId != 'b' and linkId != 'x').answer.weight().sum()"

    assert compile_card(fhir(choice("a", 0, 1), choice("b", 0, 3), formula=formula).card).highest == 1


def test_a_fhir_formula_that_cannot_be_followed_is_owned_up_to():
    assert says(fhir(choice("a", 0, 1), formula=f"{weight('a')}.power(2)"), "its totals may differ")


def test_an_answer_without_a_weight_is_not_zero():
    imported = fhir(choice("a", 0, 1, None))

    assert (total(imported, a="c1"), total(imported, a="c2")) == (1, None)


def test_groups_become_sections_and_enable_when_a_condition():
    rule = [{"question": "a", "operator": "=", "answerCoding": {"code": "c1"}}]
    group = {"linkId": "g", "text": "More", "type": "group", "enableWhen": rule, "item": [choice("b", 2, 4)]}

    imported = fhir(choice("a", 0, 1), group, {"linkId": "d", "text": "Seen on", "type": "date"})

    assert (total(imported, a="c0"), total(imported, a="c1"), total(imported, a="c1", b="c1")) == (0, None, 5)
    assert imported.card.items[1].section == "More"
    assert says(imported, "“Seen on” was left out")


def test_weights_are_found_in_a_contained_code_system():
    concepts = [
        {"code": code, "property": [{"code": "itemWeight", "valueDecimal": len(code)}]}
        for code in ("x", "yy")
    ]
    contained = [
        {"resourceType": "CodeSystem", "url": "urn:s", "concept": concepts},
        {"resourceType": "ValueSet", "id": "v", "compose": {"include": [{"system": "urn:s"}]}},
    ]

    assert (
        total(fhir({"linkId": "a", "type": "choice", "answerValueSet": "#v"}, contained=contained), a="yy")
        == 2
    )


def test_redcap_points_come_from_the_calculation_and_not_from_the_codes():
    imported = redcap(
        "if([age] < 65, 0, if([age] <= 74, 1, 2)) + if([mood] = '3' and [age] >= 80, 10, 0)",
        "if([mood] = '', '', 5 + (4 - [mood]) + if([smokes] = 1, 0, 1.5) + 2*[packs] + [ill(-9)] + [calc0])",
    )

    for age, points in {64.9: 0, 65: 1, 74: 1, 74.1: 2, 80: 12}.items():
        assert total(imported, mood="Poor", smokes="no", age=age, ill____9="no") == 7.5 + points
    assert total(imported, mood="Fair, at best", smokes="yes", packs=3, age=1, ill____9="yes") == 14
    assert imported.card.items[0].label == "Mood"
    assert not says(imported, "left out")


def test_a_redcap_guard_withholds_the_total_and_a_cap_holds_a_count():
    imported = redcap("if([mood] = '' or [mood] = 3, '', [mood] + 2 * min(max([age], 18), 22))")

    totals = [total(imported, mood=mood, age=age) for mood, age in (("Good", 3), ("Good", 90), ("Poor", 20))]
    assert totals == [37, 45, None]


def test_a_redcap_clamp_is_kept():
    assert compile_card(redcap("max(2, min(5, sum([mood], [packs])))").card).card.clamp == (2, 5)


def test_a_redcap_term_that_no_card_can_hold_is_named():
    imported = redcap("[mood] + [age] * [packs]", "datediff([a], 'today', 'y')")

    assert says(imported, "differs from “Sum 0”. A card cannot hold the part that reads: Age, Packs.")
    assert says(imported, "“Sum 1” was left out")


def test_only_the_instruments_behind_a_redcap_total_are_kept():
    rows = [
        "field_name,form_name,field_type,select_choices_or_calculations,branching_logic",
        "id,intake,text,,",
        "adult,intake,yesno,,",
        *(f"q{at},diary,yesno,," for at in range(1200)),
        "frail,falls,yesno,,[adult] = 1",
        "sum,falls,calc,3 * [frail],",
    ]

    imported = import_card("\n".join(rows).encode(), "project.csv")

    assert (list(imported.card.by_key), total(imported, adult="yes", frail="yes")) == (["adult", "frail"], 3)
    assert says(imported, "were left out: diary")


def test_a_real_redcap_dictionary_becomes_a_draft_with_its_branching():
    imported = real("redcap-longitudinal-dictionary.redcapr.csv")

    items = imported.card.by_key
    assert [leaf.item for leaf in items["num_children"].when.leaves()] == ["sex", "given_birth"]
    assert (items["height"].valid, items["meds___2"].kind) == ((130, 215), "yes_no")
    assert says(imported, "No calculated field adds up points")
    assert says(imported, "“BMI” was left out")
    assert says(imported, "“First Name” was left out")


def test_a_plain_sheet_gives_ranges_choices_and_yes_or_no():
    imported = sheet(
        "Start;;10",
        "Age;75 years or more;3",
        ";< 65 years;0",
        ";65-74 years;1,5",
        "Lives alone;Yes;2",
        "Sedatives;no;0",
        "Sedatives;yes;1",
        "Gait;None;0",
        "Gait;1-2 aids;-4",
        "Total;;16",
    )

    assert [item.kind for item in imported.card.items] == ["ranges", "yes_no", "yes_no", "choice"]
    assert (imported.card.title, imported.card.items[0].unit) == ("Fall risk", "years")
    for age, points in {64.9: 0, 65: 1.5, 74.5: 1.5, 75: 3}.items():
        assert total(imported, age=age, lives_alone="yes", sedatives="no", gait="1-2 aids") == 8 + points
    assert says(imported, "between 74 and 75")
    assert says(imported, "Row 11, “Total”, was left out")


@pytest.mark.parametrize("ranges", [("0-10", "10-20", "20+"), ("< 5", "> 5"), ("1-3", "4-6")])
def test_ranges_that_overlap_or_leave_a_gap_stay_a_list_to_pick_from(ranges):
    assert sheet(*(f"Dose;{text};{at}" for at, text in enumerate(ranges))).card.items[0].kind == "choice"


def test_a_sheet_with_points_missing_is_refused_by_row():
    with pytest.raises(BadInput, match=r"fall_risk\.csv: Row 3: give each answer to “Gait”"):
        sheet("Gait;Steady;0", "Gait;Unsteady;")
