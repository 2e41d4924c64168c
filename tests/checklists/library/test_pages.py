import pytest
from django.urls import reverse

from checklists.models import Checklist
from scoring.library import library_names
from tests.scoring.library.published import PUBLISHED, base_case


def test_every_card_is_listed_and_can_be_tried(client_of):
    client = client_of("viewer")
    index = client.get(reverse("checklists:library")).text

    for name in library_names():
        page = reverse("checklists:library_card", args=[name])
        sent = {f"a:{key}": answer for key, answer in base_case(name).items()}
        reply = client.post(reverse("checklists:library_live", args=[name]), sent).json()
        assert page in index
        assert "Terms of reuse" in client.get(page).text
        assert f"</span>{PUBLISHED[name].get('base', 0)}</strong>" in reply["brief"], name
    assert client.get(reverse("checklists:library_card", args=["none"])).status_code == 404


def test_ranges_name_their_unit_where_another_can_be_chosen(client_of):
    assert (
        "Over 7 mmol/L" in client_of("viewer").get(reverse("checklists:library_card", args=["curb-65"])).text
    )


@pytest.fixture
def adopt(client_of):
    return lambda **sent: client_of("admin").post(reverse("checklists:adopt", args=["news2"]), sent)


def test_one_click_gives_a_checklist_that_is_ready_to_use(adopt):
    response = adopt()

    checklist = Checklist.objects.get()
    assert response.url == reverse("checklists:assess", args=[checklist.pk])
    assert (checklist.current.version, checklist.current.card.adapted) == (1, False)


def test_one_click_starts_a_vote_under_an_adapted_name(adopt):
    response = adopt(vote="")

    checklist = Checklist.objects.get()
    assert response.url == reverse("voting:new_round", args=[checklist.pk])
    assert checklist.name.startswith("Adapted from")
    assert checklist.current is None
