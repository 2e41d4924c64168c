import pytest
from django.test import Client

from tests.voting.panel import Panel


@pytest.fixture
def panel_of(checklist, people):
    """Makes a panel, from its size or from each expert's group."""
    return lambda groups: Panel(
        checklist, people["admin"], [""] * groups if isinstance(groups, int) else groups
    )


@pytest.fixture
def panel(panel_of):
    return panel_of(3)


@pytest.fixture
def chair(client_of):
    return client_of("admin")


@pytest.fixture
def phone(db):
    """An expert's browser, which is not signed in."""
    return Client()
