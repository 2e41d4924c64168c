import pytest
from django.test import Client

from checklists.models import Role
from weighin.api.tokens import create_token


@pytest.fixture
def secret(checklist, people):
    def secret(role="admin", of=checklist, by="admin"):
        return create_token(checklist_id=of.pk, name="Test", role=Role(role), by=people[by])

    return secret


@pytest.fixture
def api(secret, scorecard):
    """Gives a function that GETs a path, or POSTs to it if there is a body."""

    def api(role="admin", **whose):
        client = Client(
            enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret(role, **whose)}"}
        )

        def call(path, body=None, key="1"):
            if body is None:
                return client.get(f"/api/v1{path}")
            return client.post(f"/api/v1{path}", body, "application/json", headers={"Idempotency-Key": key})

        return call

    return api
