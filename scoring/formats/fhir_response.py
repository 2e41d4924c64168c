"""A filled-in checklist as a FHIR R4 QuestionnaireResponse to the exported Questionnaire."""

import functools
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from scoring.card import Numeric
from scoring.cases.single import Result, read_fields, score_case
from scoring.errors import BadInput
from scoring.formats import form
from scoring.formats.exports import fhir
from scoring.formats.exports.fhir import Json
from scoring.program import Program


def questionnaire_response(
    program: Program,
    typed: Mapping[str, Any],
    *,
    id: str | None = None,
    authored: datetime | None = None,
    subject: str = "",
    amended: bool = False,
    void: bool = False,
) -> Json:
    """`typed` is as for `score_case`. `authored` needs a time zone, and `subject` is the case's reference."""
    result = score_case(program, typed)
    if result.problems:
        key, problem = next(iter(result.problems.items()))
        raise BadInput(f"“{program.card.by_key[key].label}”: {problem}")
    url = _canonical(program)
    finished = "amended" if amended else "completed"
    response = {
        "resourceType": "QuestionnaireResponse",
        "id": id,
        "questionnaire": f"{url}|{fhir.version(program.card)}",
        "status": "entered-in-error" if void else "in-progress" if result.missing else finished,
        "subject": subject and {"identifier": {"value": subject}},
        "authored": authored and authored.isoformat(timespec="seconds"),
        "item": [
            *fhir.in_sections(program.card, _answers(program, typed, result, url), typed=False),
            *_results(program, result),
        ],
    }
    return {key: value for key, value in response.items() if value}


_canonical = functools.lru_cache(maxsize=64)(lambda program: fhir.canonical(program.card))


def _answers(program: Program, typed: Mapping[str, Any], result: Result, url: str) -> dict[str, list[Json]]:
    applying = {name: typed[name] for name in typed if program.fields[name].item.key not in result.skipped}
    values, _ = read_fields(program, applying)
    entries: dict[str, list[Json]] = {}
    for field in (field for field in program.fields.values() if field.name in values):
        value = values[field.name]
        if field.kind == "choice":
            answer: Json = {"valueCoding": fhir.coding(url, field.options[value])}
        elif isinstance(field.item, Numeric):
            kind = fhir.number_type(field.item)
            answer = {f"value{kind}": int(value) if kind == "Integer" else value}
        else:
            answer = {"valueString": value}
        entries.setdefault(field.item.key, []).append(_entry(field.name, form.field_label(field), answer))
    return entries


def _results(program: Program, result: Result) -> list[Json]:
    links = fhir.link_ids(program)
    entries = [
        _entry(f"#flag{at}", form.flag_text(flag), {"valueBoolean": True})
        for at, flag in enumerate(program.card.flags)
        if flag in result.flags
    ]
    if result.total is not None:
        for step, label in form.outputs(program):
            entries.append(_entry(links[step], label, {"valueDecimal": getattr(result, step)}))
        if result.band:
            entries.append(_entry(links["band"], "Band", {"valueString": result.band.label}))
    return entries


def _entry(link: str, text: str, answer: Json) -> Json:
    return {"linkId": link, "text": text, "answer": [answer]}
