"""A FHIR Questionnaire as a card: the same card if it is Weighin's own and unchanged, otherwise a draft."""

import base64
from typing import Any

from scoring.card import Card, read_card
from scoring.errors import BadInput
from scoring.formats.exports.fhir import CARD_EXTENSION, DIGEST_EXTENSION, Json, substance
from scoring.formats.imports.draft import Data, Draft, Imported, picked
from scoring.formats.imports.fhir_parts import (
    answers_to,
    extension,
    extensions,
    number_in,
    object_at,
    objects,
    text_at,
)
from scoring.formats.imports.fhir_total import read_expression
from scoring.formats.imports.formula import Answer, Call, Formula, Unreadable
from scoring.formats.imports.totals import Question, apply_total, read_condition, read_total

_CALCULATED = "calculatedExpression"
_MOST_DEPTH = 20


def read_fhir(resource: Json, title: str) -> Imported:
    if resource.get("resourceType") == "Bundle":
        held = [object_at(entry, "resource") for entry in objects(resource, "entry")]
        forms = [each for each in held if each.get("resourceType") == "Questionnaire"]
        if len(forms) != 1:
            raise BadInput(f"This Bundle holds {len(forms)} Questionnaires. Import one at a time.")
        resource = forms[0]
    if (kind := text_at(resource, "resourceType")) != "Questionnaire":
        raise BadInput(f"This is a FHIR {kind[:40]}. Import the Questionnaire, which holds the questions.")
    exported = _exported_card(resource)
    if exported and text_at(extension(resource, DIGEST_EXTENSION), "valueString") == substance(resource):
        return Imported(exported)
    reader = Reader(resource, title)
    if exported:
        # An edited copy of a library card must still be marked as adapted.
        reader.draft.settings["based_on"] = exported.based_on
        reader.draft.notes.append(
            "This Questionnaire was changed after Weighin exported it, so it was read like any other. "
            "Its version, start, ranges, bands, red flags and risk link were not carried over."
        )
    return reader.finish()


def _exported_card(resource: Json) -> Card | None:
    if not (holder := extension(resource, CARD_EXTENSION)):
        return None
    try:
        return read_card(base64.b64decode(text_at(object_at(holder, "valueAttachment"), "data")))
    except ValueError as error:
        raise BadInput(f"The card inside this Questionnaire cannot be read. {error}") from None


class Reader:
    """Questions are known by their position in `links`, as the formulas know them."""

    def __init__(self, resource: Json, title: str) -> None:
        self.resource = resource
        self.draft = Draft(text_at(resource, "title", "name") or title)
        self.links: list[str] = []
        # By position. The first sees an answer as its code, the second as its weight.
        self.coded: dict[str, Question] = {}
        self.weighed: dict[str, Question] = {}
        self.weighted: dict[str, bool] = {}
        self.totals: list[tuple[str, str]] = []
        self.variables: dict[str, str] = {}
        about = {"summary": text_at(resource, "description"), "terms": text_at(resource, "copyright")}
        self.draft.settings["about"] = {key: text[:10_000] for key, text in about.items()}
        self._read(resource, "", [], 0)

    def _read(self, parent: Json, section: str, conditions: list[Data], depth: int) -> None:
        if depth > _MOST_DEPTH:
            raise BadInput(f"Items can be nested {_MOST_DEPTH} deep at most.")
        for variable in (object_at(each, "valueExpression") for each in extensions(parent, "/variable")):
            self.variables[text_at(variable, "name")] = text_at(variable, "expression")
        for item in objects(parent, "item"):
            label = (
                text_at(item, "text")
                or text_at(next(iter(objects(item, "code")), {}), "display")
                or text_at(item, "linkId")
            )
            kind, own = text_at(item, "type"), conditions
            if calculated := extension(item, _CALCULATED):
                self.totals.append((label, text_at(object_at(calculated, "valueExpression"), "expression")))
            elif kind != "display":
                own = [*conditions, *self._enabled(item, label)]
                if kind != "group":
                    self._question(item, label, section, own, on_top=depth == 0)
            elif parent is self.resource or text_at(parent, "type") == "group":
                self.draft.notes.append(f"The text “{label[:60]}” was left out.")
            self._read(item, self.draft.label(label) if kind == "group" else section, own, depth + 1)

    def _enabled(self, item: Json, label: str) -> list[Data]:
        tests = tuple(map(self._test, objects(item, "enableWhen")))
        try:
            if extension(item, "enableWhenExpression"):
                raise Unreadable
            joined = Call("and" if text_at(item, "enableBehavior") == "all" else "or", tests)
            return [read_condition(joined if len(tests) > 1 else tests[0], self.coded, 2)] if tests else []
        except Unreadable:
            self.draft.notes.append(f"“{label}” is always asked: its rule for when to ask was left out.")
            return []

    def _test(self, test: Json) -> Formula:
        link, sign = text_at(test, "question"), text_at(test, "operator").replace("!=", "<>") or "="
        value = text_at(object_at(test, "answerCoding"), "code", "display") or text_at(
            test, "answerBoolean", "answerDecimal", "answerInteger", "answerString"
        )
        if sign == "exists":
            sign, value = "<>" if value == "True" else "=", ""
        return Call(sign, (Answer(str(self.links.index(link)) if link in self.links else ""), value))

    def _question(
        self, item: Json, label: str, section: str, conditions: list[Data], *, on_top: bool
    ) -> None:
        kind, link = text_at(item, "type"), text_at(item, "linkId")
        if link in self.links:
            raise BadInput(f"Two questions have the linkId “{link}”. Give each its own.")
        answers = list(answers_to(item, self.resource))
        codes: dict[str, Any] = {}
        weights: dict[str, Any] = {}
        if item.get("repeats") is True:
            self.draft.notes.append(f"“{label}” takes several answers. The draft takes one.")
        if 2 <= len(answers) <= 200:
            data = picked([(code, self.draft.label(text)) for code, text, _ in answers])
            for level, (code, _, weight) in zip(data["levels"], answers, strict=True):
                codes[level["code"]], weights[level["code"]] = code, weight
            if any(weight is not None for weight in weights.values()):
                self.weighted[link] = on_top
        elif kind == "boolean":
            data, codes = {"kind": "yes_no"}, {"no": "False", "yes": "True"}
            weights = dict.fromkeys(codes)
        elif kind in ("integer", "decimal", "quantity") and item.get("readOnly") is not True:
            data = _measurement(item)
        else:
            why = (
                "its answers are not listed in the file"
                if kind.endswith(("choice", "coding"))
                else "it gives no points"
            )
            self.draft.notes.append(f"The {kind[:20]} question “{label}” was left out: {why}.")
            return
        if conditions:
            data["when"] = {"all": conditions} if len(conditions) > 1 else conditions[0]
        hints = [
            text_at(child, "text") for child in objects(item, "item") if text_at(child, "type") == "display"
        ]
        added = self.draft.add(
            link.lstrip("/"), label, section=section, help=" ".join(hints)[:10_000], **data
        )
        if link in self.weighted:
            self._set_apart_unweighted(added, weights)
        position = str(len(self.links))
        self.coded[position], self.weighed[position] = Question(added, codes), Question(added, weights)
        self.links.append(link)

    def _set_apart_unweighted(self, item: Data, weights: dict[str, Any]) -> None:
        """An answer with no weight is not worth zero: it withholds the total."""
        bare = [code for code, weight in weights.items() if weight is None]
        if not self.draft.withhold(item, bare):
            raise BadInput(
                f"Only one answer to “{item['label']}” has a weight. Give the others theirs, even 0."
            )
        for code in bare:
            del weights[code]

    def finish(self) -> Imported:
        draft, totals = self.draft, {}
        for label, expression in self.totals:
            try:
                formula = read_expression(expression, self.variables, self.weighted, self.links)
                totals[label] = read_total(formula, self.weighed)
            except Unreadable:
                continue
        read = (label for label, total in totals.items() if total.points)
        if (best := max(read, key=lambda label: len(totals[label].points), default=None)) is not None:
            apply_total(totals[best], best, self.weighed, draft)
        elif self.weighted:
            plain = Call("+", tuple(Answer(str(self.links.index(link))) for link in self.weighted))
            apply_total(read_total(plain, self.weighed), "Total", self.weighed, draft)
            why = (
                "Its own formula could not be followed, so its totals may differ."
                if self.totals
                else "It has no total."
            )
            draft.notes.append(f"{why} The draft adds up the weights of the answers, and nothing else.")
        else:
            draft.notes.append(
                "This Questionnaire has no weights, so the items have no points yet. Type them in, or "
                "hold a vote. For a vote, first order each item's answers from lowest-scoring to highest."
            )
        if self.weighted and (idle := [q.item["label"] for q in self.coded.values() if _is_idle(q.item)]):
            draft.notes.append(f"These give no points: {', '.join(f'“{label}”' for label in idle)}.")
        draft.notes += [
            f"The calculated item “{label}” was left out." for label, _ in self.totals if label != best
        ]
        return draft.finish("FHIR Questionnaire")


def _is_idle(item: Data) -> bool:
    return item["kind"] == "number" or item.get("scored") is False


def _measurement(item: Json) -> Data:
    unit = text_at(object_at(extension(item, "/questionnaire-unit"), "valueCoding"), "display", "code")
    data: Data = {"kind": "number", "whole": text_at(item, "type") == "integer", "unit": unit}
    low, high = number_in(extension(item, "/minValue")), number_in(extension(item, "/maxValue"))
    return data | {"valid": [low, high]} if low is not None and high is not None and low < high else data
