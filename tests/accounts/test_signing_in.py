import base64
import hmac
import re
import time

import pytest
from django.test import Client
from django.urls import get_resolver, reverse

from accounts import guessing
from accounts.models import AuditEvent, User
from accounts.signup import first_admin_token
from checklists.members.actions import invite_member
from tests.access.test_every_route import site_routes
from tests.support import PASSWORD

NEW = {"name": "First admin", "email": "First@Example.org", "password": PASSWORD}


def sign_in(client, who="admin", password=PASSWORD):
    response = client.post(reverse("account_login"), {"login": f"{who}@example.org", "password": password})
    return response if "_auth_user_id" in client.session else None


def totp(secret):
    mac = hmac.digest(base64.b32decode(secret), int(time.time() // 30).to_bytes(8), "sha1")
    return f"{(int.from_bytes(mac[mac[-1] % 16 :][:4]) & 0x7FFFFFFF) % 1_000_000:06}"


def test_the_first_admins_link_works_once(db, client):
    link = reverse("first_admin", args=[first_admin_token()])
    assert client.get(link).status_code == 200

    assert client.post(link, NEW).status_code == 302
    assert Client().post(link, NEW | {"email": "second@example.org"}).status_code == 404
    assert [(user.email, user.is_site_admin) for user in User.objects.all()] == [("first@example.org", True)]
    assert client.get("/").status_code == 200


def test_nobody_signs_up_uninvited(db, client):
    response = client.post(reverse("account_signup"), {"email": "new@example.org", "password1": PASSWORD})

    assert "By invitation only" in response.text
    assert not User.objects.exists()


def test_guessing_a_password_stops_that_account_but_not_the_room(people):
    for _ in range(5):
        assert not sign_in(Client(), "viewer", "a wrong guess")

    assert not sign_in(Client(), "viewer")
    assert all(sign_in(Client(), "admin") for _ in range(40))


def test_a_reset_link_comes_from_the_site_url_and_works(people, client, settings, mailoutbox):
    settings.EMAIL_HOST, settings.SITE_URL = "127.0.0.1", "https://weighin.example.org"

    client.post(reverse("account_reset_password"), {"email": "admin@example.org"}, HTTP_HOST="localhost:666")

    assert "localhost" not in mailoutbox[0].subject + mailoutbox[0].body
    page = client.get(re.search(r"https://weighin.example.org(\S+)", mailoutbox[0].body)[1]).url
    client.post(page, {"password1": "another long password", "password2": "another long password"})
    assert sign_in(client, password="another long password")
    assert AuditEvent.objects.filter(action="password.changed").count() == 1


def test_an_unreachable_mail_server_is_explained(people, client, settings, monkeypatch):
    def refuse(*args, **kwargs):
        raise ConnectionRefusedError

    settings.EMAIL_HOST = "127.0.0.1"
    monkeypatch.setattr("django.core.mail.EmailMessage.send", refuse)

    response = client.post(reverse("account_reset_password"), {"email": "admin@example.org"})

    assert "mail server could not be reached" in response.text


@pytest.mark.django_db(transaction=True)
def test_a_second_factor_is_asked_for_until_the_command_removes_it(people, client, weighin):
    sign_in(client)
    client.post(reverse("account_reauthenticate"), {"password": PASSWORD})
    secret = client.get(reverse("mfa_activate_totp")).context["form"].secret
    client.post(reverse("mfa_activate_totp"), {"code": totp(secret)})
    assert AuditEvent.objects.filter(action="second_factor.added").exists()

    later = Client()
    assert not sign_in(later)
    later.post(reverse("mfa_authenticate"), {"code": "000000"})
    assert later.get("/").status_code == 302
    later.post(reverse("mfa_authenticate"), {"code": totp(secret)})
    assert later.get("/").status_code == 200

    link = weighin("reset-link", "Admin@example.org", "--lost-phone").out.strip()
    assert Client().get(link.removeprefix("http://127.0.0.1:8000")).url.endswith("set-password/")
    assert sign_in(Client())


def test_guessing_links_stops_new_ones_but_not_those_in_use(checklist, people, monkeypatch):
    monkeypatch.setattr(guessing, "MOST_MISSES", 5)
    token = invite_member(checklist_id=checklist.pk, role="viewer", note="", by=people["admin"])
    link, neighbour, guesser = reverse("checklists:join", args=[token]), Client(), Client()
    assert neighbour.get(link).status_code == 200

    guesses = [guesser.get(reverse("checklists:join", args=[f"guess{n}"])).status_code for n in range(6)]

    assert guesses == [404] * 5 + [429]
    assert guesser.get(link).status_code == 429
    assert neighbour.get(link).status_code == 200
    assert Client(REMOTE_ADDR="127.0.0.2").get(link).status_code == 200


@pytest.mark.parametrize("path", ["/account/login/", "/nowhere/"])
def test_pages_carry_a_strict_policy(db, client, path):
    response = client.get(path)

    assert "default-src 'self'" in response["Content-Security-Policy"]
    assert "unsafe" not in response["Content-Security-Policy"]
    assert "private" in response["Cache-Control"]


def test_the_account_pages_that_a_stranger_can_open(db, client):
    """The table of routes leaves django-allauth's own to this test."""
    routes = {name for name, arguments in site_routes(get_resolver("allauth.urls")) if not arguments}

    assert {name for name in routes - {"None"} if client.get(reverse(name)).status_code == 200} == {
        "account_inactive", "account_login", "account_signup", "account_reset_password",
        "account_reset_password_done", "account_reset_password_from_key_done",
        "account_email_verification_sent", "socialaccount_login_cancelled",
    }  # fmt: skip


def test_a_site_without_mail_does_not_show_who_has_an_account(people, client):
    addresses = ("admin@example.org", "nobody@example.org")

    replies = [client.post(reverse("account_reset_password"), {"email": each}) for each in addresses]

    assert [reply.status_code for reply in replies] == [302, 302]


def test_a_new_name_is_saved_and_recorded(client_of, people):
    client_of("viewer").post(reverse("account"), {"name": "Renamed"})

    assert User.objects.get(name="Renamed") == people["viewer"]
    assert AuditEvent.objects.filter(action="account.renamed").count() == 1
