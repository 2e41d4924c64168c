"""Invitations and reminders, through a real SMTP server on loopback."""

import email.policy
import socket
from datetime import UTC, datetime

import pytest
from aiosmtpd.controller import Controller
from django.test import Client
from django_tasks_db.models import DBTaskResult

from voting.experts import mail
from voting.experts.actions import change_expert
from voting.links import invitation_link, private_link

WHOLE = (100, 20, 40, 30, 10)


class Inbox(dict):
    """The latest message to each address."""

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        [address] = envelope.rcpt_tos
        self[address] = email.message_from_bytes(envelope.content, policy=email.policy.default)
        return "250 OK"


@pytest.fixture
def dead_port(settings):
    """Mail goes to a port that this test holds and nothing answers on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = held.getsockname()
        settings.EMAIL_USE_TLS = False
        yield held


@pytest.fixture
def start_server(dead_port, settings):
    controller = Controller(Inbox(), hostname=settings.EMAIL_HOST, port=settings.EMAIL_PORT, ready_timeout=30)

    def start():
        dead_port.close()
        controller.start()
        return controller.handler

    yield start
    controller.stop()


def test_reminders_go_only_to_those_who_have_not_finished(chair, panel, start_server, settings):
    inbox = start_server()
    settings.SITE_URL = "https://weighin.example.org"
    panel.checklist.name = "A & B\nBcc: x@example.org"
    panel.checklist.save()
    panel.open(deadline=datetime(2099, 7, 1, 16, tzinfo=UTC), time_zone="America/New_York")

    assert "3 messages were sent" in chair.post(panel.url("mail"), follow=True).text
    message = inbox["expert1@example.org"]
    assert invitation_link(panel.experts[0]).startswith("https://weighin.example.org/")
    assert invitation_link(panel.experts[0]) in message.get_content()
    assert "1 July 2099, 12:00 (America/New York)" in message.get_content()
    assert (message["Subject"], message["Bcc"]) == ("Please vote: A & B Bcc: x@example.org", None)

    inbox.clear()
    panel.vote(0, WHOLE)
    chair.post(panel.url("mail"))
    assert not inbox
    chair.post(panel.url("mail"), {"reminder": ""})
    assert sorted(inbox) == ["expert2@example.org", "expert3@example.org"]


def test_a_private_link_goes_only_to_the_address_that_its_expert_gave(chair, phone, panel, start_server):
    inbox = start_server()
    panel.open()
    link = invitation_link(panel.experts[0])
    phone.post(link, {"consent": "on", "private_email": "own@example.org"})
    panel.token(1)
    for who in (0, 1):
        change_expert(expert=panel.experts[who], by=panel.admin, email="chair@example.org")

    chair.post(panel.url("mail"))

    assert private_link(panel.experts[0]) in inbox.pop("own@example.org").get_content()
    assert "/vote/" not in inbox["chair@example.org"].get_content()
    assert "on its way" in Client().post(link, {"send": ""}).text
    assert private_link(panel.experts[0]) in inbox.pop("own@example.org").get_content()
    Client().post(link, {"send": ""})
    assert "own@example.org" not in inbox


def test_a_dead_server_or_a_bad_address_is_named_and_loses_nothing(chair, panel, start_server):
    change_expert(expert=panel.experts[0], by=panel.admin, email="nobody@example.org")
    panel.open()

    page = chair.post(panel.url("mail"), follow=True)
    assert "could not be reached" in page.text
    assert "E-mail 3 invitations" in page.text

    inbox = start_server()
    page = chair.post(panel.url("mail"), follow=True)
    assert sorted(inbox) == ["expert2@example.org", "expert3@example.org"]
    assert "refused this address" in page.text
    assert "could not be reached" not in page.text


def test_the_worker_sends_what_a_page_has_no_time_for(chair, panel, start_server, monkeypatch):
    inbox = start_server()
    monkeypatch.setattr(mail, "SECONDS_IN_PAGE", -1)
    panel.open()

    assert "3 messages are still being sent" in chair.post(panel.url("mail"), follow=True).text
    queued = DBTaskResult.objects.get()
    queued.task.call(*queued.args_kwargs["args"])

    assert len(inbox) == 3


def test_without_a_mail_server_there_are_links_to_copy(chair, panel):
    panel.open()

    page = chair.post(panel.url("mail"), follow=True)

    assert "no mail server" in page.text
    assert invitation_link(panel.experts[2]) in page.text
