"""The fixed cast: one checklist, a member in each role, and two people who do not belong to it."""

from types import SimpleNamespace

import pytest

from accounts.signup import create_user
from checklists.actions import create_checklist
from checklists.cards.actions import propose_card, publish_card
from checklists.models import Member
from scoring.card import make_card
from tests.browsing import chromium, visit  # noqa: F401
from tests.support import EXAMPLE, PASSWORD
from weighin import cli


def pytest_addoption(parser):
    parser.addoption(
        "--database-only", action="store_true", help="run only the tests that touch the database"
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("--database-only"):
        using = {"db", "transactional_db", "live_server"}
        items[:] = [
            test for test in items if using & set(test.fixturenames) or test.get_closest_marker("django_db")
        ]


@pytest.fixture(autouse=True)
def _own_file_store(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "stored"


@pytest.fixture
def people(db):
    return {
        who: create_user(
            name=f"Test {who}", email=f"{who}@example.org", password=PASSWORD, is_site_admin="admin" in who
        )
        for who in ("admin", "assessor", "viewer", "outsider", "other_admin")
    }


@pytest.fixture
def checklist(people):
    """Its draft is the example card. Nothing is published."""
    checklist = create_checklist(card=make_card(EXAMPLE), by=people["admin"])
    for role in ("assessor", "viewer"):
        Member.objects.create(checklist=checklist, user=people[role], role=role)
    return checklist


@pytest.fixture
def publish(checklist, people):
    """Publishes a card, or the plain data of one, as the checklist's next version."""

    def publish(card):
        card = make_card(card) if isinstance(card, dict) else card
        proposal = propose_card(checklist_id=checklist.pk, card=card, by=people["admin"])
        published = publish_card(scorecard=proposal, by=people["admin"])
        checklist.refresh_from_db()
        return published

    return publish


@pytest.fixture
def scorecard(publish):
    """The example card as version 1."""
    return publish(EXAMPLE)


@pytest.fixture
def client_of(client, people):
    def client_of(who):
        client.force_login(people[who])
        return client

    return client_of


@pytest.fixture
def weighin(capfd):
    """Runs a command in this process and gives its `status`, `out` and `err`."""

    def run(*arguments):
        capfd.readouterr()
        status, message = 0, ""
        try:
            cli.main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status, message = (1, stop.code) if isinstance(stop.code, str) else (stop.code or 0, "")
        out, err = capfd.readouterr()
        return SimpleNamespace(status=status, out=out, err=err + message)

    return run
