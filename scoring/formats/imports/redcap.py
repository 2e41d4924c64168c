"""A REDCap data dictionary as a draft. Its points are read out of the calculated field that adds them up."""

import html
import re
from contextlib import suppress

from scoring.errors import BadInput
from scoring.formats.exports.redcap import COLUMNS, Row
from scoring.formats.imports.draft import Data, Draft, Imported, picked
from scoring.formats.imports.formula import Formula, Parser, Unreadable, fields_in, walk
from scoring.formats.imports.totals import Question, Total, apply_total, read_condition, read_total
from scoring.numbers import read_number
from scoring.tables import Table

_FORMULA = "select_choices_or_calculations"
_VALIDATION = "text_validation_type_or_show_slider_number"
_MOST_CALCULATIONS = 2000
_YES_NO = {"no": "0", "yes": "1"}


def is_redcap(table: Table) -> bool:
    return all(table.find(name) or table.find(COLUMNS[name]) for name in ("field_name", "field_type"))


def read_redcap(table: Table, title: str) -> Imported:
    found = {name: table.find(name) or table.find(heading) for name, heading in COLUMNS.items()}
    rows = [
        {name: (column and cells[column]) or "" for name, column in found.items()}
        for cells in table.frame.iter_rows(named=True)
    ]
    # The first field is the record's id.
    rows = rows[1:] if rows and rows[0]["field_type"] == "text" and not rows[0][_VALIDATION] else rows
    if sum(row["field_type"].lower() == "calc" for row in rows) > _MOST_CALCULATIONS:
        raise BadInput(
            f"This dictionary has over {_MOST_CALCULATIONS:,} calculations. Import one instrument's."
        )
    formulas = _formulas(rows)
    calculated_with = {name for each in formulas.values() for name in fields_in(each)}
    _, questions = _questions(rows, title, calculated_with)
    totals = {name: read_total(formula, questions) for name, formula in formulas.items()}
    best = max(
        (name for name in totals if _size(totals[name])), key=lambda name: _size(totals[name]), default=None
    )
    forms = dict.fromkeys(row["form_name"] for row in rows)
    kept = _forms_behind([best, *fields_in(formulas[best])], rows) if best else set(forms)
    rows = [row for row in rows if row["form_name"] in kept]
    draft, questions = _questions(rows, title, calculated_with)
    if others := [form for form in forms if form not in kept]:
        draft.notes.append(
            f"These instruments give the total nothing, and were left out: {', '.join(others)}."
        )
    labels = {row["field_name"]: _text(row["field_label"]) or row["field_name"] for row in rows}
    if not best:
        draft.notes.append(
            "No calculated field adds up points, so the items have none yet. Type them in, or hold a vote."
        )
    else:
        apply_total(read_total(formulas[best], questions), labels[best], questions, draft)
        if any(questions[name].item.get("when") for name in totals[best].points):
            draft.notes.append("A question that branching hides gives no points in the draft.")
    parts = {id(part) for part in walk(formulas[best])} if best else set()
    for name in (row["field_name"] for row in rows if row["field_type"].lower() == "calc"):
        if id(formulas.get(name)) not in parts:
            draft.notes.append(f"The calculated field “{labels[name]}” was left out.")
    return draft.finish("REDCap dictionary")


def _forms_behind(fields: list[str], rows: list[Row]) -> set[str]:
    """The instruments that hold these fields, and those that their branching reads."""
    form_of = {row["field_name"]: row["form_name"] for row in rows}
    reads: dict[str, list[str]] = {}
    for row in rows:
        reads.setdefault(row["form_name"], []).extend(re.findall(r"\[(\w+)", row["branching_logic"]))
    kept, waiting = set(), list(fields)
    while waiting:
        if (form := form_of.get(waiting.pop().partition("(")[0])) is not None and form not in kept:
            kept.add(form)
            waiting += reads[form]
    return kept


def _size(total: Total) -> int:
    return len(total.points) + len(total.combined)


def _text(markup: str) -> str:
    return " ".join(html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", " ", markup)).split())


def _formulas(rows: list[Row]) -> dict[str, Formula]:
    """The calculations that can be parsed, with the earlier ones that they read written out in them."""
    formulas: dict[str, Formula] = {}
    for row in (row for row in rows if row["field_type"].lower() == "calc"):
        with suppress(Unreadable):
            formulas[row["field_name"]] = Parser(row[_FORMULA], formulas).whole()
    return formulas


def _questions(rows: list[Row], title: str, calculated_with: set[str]) -> tuple[Draft, dict[str, Question]]:
    forms = list(dict.fromkeys(row["form_name"] for row in rows))
    draft = Draft(forms[0].replace("_", " ").capitalize() if len(forms) == 1 and forms[0] else title)
    questions: dict[str, Question] = {}
    section, form = "", None
    for row in rows:
        if row["form_name"] != form:
            form = row["form_name"]
            section = form.replace("_", " ").capitalize() if len(forms) > 1 else ""
        section = draft.label(_text(row["section_header"])) or section
        name, label = row["field_name"], _text(row["field_label"]) or row["field_name"]
        if name in questions:
            raise BadInput(f"Two fields are both called “{name}”. Rename one.")
        common: Data = {"section": section, "help": _text(row["field_note"])}
        if logic := row["branching_logic"]:
            try:
                common["when"] = read_condition(Parser(logic).whole(), questions)
            except Unreadable:
                if row["field_type"].lower() not in ("descriptive", "calc"):
                    draft.notes.append(
                        f"“{label}” is always asked: its branching, {logic[:80]}, was left out."
                    )
        if row["field_type"].lower() == "checkbox":
            for code, text in _choices(row):
                column = f"{name}___{re.sub(r'[^a-z0-9]', '_', code.lower())}"
                item = draft.add(column, f"{label}: {text}", kind="yes_no", **common)
                questions[f"{name}({code})"] = Question(item, _YES_NO)
        elif asked := _asked(row, name in calculated_with, draft):
            questions[name] = Question(draft.add(name, label, **asked.item, **common), asked.values)
        elif row["field_type"].lower() != "calc":
            kind = " ".join(filter(None, [row[_VALIDATION], row["field_type"]]))
            draft.notes.append(f"The {kind} field “{label[:80]}” was left out.")
    return draft, questions


def _choices(row: Row) -> list[tuple[str, str]]:
    pairs = [choice.partition(",") for choice in re.split(r"[|\n]", row[_FORMULA]) if choice.strip()]
    return [(code.strip(), _text(label) or code.strip()) for code, _, label in pairs]


def _asked(row: Row, calculated_with: bool, draft: Draft) -> Question | None:
    kind, validation = row["field_type"].lower(), row[_VALIDATION].lower()
    if kind in ("yesno", "truefalse"):
        return Question({"kind": "yes_no"}, _YES_NO)
    if kind in ("radio", "dropdown") and 2 <= len(choices := _choices(row)) <= 200:
        item = picked(choices)
        return Question(
            item, {level["code"]: code for level, (code, _) in zip(item["levels"], choices, strict=True)}
        )
    numeric = validation.startswith(("integer", "number")) or (calculated_with and not validation)
    if kind == "slider" or (kind == "text" and numeric):
        number: Data = {"kind": "number", "whole": validation == "integer"}
        ends = zip(("text_validation_min", "text_validation_max"), ("0", "100"), strict=True)
        limits = [row[column] or slider * (kind == "slider") for column, slider in ends]
        with suppress(BadInput):
            # A card's plausible range has two ends, so an open one becomes a very far one.
            valid = [read_number(limit or far) for limit, far in zip(limits, ("-1e12", "1e12"), strict=True)]
            number |= {"valid": valid} if any(limits) and valid[0] < valid[1] else {}
        if any(limits) and "valid" not in number:
            draft.notes.append(f"The limits of “{row['field_name']}” could not be read, and were left out.")
        return Question(number)
    return None
