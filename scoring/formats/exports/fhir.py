"""A FHIR R4 Questionnaire whose results are SDC calculated expressions, and responses to it."""

import base64
import json
import uuid
from collections.abc import Sequence
from typing import Any

from scoring.card import Card, Condition, Item, Numeric, Option, write_card
from scoring.formats import form
from scoring.formats.edition import digest, fingerprint, version_name
from scoring.formats.names import identifiers
from scoring.formats.plan import Plan
from scoring.formats.printer import Printer, search_pattern
from scoring.program import Program, compile_card, tree
from scoring.program.fields import Field, fields_of, picks_field

Json = dict[str, Any]

CORE = "http://hl7.org/fhir/StructureDefinition/"
SDC = "http://hl7.org/fhir/uv/sdc/StructureDefinition/sdc-questionnaire-"
# Ranges and conditions have no place in a Questionnaire but its formulas, so the card file rides along.
CARD_EXTENSION = "urn:weighin:card"
DIGEST_EXTENSION = "urn:weighin:digest"
# FHIRPath's integers have 32 bits.
MOST_INTEGER = 2**31 - 1


def write(card: Card) -> bytes:
    return json.dumps(questionnaire(compile_card(card)), ensure_ascii=False, indent=1).encode()


def canonical(card: Card) -> str:
    """The Questionnaire's address. Each card has its own, so a response never meets other points."""
    return uuid.uuid5(uuid.NAMESPACE_URL, f"{CARD_EXTENSION}:{fingerprint(card)}").urn


def version(card: Card) -> str:
    return str(card.version or version_name(card).split()[0].lower())


def questionnaire(program: Program) -> Json:
    card = program.card
    url = canonical(card)
    results = ["complete", *(each.step for each in form.outputs(program))]
    steps = form.form_steps(program)
    shown = form.switches(steps)
    plan = Plan(steps, [*results, *shown])
    printer = FhirPath(program, plan)
    variables = [printer.answer_variable(field) for field in program.fields.values()]
    variables += [(printer.names[name], printer(node)) for name, node in plan.steps.items()]
    resource: Json = {
        "resourceType": "Questionnaire",
        "extension": [_expression(f"{CORE}variable", text, name=name) for name, text in variables],
        "url": url,
        "version": version(card),
        "title": card.title,
        "status": "draft" if version_name(card) == "Unpublished" else "active",
        "description": "\n\n".join(f"{heading}: {text}" for heading, text in form.small_print(card)),
        **({"copyright": card.about.terms} if card.about.terms else {}),
        "item": [
            {"linkId": "#about", "text": form.introduction(card), "type": "display"},
            *in_sections(card, _questions(program, printer, url)),
            *_results(program, printer),
        ],
    }
    attachment = {
        "contentType": "application/json",
        "data": base64.b64encode(write_card(card).encode()).decode(),
    }
    resource["extension"].append({"url": CARD_EXTENSION, "valueAttachment": attachment})
    resource["extension"].append({"url": DIGEST_EXTENSION, "valueString": substance(resource)})
    return resource


def substance(resource: Json) -> str:
    """A digest of all that makes the form, leaving out what a server adds when it stores one."""
    extensions = [
        each for each in resource["extension"] if each.get("url") in (f"{CORE}variable", CARD_EXTENSION)
    ]
    return digest([resource.get("title"), resource.get("item"), extensions])


def link_ids(program: Program) -> dict[str, str]:
    """Result -> its linkId: its plain name, unless an item has that key."""
    names = ("total", "score", "band", "risk", "estimate")
    return {name: f"#{name}" if name in program.fields else name for name in names}


def in_sections(card: Card, entries: dict[str, list[Json]], *, typed: bool = True) -> list[Json]:
    """Item key -> its entries, as a list in which each section is a group."""
    listed: list[Json] = []
    group: Json = {}
    for position, (opens, item) in enumerate(form.with_sections(card)):
        if opens:
            group = {"linkId": f"#section{position}", "text": opens, **({"type": "group"} if typed else {})}
        if own := entries.get(item.key):
            if item.section and "item" not in group:
                listed.append(group)
            (group.setdefault("item", []) if item.section else listed).extend(own)
    return listed


def coding(url: str, option: Option) -> Json:
    return {"system": url, "code": _code(option.code), "display": option.label}


def number_type(item: Item) -> str:
    whole = isinstance(item, Numeric) and item.whole and max(map(abs, item.valid or [0])) <= MOST_INTEGER
    return "Integer" if whole else "Decimal"


class FhirPath(Printer):
    has_min_and_max = False

    def __init__(self, program: Program, plan: Plan) -> None:
        self.names = identifiers([*(f"answer#{name}" for name in program.fields), *plan.steps])
        self._items = "repeat(item)" if any(item.section for item in program.card.items) else "item"

    def answer_variable(self, field: Field) -> tuple[str, str]:
        value = f"%resource.{self._items}.where(linkId = {_quoted(field.name)}).answer.value"
        return self.names[f"answer#{field.name}"], value + ".code" * (field.kind == "choice")

    def ref(self, step: str) -> str:
        return f"%{self.names[step]}"

    def filled(self, field: str) -> str:
        return f"{self._answer(field)}.exists()"

    def entered(self, field: str) -> str:
        return self.choose(self.filled(field), self._answer(field), "0")

    def chosen(self, field: str, codes: Sequence[str]) -> str:
        tests = " or ".join(f"$this = {_quoted(_code(code))}" for code in codes)
        return f"{self._answer(field)}.where({tests}).exists()"

    def contains(self, search: tree.Contains) -> str:
        return f"(' ' & {self._answer(search.field)} & ' ').matches({_quoted(search_pattern(search))})"

    def number(self, value: float) -> str:
        if abs(value) > MOST_INTEGER and value == int(value):
            return f"({int(value)}.0)"
        return super().number(value)

    def negation(self, test: str) -> str:
        return f"{test}.not()"

    def choose(self, test: str, then: str, otherwise: str) -> str:
        return self.call("iif", test, then, otherwise)

    def exp(self, value: str) -> str:
        return f"{value}.exp()"

    def nearest(self, value: str, places: int) -> str:
        return f"({value}).round({places})"

    def _answer(self, field: str) -> str:
        return self.ref(f"answer#{field}")


def _code(code: str) -> str:
    return " ".join(code.split())


def _quoted(text: str) -> str:
    return (
        "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n").replace("\r", "\\r") + "'"
    )


def _expression(url: str, text: str, **more: str) -> Json:
    return {"url": url, "valueExpression": {**more, "language": "text/fhirpath", "expression": text}}


def _questions(program: Program, printer: FhirPath, url: str) -> dict[str, list[Json]]:
    required = form.required_fields(program)
    items = program.card.by_key
    questions: dict[str, list[Json]] = {key: [] for key in items}
    for item in items.values():
        for field in fields_of(item):
            question: Json = _question(field, url) | {"required": field.name in required}
            if item.when and (plain := _enable_when(item.when, items, url)):
                question |= plain
            elif item.when:
                applies = _expression(f"{SDC}enableWhenExpression", printer.ref(f"applies:{item.key}"))
                question.setdefault("extension", []).append(applies)
            questions[item.key].append(question)
    return questions


def _question(field: Field, url: str) -> Json:
    item = field.item
    question: Json = {"linkId": field.name, "text": form.field_label(field), "type": "text"}
    if field.kind == "choice":
        points = {} if field.role == "unit" else form.option_points(item)
        options = [_option(url, option, points.get(option.code)) for option in field.options]
        question |= {"type": "choice", "answerOption": options}
    elif isinstance(item, Numeric):
        kind = number_type(item)
        question["type"] = kind.lower()
        # With a choice of units, the total's guard checks the limits after converting.
        if extensions := [] if item.other_units else _unit_and_limits(item, kind):
            question["extension"] = extensions
    if hint := form.field_hint(field):
        control = {"system": "http://hl7.org/fhir/questionnaire-item-control", "code": "help"}
        kind_of = {"url": f"{CORE}questionnaire-itemControl", "valueCodeableConcept": {"coding": [control]}}
        question["item"] = [
            {"extension": [kind_of], "linkId": f"{field.name}#help", "text": hint, "type": "display"}
        ]
    return question


def _option(url: str, option: Option, points: float | None) -> Json:
    weights = [{"url": CORE + name, "valueDecimal": points} for name in ("ordinalValue", "itemWeight")]
    return {**({} if points is None else {"extension": weights}), "valueCoding": coding(url, option)}


def _unit_and_limits(item: Numeric, kind: str) -> list[Json]:
    extensions: list[Json] = []
    if item.unit:
        extensions.append({"url": f"{CORE}questionnaire-unit", "valueCoding": {"display": item.unit}})
    for name, limit in zip(("minValue", "maxValue"), item.valid or (), strict=False):
        value = {"valueInteger": int(limit)} if kind == "Integer" and limit == int(limit) else {}
        extensions.append({"url": CORE + name, **(value or {"valueDecimal": limit})})
    return extensions


def _enable_when(condition: Condition, items: dict[str, Item], url: str) -> Json | None:
    """The condition as core FHIR, which every form filler knows, where it is only about picked answers."""
    tests = []
    for part in condition.parts or [condition]:
        item = items.get(part.item or "")
        if not item or part.test != "is" or not item.is_asked or item.when:
            return None
        if condition.all_ and len(part.is_) > 1:
            return None
        name = picks_field(item)
        picked = [option for option in item.options if option.code in part.is_]
        tests += [{"question": name, "operator": "=", "answerCoding": coding(url, each)} for each in picked]
    return {"enableWhen": tests, "enableBehavior": "all" if condition.all_ else "any"}


def _results(program: Program, printer: FhirPath) -> list[Json]:
    card, links = program.card, link_ids(program)

    def calculated(link: str, text: str, kind: str, expression: str, *more: Json) -> Json:
        extensions = [_expression(f"{SDC}calculatedExpression", expression), *more]
        return {"extension": extensions, "linkId": link, "text": text, "type": kind, "readOnly": True}

    def only_if(step: str) -> Json:
        return _expression(f"{SDC}enableWhenExpression", printer.ref(step))

    results = [
        calculated(
            f"#flag{at}", form.flag_text(flag), "boolean", printer.ref(f"flag:{at}"), only_if(f"flag:{at}")
        )
        for at, flag in enumerate(card.flags)
    ]
    for step, label in form.outputs(program):
        guarded = printer.choose(printer.ref("complete"), printer.ref(step), "{}")
        results.append(calculated(links[step], label, "decimal", guarded))
    if card.bands:
        labels = [
            printer.choose(printer.ref(f"in_band:{at}"), _quoted(band.label), "{}")
            for at, band in enumerate(card.bands)
        ]
        results.append(calculated(links["band"], "Band", "string", " | ".join(labels)))
    return results + [
        {
            "extension": [only_if(f"in_band:{at}")],
            "linkId": f"#advice{at}",
            "text": band.advice,
            "type": "display",
        }
        for at, band in enumerate(card.bands)
        if band.advice
    ]
