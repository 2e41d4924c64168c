"""Invitations and reminders. A ballot is marked as due a message first, so a failure loses nothing."""

import smtplib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext as _
from django_tasks import task

from accounts import audit
from accounts.audit import Actor
from accounts.refusals import Refused
from checklists.access import lock_as_admin
from voting.kinds import KINDS
from voting.links import invitation_link, private_link
from voting.models import Ballot, Expert, Round

# A page sends for this long, so that the admin learns at once whether mail works. The worker sends the rest.
SECONDS_IN_PAGE = 5
LINK_MAIL_PAUSE = timedelta(minutes=10)


def mail_is_set_up() -> bool:
    return bool(settings.EMAIL_HOST)


def reachable(round_: Round) -> QuerySet[Ballot]:
    """The ballots of those who have not finished and have an address."""
    ballots = round_.ballots.filter(Q(finished_at=None) | Q(sealed=True), closed=False, expert__left="")
    return ballots.exclude(expert__email="", expert__private_email="")


def mail_experts(*, round_: Round, reminder: bool, by: Actor) -> int:
    """Invite those not yet written to, or remind those who were. Gives how many messages went at once."""
    with transaction.atomic():
        lock_as_admin(round_.checklist_id, by)
        round_.refresh_from_db()
        if not mail_is_set_up():
            raise Refused(_("This site has no mail server. Copy the links and send them yourself."))
        if round_.state != "open" or round_.is_overdue:
            raise Refused(_("This round is not taking ballots, so there is nothing to write about."))
        due = reachable(round_).filter(Q(mails_sent__gt=0) if reminder else Q(mails_sent=0))
        count = Ballot.objects.filter(pk__in=due.values("pk")).update(mail_due=True, mail_fault="")
        action = "round.reminders_queued" if reminder else "round.invitations_queued"
        audit.record(action, target=round_, by=by, scope=round_.checklist_id, count=count)
    sent = _deliver(round_, until=time.monotonic() + SECONDS_IN_PAGE)
    if round_.ballots.filter(mail_due=True).exists():
        deliver_the_rest.enqueue(str(round_.pk))
    return sent


@task()
def deliver_the_rest(round_id: str) -> int:
    return _deliver(Round.objects.get(pk=UUID(round_id)), until=float("inf"))


def mail_private_link(expert: Expert) -> None:
    """Send an expert their private link, at the address that they gave for it."""
    if not (mail_is_set_up() and expert.private_email):
        raise Refused(_("There is no address to send your link to. Ask the organiser for a new invitation."))
    now, own = timezone.now(), Expert.objects.filter(pk=expert.pk)
    if own.exclude(link_mailed_at__gt=now - LINK_MAIL_PAUSE).update(link_mailed_at=now):
        try:
            with _server() as server:
                server.send_messages([_message(expert, _("Your private link"), {})])
        except Refused:
            own.update(link_mailed_at=None)
            raise


def _deliver(round_: Round, until: float) -> int:
    due, sent = round_.ballots.filter(mail_due=True), 0
    ballots = reachable(round_).filter(mail_due=True).select_related("expert__panel__checklist")
    try:
        with _server() as server:
            for ballot in ballots.defer("answers", "cast", "shown"):
                if time.monotonic() > until:
                    return sent
                # Taking the mark off first keeps two senders from both writing to one expert.
                if due.filter(pk=ballot.pk).update(mail_due=False, mail_fault=_("Sending was interrupted.")):
                    sent += _send(server, round_, ballot)
        due.update(mail_due=False)
    except Refused as fault:
        due.update(mail_due=False, mail_fault=str(fault))
        raise
    return sent


def _send(server: BaseEmailBackend, round_: Round, ballot: Ballot) -> bool:
    assert ballot.expert is not None
    subject = _("Reminder: please vote") if ballot.mails_sent else _("Please vote")
    about = {"round": round_, "question": KINDS[round_.kind].title, "reminder": ballot.mails_sent}
    own = Ballot.objects.filter(pk=ballot.pk)
    try:
        server.send_messages([_message(ballot.expert, subject, about)])
    except smtplib.SMTPRecipientsRefused:
        own.update(mail_fault=_("The mail server refused this address."))
        return False
    own.update(mail_fault="", mails_sent=F("mails_sent") + 1)
    return True


def _message(expert: Expert, subject: str, about: dict[str, object]) -> EmailMessage:
    # An admin can change `email`, so the private link goes only where the expert asked for it.
    link = private_link(expert) if expert.private_email else invitation_link(expert)
    name = " ".join(expert.panel.checklist.name.split())
    body = render_to_string("voting/mail.txt", about | {"expert": expert, "link": link, "checklist": name})
    return EmailMessage(f"{subject}: {name}", body, to=[expert.private_email or expert.email])


@contextmanager
def _server() -> Iterator[BaseEmailBackend]:
    try:
        with get_connection() as server:
            yield server
    except smtplib.SMTPResponseException as error:
        raise Refused(
            _("The mail server refused (code %d). Nothing is lost: try again later.") % error.smtp_code
        ) from None
    except OSError:
        raise Refused(_("The mail server could not be reached. Nothing is lost: try again later.")) from None
