"""LibreOffice opens the calculator, types each case into it, and shows our results."""

import io
import re
import zipfile
from types import SimpleNamespace

import openpyxl
import pytest

from scoring.card import make_card
from scoring.formats import export_card
from scoring.formats.imports.files import import_card
from scoring.formats.names import identifiers
from tests.scoring.formats.cases import NAMES, cases_of, check, every_card, program_of
from tests.scoring.formats.engines.libreoffice import run_job

SAVED = ["news2", "awkward", "lead-scoring"]
# A whole case for the student card, then what people type by mistake.
STUDENT = next(case for case in cases_of("student-dropout") if len(case) == 6)
SLIPS = [{"age": "twenty"}, {"age": "20"}, {"age": " "}, {"age": 2000.0}, {"good_grades": "Maybe"}]


def named_cells(content):
    book = zipfile.ZipFile(io.BytesIO(content)).read("xl/workbook.xml").decode()
    return dict(re.findall(r'<definedName name="(\w+)">Calculator!([^<]+)<', book))


def typing(program, cells, cases):
    boxes = {field: cells[f"answer_{name}"] for field, name in identifiers(program.fields).items()}
    before = dict.fromkeys((name for name, field in program.fields.items() if field.role == "unit"), "?")
    for case in cases:
        for name, field in program.fields.items():
            if (value := case.get(name, "")) != before.get(name, ""):
                shown = {option.code: option.label for option in field.options}.get(value, value)
                yield "text" if isinstance(shown, str) else "number", boxes[name], shown
        yield "read", "B3:B6"
        before = case


@pytest.fixture(scope="module")
def libreoffice(tmp_path_factory):
    folder, commands, cells = tmp_path_factory.mktemp("libreoffice"), [], {}
    typed = {name: cases_of(name) for name in NAMES}
    typed["student-dropout"] = [*typed["student-dropout"], STUDENT, *(STUDENT | slip for slip in SLIPS)]
    for name in NAMES:
        path = folder / f"{name}.xlsx"
        path.write_bytes(export_card(program_of(name).card, "xlsx"))
        cells[name] = named_cells(path.read_bytes())
        commands += [("open", path.as_uri()), *typing(program_of(name), cells[name], typed[name])]
        commands += [("save", (folder / f"saved-{name}.xlsx").as_uri())] * (name in SAVED) + [("close",)]
    rows = iter(run_job(commands, folder))
    shown = {}
    for name in NAMES:
        at = {key[7:]: int(cell[3:]) - 3 for key, cell in cells[name].items() if key.startswith("result_")}
        shown[name] = [{key: row[at[key]] for key in at} for row in (next(rows) for _ in typed[name])]
    return SimpleNamespace(folder=folder, shown=shown)


@every_card
def test_libreoffice_gives_our_results(libreoffice, name):
    card = program_of(name).card

    def results(shown):
        found = {"total": None if shown["total"] == "No total yet" else shown["total"]}
        found["band"] = shown.get("band") or None
        found["flags"] = sum(flag.label in shown["flags"] for flag in card.flags)
        found["risk" if card.risk else "estimate"] = (
            None if shown.get("outcome", "") == "" else shown["outcome"]
        )
        return found

    check(name, [results(shown) for shown in libreoffice.shown[name][: len(cases_of(name))]])


def test_a_slip_of_the_keyboard_gives_no_total(libreoffice):
    whole, *slips = [shown["total"] for shown in libreoffice.shown["student-dropout"][-len(SLIPS) - 1 :]]

    assert isinstance(whole, float)
    assert slips == ["No total yet"] * len(SLIPS)


@pytest.mark.parametrize("name", SAVED)
def test_a_calculator_that_was_filled_in_and_saved_is_still_the_same_card(libreoffice, name):
    imported = import_card((libreoffice.folder / f"saved-{name}.xlsx").read_bytes(), "saved.xlsx")

    assert (imported.card, imported.notes) == (program_of(name).card, ())


def test_it_shows_its_state_in_a_viewer_that_does_not_calculate():
    content = io.BytesIO(export_card(program_of("news2").card, "xlsx"))
    sheet = openpyxl.load_workbook(content, data_only=True)["Calculator"]

    assert (sheet["B3"].value, sheet["C3"].value) == ("No total yet", "Answers still needed: 8")
    assert sum(rule.type == "list" for rule in sheet.data_validations.dataValidation) == 4


def test_formulas_keep_within_what_excel_2010_knows_and_allows():
    ranges = [*({"below": edge, "points": edge % 7} for edge in range(199)), {"points": 1}]
    levels = [{"code": f"c{at}", "label": f"{at} " + "x" * 400, "points": at} for at in range(200)]
    items = [
        *({"key": f"q{at}", "label": "Q", "kind": "yes_no", "points": 1} for at in range(300)),
        {"key": "c", "label": "C", "kind": "choice", "levels": levels},
        {"key": "n", "label": "N", "kind": "ranges", "levels": ranges},
        *program_of("lead-scoring").card.items,
    ]
    card = make_card({"title": "Large", "higher_is": "worse", "items": items})
    book = openpyxl.load_workbook(io.BytesIO(export_card(card, "xlsx")), read_only=True)
    formulas = [cell.value for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    known = (
        "AND CHAR CLEAN COUNTIF EXACT EXP FIND IF INDEX ISNUMBER LEN LOWER MAX MIN NOT OR ROUND SUBSTITUTE"
    )

    for formula in formulas:
        bare, depth = re.sub(r'"[^"]{0,255}"', "", formula), 0
        assert len(formula) <= 8192
        assert '"' not in bare
        assert set(re.findall(r"([A-Z.]+)\(", bare)) <= {*known.split(), "SUMPRODUCT", "TRIM"}
        assert max(depth := depth + (sign == "(") - (sign == ")") for sign in bare) <= 64
    assert len(formulas) > 1000
