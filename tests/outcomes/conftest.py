from types import SimpleNamespace

import pytest

from outcomes.followup.actions import define_outcome


@pytest.fixture
def admin(people):
    return people["admin"]


@pytest.fixture
def site(client_of):
    return client_of("admin")


@pytest.fixture
def define(checklist, admin):
    def define(name="Fails", **more):
        return define_outcome(checklist_id=checklist.pk, by=admin, name=name, **more)

    return define


@pytest.fixture
def world(checklist, scorecard, people):
    return SimpleNamespace(checklist=checklist, scorecard=scorecard, people=people)


@pytest.fixture(autouse=True)
def _charts_only_in_a_browser(request, monkeypatch):
    """Drawing takes longer than all the rest of a small run."""
    if "visit" not in request.fixturenames:
        monkeypatch.setattr("outcomes.runs.work.draw_charts", lambda document: {})
