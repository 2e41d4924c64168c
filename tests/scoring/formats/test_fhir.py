"""fhirpathpy works out the exported Questionnaire."""

import functools
import json
import re
from datetime import UTC, datetime

import fhirpathpy
import pytest
from fhirpathpy.models import models

from scoring.errors import BadInput
from scoring.formats import export_card
from scoring.formats.fhir_response import questionnaire_response
from tests.scoring.formats.cases import cases_of, check, every_card, program_of, results_of

parsed = functools.cache(lambda text: fhirpathpy.compile(text, models["r4"]))


def questionnaire(name):
    return json.loads(export_card(program_of(name).card, "fhir"))


def nested(holder):
    for item in holder.get("item", []):
        yield item
        yield from nested(item)


def expressions(holder, ending):
    return [each["valueExpression"] for each in holder.get("extension", []) if each["url"].endswith(ending)]


def filled_in(items, case):
    """A response made from the Questionnaire alone, as a form filler makes it."""
    for item in items:
        if item["type"] == "group":
            yield {"linkId": item["linkId"], "item": list(filled_in(item["item"], case))}
        elif (value := case.get(item["linkId"])) is not None:
            codings = {
                option["valueCoding"]["code"]: option["valueCoding"]
                for option in item.get("answerOption", [])
            }
            kind = {"choice": "Coding", "text": "String"}.get(item["type"], "Decimal")
            yield {"linkId": item["linkId"], "answer": [{f"value{kind}": codings.get(value, value)}]}


class Engine:
    """Remembers each expression's value for the variables that it reads, which saves most of the time."""

    def __init__(self, form):
        self.form, self.known = form, {}

    def load(self, response):
        self.variables = {"resource": response}
        answers = {item["linkId"]: item.get("answer") for item in nested(response)}
        for variable in expressions(self.form, "/variable"):
            link = re.search(r"linkId = '([^']*)'", variable["expression"])
            self.variables[variable["name"]] = self.value(
                variable["expression"], link and answers.get(link[1])
            )

    def value(self, text, answer=None):
        read = [self.variables[name] for name in re.findall(r"%(\w+)", text) if name != "resource"]
        if (key := (text, repr((answer, read)))) not in self.known:
            self.known[key] = parsed(text)(self.variables["resource"], self.variables)
        return self.known[key]

    def results(self):
        found = {"flags": 0}
        for item in self.form["item"]:
            for calculated in expressions(item, "calculatedExpression"):
                (value,) = self.value(calculated["expression"]) or [None]
                if item["type"] == "boolean":
                    found["flags"] += value
                else:
                    found[item["linkId"].lstrip("#")] = (
                        value if value is None or item["type"] == "string" else float(value)
                    )
        return found


@every_card
def test_fhirpath_gives_our_results(name):
    engine, found = Engine(questionnaire(name)), []
    for case in cases_of(name):
        engine.load(
            {"resourceType": "QuestionnaireResponse", "item": list(filled_in(engine.form["item"], case))}
        )
        found.append(engine.results())

    check(name, found)


@every_card
def test_the_questionnaire_keeps_the_rules_that_validators_miss(name):
    form = questionnaire(name)
    links = [item["linkId"] for item in nested(form)]

    assert len(set(links)) == len(links)
    assert not re.search(r'(?<!\\)": (""|\[\]|\{\}|null)', json.dumps(form))
    assert all(test["question"] in links for item in nested(form) for test in item.get("enableWhen", []))
    assert all(item.get("item") for item in nested(form) if item["type"] == "group")


@pytest.mark.parametrize("name", ["news2", "phq-9", "awkward", "lead-scoring"])
def test_a_response_holds_the_answers_from_which_the_questionnaire_gets_its_results(name):
    form = questionnaire(name)
    engine, order = Engine(form), [item["linkId"] for item in nested(form)]
    for case, result in list(zip(cases_of(name), results_of(name), strict=True))[::5]:
        if not result.problems:
            response = questionnaire_response(program_of(name), case)
            engine.load(response)
            saved = {item["linkId"]: item.get("answer") for item in nested(response)}
            total = saved.get("#total" if name == "awkward" else "total", [{}])[0].get("valueDecimal")

            assert total == result.total == engine.results()["total"]
            assert list(saved) == [link for link in order if link in saved]
            assert response["questionnaire"] == f"{form['url']}|{form['version']}"
            assert response["status"] == ("in-progress" if result.missing else "completed")


def test_a_response_names_its_case_and_time_and_keeps_the_unit_typed():
    moment = datetime(2026, 3, 4, 5, 6, tzinfo=UTC)

    response = questionnaire_response(
        program_of("news2"), {"temperature": "100,4 °F"}, id="a-1", authored=moment, subject="007", void=True
    )

    number, unit = (item["answer"][0] for item in response["item"])
    assert (number["valueDecimal"], unit["valueCoding"]["code"]) == (100.4, "°F")
    assert (response["authored"], response["status"]) == ("2026-03-04T05:06:00+00:00", "entered-in-error")
    assert response["subject"] == {"identifier": {"value": "007"}}
    with pytest.raises(BadInput, match=r"Temperature.*plausible"):
        questionnaire_response(program_of("news2"), {"temperature": "99"})
