from uuid import uuid4

from checklists.models import Role
from tests.access.table import ADMINS, ANYONE, Route
from weighin.api.tokens import create_token
from weighin.models import ApiToken


def a_token(world):
    create_token(checklist_id=world.checklist.pk, name="Test", role=Role.VIEWER, by=world.people["admin"])
    return {"api_token": ApiToken.objects.get().pk}


def by_token(name, **arguments):
    """No session opens these. `tests/weighin/api/test_access.py` crosses them with tokens."""
    return Route(f"api:{name}", frozenset(), lambda world: arguments)


ROUTES = [
    Route("api_tokens", ADMINS),
    Route("revoke_api_token", ADMINS, a_token),
    Route("api:openapi-json", ANYONE),
    Route("api:openapi-view", ANYONE),
    by_token("api-root", rest="anything"),
    by_token("checklist"),
    by_token("list_cards"),
    by_token("get_card", version=1),
    by_token("export", version=1, format="json"),
    by_token("score", version=1),
    by_token("score_batch", version=1),
    by_token("assessments"),
    by_token("export_assessments"),
    by_token("get_assessment", assessment=uuid4()),
    by_token("get_fhir", assessment=uuid4()),
    by_token("post_outcomes"),
    by_token("list_rounds"),
    by_token("get_round", round=uuid4()),
    by_token("list_runs"),
    by_token("get_run", run=uuid4()),
]
