from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from tests.support import PASSWORD

NEW = {"name": "New member", "email": "new@example.org", "password": PASSWORD}


@pytest.fixture
def link(client_of, checklist):
    page = client_of("admin").post(reverse("checklists:members", args=[checklist.pk]), {"role": "assessor"})
    return page.context["link"].removeprefix("http://127.0.0.1:8000")


def roles(checklist):
    return {member.user.email.split("@")[0]: member.role for member in checklist.members.all()}


def test_a_link_survives_a_scanner_and_its_sender_and_then_admits_one_person(link, client, checklist):
    assert Client().get(link).status_code == 200
    client.post(link)

    newcomer = Client()
    assert newcomer.post(link, NEW).url == checklist.get_absolute_url()
    assert newcomer.get(checklist.get_absolute_url()).status_code == 200
    assert Client().post(link, NEW | {"email": "late@example.org"}).status_code == 404
    assert roles(checklist) == {
        "admin": "admin",
        "assessor": "assessor",
        "viewer": "viewer",
        "new": "assessor",
    }


def test_a_link_cannot_take_over_an_account(link, checklist):
    response = Client().post(
        link, NEW | {"email": "OUTSIDER@example.org", "password": "someone else's choice"}
    )

    assert "exists already" in response.text
    assert User.objects.get(email="outsider@example.org").check_password(PASSWORD)
    assert checklist.member_invitations.exists()


def test_revoked_and_expired_links_fail(link, client, checklist):
    invitation = checklist.member_invitations.get()
    checklist.member_invitations.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert Client().get(link).status_code == 404

    checklist.member_invitations.update(expires_at=invitation.expires_at)
    client.post(reverse("checklists:revoke_invitation", args=[checklist.pk, invitation.pk]))
    assert Client().get(link).status_code == 404


def test_removal_takes_effect_at_once_and_the_last_admin_stays(client_of, checklist, people):
    viewer = Client()
    viewer.force_login(people["viewer"])
    url = reverse("checklists:change_role", args=[checklist.pk])

    client_of("admin").post(url, {"user": people["viewer"].pk, "role": "viewer", "remove": ""})
    refused = client_of("admin").post(url, {"user": people["admin"].pk, "role": "viewer"})

    assert viewer.get(checklist.get_absolute_url()).status_code == 404
    assert "needs an admin" in refused.text
    assert roles(checklist) == {"admin": "admin", "assessor": "assessor"}
    assert "Member removed" in client_of("admin").get(reverse("checklists:trail", args=[checklist.pk])).text


def test_a_removed_admins_links_stop_working(link, client_of, checklist, people):
    checklist.members.filter(role="assessor").update(role="admin")
    removal = {"user": people["admin"].pk, "role": "admin", "remove": ""}

    client_of("assessor").post(reverse("checklists:change_role", args=[checklist.pk]), removal)

    assert Client().get(link).status_code == 404
