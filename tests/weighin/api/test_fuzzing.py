"""Requests generated from the API's own schema, valid and not. WEIGHIN_FUZZ_EXAMPLES asks for more."""

import os

import hypothesis
import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections
from hypothesis import strategies
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from outcomes.followup.actions import define_outcome
from weighin.api import tokens

EXAMPLES = int(os.environ.get("WEIGHIN_FUZZ_EXAMPLES", "3"))


@pytest.fixture
def schema(db):
    # As Django's own test client does, so that a request leaves the test's connection open.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/v1/openapi.json", WSGIHandler())
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_generated_requests_get_only_documented_answers(
    schema, secret, checklist, scorecard, people, monkeypatch
):
    monkeypatch.setattr(tokens, "REQUESTS_A_MINUTE", 10**9)
    define_outcome(checklist_id=checklist.pk, by=people["admin"], name="Stopped early")
    headers, statuses = {"Authorization": f"Bearer {secret()}"}, set()
    # Names from the schema alone would rarely be the card's, and so would never reach the scoring.
    value = strategies.one_of(
        strategies.text(),
        strategies.floats(allow_nan=False, allow_infinity=False),
        strategies.integers(),
        strategies.booleans(),
        strategies.none(),
    )
    answers = strategies.dictionaries(strategies.sampled_from(list(scorecard.program.fields)), value)

    @hypothesis.settings(
        max_examples=EXAMPLES,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(data=strategies.data())
    def send(operation, mode, data):
        case = data.draw(operation.as_strategy(generation_mode=mode))
        if mode is GenerationMode.POSITIVE:
            if "version" in case.path_parameters:
                case.path_parameters["version"] = "current"
            if isinstance(case.body, dict):
                own = {
                    "answers": data.draw(answers),
                    "cases": data.draw(strategies.lists(answers, max_size=3)),
                }
                case.body |= {name: own[name] for name in own.keys() & case.body.keys()}
        response = case.call(headers=headers)
        case.validate_response(
            response, checks=[not_a_server_error, status_code_conformance, response_schema_conformance]
        )
        statuses.add(response.status_code)

    for result in schema.get_all_operations():
        operation = result.ok()
        send(operation, GenerationMode.POSITIVE)
        if operation.query or operation.body:
            send(operation, GenerationMode.NEGATIVE)

    assert {200, 404, 422} <= statuses
