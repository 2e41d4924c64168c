from types import SimpleNamespace

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from accounts.models import AuditEvent
from checklists.actions import create_checklist
from checklists.assessments.actions import save_assessment
from checklists.models import Checklist, Member, Role
from tests.browsing import check_page
from tests.outcomes.support import make_run
from tests.voting.panel import Panel
from weighin.api import tokens
from weighin.api.root import api as root
from weighin.models import ApiToken

ANSWERS = {"plan": "yes", "late": "no", "sites": "one", "size": "50", "arms": "1"}
# Every operation: the least role that may call it, and a body that works.
OPERATIONS = {
    "get /checklist": ("viewer", None),
    "get /cards": ("viewer", None),
    "get /cards/{version}": ("viewer", None),
    "get /cards/{version}/exports/{format}": ("viewer", None),
    "post /cards/{version}/score": ("viewer", {"answers": ANSWERS}),
    "post /cards/{version}/score-batch": ("viewer", {"cases": [ANSWERS]}),
    "get /assessments": ("assessor", None),
    "post /assessments": ("assessor", {"answers": ANSWERS}),
    "get /assessments/{assessment}": ("assessor", None),
    "get /assessments/{assessment}/fhir": ("assessor", None),
    "post /outcomes": ("assessor", {"outcomes": [{"reference": "A", "value": True}]}),
    "get /assessments.csv": ("admin", None),
    "get /rounds": ("admin", None),
    "get /rounds/{round}": ("admin", None),
    "get /runs": ("admin", None),
    "get /runs/{run}": ("admin", None),
}


@pytest.fixture
def assessment(scorecard, people):
    return save_assessment(scorecard=scorecard, answers=ANSWERS, reference="A", by=people["assessor"])[0]


def test_every_operation_is_crossed_with_every_role_and_another_checklist(
    api, checklist, scorecard, people, assessment
):
    paths = root.get_openapi_schema(path_prefix="/")["paths"]
    assert {f"{method} {path}" for path in paths for method in paths[path]} == OPERATIONS.keys()
    world = SimpleNamespace(checklist=checklist, scorecard=scorecard, people=people)
    ids = {"version": 1, "format": "json", "assessment": assessment.pk, "run": make_run(world).pk}
    ids["round"] = Panel(checklist, people["admin"]).open().pk
    callers = {role: api(role) for role in Role.values}
    foreign = api(of=create_checklist(card=scorecard.card, by=people["other_admin"]), by="other_admin")

    for operation, (least, body) in OPERATIONS.items():
        path = operation.split()[1].format(**ids)
        for role, call in callers.items():
            with transaction.atomic():
                before, status = AuditEvent.objects.count(), call(path, body).status_code
                allowed = Role(role).covers(Role(least))
                assert status in ((200, 201) if allowed else (403,)), (operation, role)
                assert allowed or AuditEvent.objects.count() == before
                transaction.set_rollback(True)
        response = foreign(path, body)
        assert response.status_code == 404 or "{" not in operation
        assert not any(
            str(ids[name]).encode() in response.getvalue() for name in ids.keys() - {"version", "format"}
        )


def test_an_assessor_token_sees_only_its_own_cases_where_members_do(api, assessment):
    Checklist.objects.update(own_cases_only=True)
    call = api("assessor")

    assert call("/assessments").json()["items"] == []
    assert call(f"/assessments/{assessment.pk}").status_code == 404


def test_a_token_loses_at_once_what_its_maker_loses(api, people):
    call, makers = api(), Member.objects.filter(user=people["admin"])

    makers.update(role="viewer")
    assert (call("/checklist").json()["role"], call("/assessments").status_code) == ("viewer", 403)
    makers.delete()
    assert call("/checklist").status_code == 401


def test_the_rate_limit_is_per_token_and_minute(api, monkeypatch):
    monkeypatch.setattr(tokens, "REQUESTS_A_MINUTE", 2)
    monkeypatch.setattr(tokens, "_COUNTED_IN", 1)
    monkeypatch.setattr(tokens, "time", SimpleNamespace(time=lambda: 645))
    call = api()

    assert [call("/checklist").status_code for _ in range(3)] == [200, 200, 429]
    assert (call("/checklist")["Retry-After"], api()("/checklist").status_code) == ("15", 200)
    monkeypatch.setattr(tokens, "time", SimpleNamespace(time=lambda: 660))
    assert call("/checklist").status_code == 200


def test_the_token_page_costs_the_same_for_any_number(client_of, checklist, secret):
    client, costs = client_of("admin"), set()
    for _ in range(3):
        secret()
        with CaptureQueriesContext(connection) as queries:
            client.get(reverse("api_tokens", args=[checklist.pk]))
        costs.add(len(queries))

    assert len(costs) == 1


def test_a_token_is_made_tried_in_the_reference_and_revoked(visit, checklist, scorecard, people, client):
    page = visit(reverse("api_tokens", args=[checklist.pk]), people["admin"])
    page.get_by_label("What will use it").fill("Ward system")
    page.get_by_role("button", name="Make the token").click()
    secret = page.get_by_label("The new token").input_value()
    check_page(page, "api-tokens")
    assert secret not in str([*ApiToken.objects.values(), *AuditEvent.objects.values()])

    docs = visit(reverse("api:openapi-view"))
    docs.get_by_role("button", name="Authorize").first.click()
    docs.get_by_label("auth-bearer-value").fill(secret)
    docs.get_by_label("Apply credentials").click()
    docs.get_by_role("button", name="Close").last.click()
    docs.get_by_text("/api/v1/checklist").click()
    docs.get_by_role("button", name="Try it out").click()
    docs.get_by_role("button", name="Execute").click()
    docs.get_by_text('"role": "viewer"').wait_for()

    page.get_by_role("button", name="Revoke").click()
    page.get_by_text("No tokens yet").wait_for()
    assert client.get("/api/v1/checklist", headers={"Authorization": f"Bearer {secret}"}).status_code == 401
