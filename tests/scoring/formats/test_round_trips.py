"""Our own exports come back as the same card, and an edited one never comes back as the card that it was."""

import io
import json

import openpyxl
import pytest

from scoring.card import changed, make_card
from scoring.errors import BadInput
from scoring.formats import export_card
from scoring.formats.imports.files import import_card
from scoring.library import library_card
from tests.generated import random_card
from tests.scoring.formats.cases import every_card, program_of
from tests.support import EXAMPLE

PUBLISHED = make_card(EXAMPLE | {"version": 3, "evidence": {"origin": "vote", "summary": "Simulated."}})


def back(card, format):
    imported = import_card(export_card(card, format), "export")
    assert (imported.notes, imported.direction_open) == ((), False)
    return imported.card


def edited_csv(card, old, new):
    text = export_card(card, "csv").decode()
    assert old in text
    return import_card(text.replace(old, new).encode(), "card.csv")


def edited_workbook(sheet, change):
    book, saved = openpyxl.load_workbook(io.BytesIO(export_card(PUBLISHED, "xlsx"))), io.BytesIO()
    change(book[sheet])
    book.save(saved)
    return import_card(saved.getvalue(), "card.xlsx")


@every_card
def test_each_export_comes_back_as_the_same_card(name):
    card = program_of(name).card

    assert [back(card, format) for format in ("json", "csv", "xlsx", "fhir")] == [card] * 4


def test_generated_cards_and_cards_without_points_come_back_from_csv():
    for seed in range(10, 40):
        card = random_card(seed)
        if seed % 3 == 0:
            card = changed(card, items=card.items_with([None] * len(card.slots)))
        assert back(card, "csv") == card


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_evidence_longer_than_a_cell_comes_back(format):
    rows = [[row + at / 7 for at in range(9)] for row in range(400)]
    card = changed(PUBLISHED, evidence={"origin": "vote", "resampled": rows})

    assert back(card, format) == card


def test_edited_points_make_a_draft_without_the_version_evidence_or_link():
    imported = edited_csv(PUBLISHED, "Several,20", "Several,25")

    card = imported.card
    assert card.by_key["sites"].levels[1].points == 25
    assert (card.version, card.evidence.origin, card.risk) == (None, "import", None)
    assert len(imported.notes) == 2


def test_an_edited_cap_also_loses_the_link():
    assert edited_csv(PUBLISHED, "[0, 4]", "[0, 5]").card.risk is None


def test_edited_wording_keeps_the_link():
    card = edited_csv(PUBLISHED, "Several", "Many").card

    assert (card.by_key["sites"].levels[1].label, card.version, card.risk) == ("Many", None, PUBLISHED.risk)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",< 100,", ",< 90,", "end at 90 and start at 100 leave a gap"),
        (",> 300,", ",>= 300,", "overlap"),
        (",> 300,", ",lots,", "Row 12: “lots” is not a range"),
        ("Started late,No,0", "Started late,No,2", "Row 6: a yes_no item has"),
        ("Sites,One", "Centres,One", "Row 9: its item, unit or kind differs from row 8"),
        ('""valid""', "valid", "Row 10: “details” cannot be read"),
        ("Several,20", "Several,twenty", "row 9, column “points”"),
    ],
)
def test_an_edit_that_makes_no_card_is_refused_by_row(old, new, message):
    with pytest.raises(BadInput, match=message):
        edited_csv(PUBLISHED, old, new)


def test_an_edited_library_card_is_marked_as_adapted():
    card = edited_csv(library_card("news2"), "On oxygen,Yes,2", "On oxygen,Yes,1").card

    assert (card.adapted, card.title.startswith("Adapted from")) == (True, True)


def test_an_edit_to_the_calculators_table_of_points_comes_back():
    card = edited_workbook("Points", lambda sheet: sheet.__setitem__("C6", 45)).card

    assert (card.by_key["plan"].points, card.version) == (45, None)


@pytest.mark.parametrize(
    ("sheet", "cell", "value"),
    [
        ("Workings", "B4", "=45"),
        ("Calculator", "B3", 50),
        ("Calculator", "A7", "Other"),
        ("Lists", "B2", "No"),
    ],
)
def test_an_edit_to_the_calculator_itself_is_refused(sheet, cell, value):
    with pytest.raises(BadInput, match="were changed after it was exported"):
        edited_workbook(sheet, lambda sheet: sheet.__setitem__(cell, value))


def test_a_questionnaire_that_a_server_stored_is_still_the_same_card():
    form = json.loads(export_card(PUBLISHED, "fhir").replace(b": 40.0", b": 40"))
    stored = {"id": "12", "meta": {"versionId": "1"}, **form, "status": "retired"}
    bundle = {"resourceType": "Bundle", "entry": [{"resource": stored}]}

    assert import_card(json.dumps(bundle, sort_keys=True).encode("utf-16"), "form.json").card == PUBLISHED


def test_an_edited_questionnaire_is_read_as_it_now_stands():
    form = json.loads(export_card(library_card("apgar"), "fhir"))
    for weight in form["item"][1]["answerOption"][2]["extension"]:
        weight["valueDecimal"] = 5

    imported = import_card(json.dumps(form).encode(), "form.json")

    assert (imported.card.items[0].levels[2].points, imported.card.adapted) == (5, True)
    assert any("was changed after Weighin exported it" in note for note in imported.notes)
