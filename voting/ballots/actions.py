"""What an expert does: claim an invitation, save, finish and withdraw."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from accounts import audit
from accounts.links import digest
from accounts.refusals import Refused
from checklists.access import lock_checklist
from voting.experts.actions import leave, update_expert
from voting.kinds import open_sheet, seed_of
from voting.kinds.base import Reading
from voting.links import private_token
from voting.models import Ballot, Expert, typed_in

LONGEST_ANSWER = 2000


class AlreadyClaimed(Refused):
    pass


@dataclass(frozen=True)
class Saved:
    typed: dict[str, str]
    reading: Reading
    finished: bool


def now_in_milliseconds() -> int:
    return time.time_ns() // 1_000_000


def holds_invitation(expert: Expert, device: str) -> bool:
    """Whether this is the browser that claimed it."""
    return bool(device) and constant_time_compare(expert.device_digest, digest(device))


@transaction.atomic
def claim_invitation(
    *, expert: Expert, device: str, conflicts: str = "", recused: Sequence[str] = (), private_email: str = ""
) -> str:
    """Record consent, and exchange the invitation for the token of a private link.

    `device` is a secret that the claiming browser keeps, so that a double tap does not lock it out.
    """
    lock_checklist(expert.panel_id)
    issue = expert.issue
    expert.refresh_from_db()
    if expert.issue != issue or expert.left:
        raise Refused(_("This invitation is no longer valid. Ask the organiser for a new one."))
    if expert.link_digest:
        if not holds_invitation(expert, device):
            raise AlreadyClaimed(_("This invitation has already been used."))
        return private_token(expert)
    expert.device_digest = digest(device)
    update_expert(
        expert,
        device_digest=expert.device_digest,
        link_digest=digest(private_token(expert)),
        consented_at=timezone.now(),
        conflicts=conflicts or expert.conflicts,
        recused=sorted({*expert.recused, *recused}),
        private_email=private_email,
    )
    audit.record("invitation.claimed", target=expert, by=expert, scope=expert.panel_id)
    return private_token(expert)


@transaction.atomic
def declare_interests(*, expert: Expert, conflicts: str, recused: Sequence[str]) -> None:
    """An expert can add a recusal. Only the chair can lift one."""
    _lock_as(expert)
    update_expert(expert, conflicts=conflicts, recused=sorted({*expert.recused, *recused}))
    audit.record("expert.interests_declared", target=expert, by=expert, scope=expert.panel_id)


@transaction.atomic
def withdraw(*, expert: Expert) -> None:
    """Leave the panel. Answers in open rounds are deleted; closed rounds do not change."""
    _lock_as(expert)
    leave(expert, Expert.Left.WITHDREW)
    audit.record("expert.withdrew", target=expert, by=expert, scope=expert.panel_id)


@transaction.atomic
def save_answers(
    *, token: str, round_id: UUID, changes: Mapping[str, str], at: int | None = None, finish: bool = False
) -> Saved:
    """Save some fields of a ballot, as they were at the time `at`, in milliseconds.

    Each field keeps its latest value, so a repeated or late request never undoes a newer one. Finishing
    succeeds only if the ballot is complete, and from then on every complete state counts.
    """
    own = Ballot.objects.filter(link_digest=digest(token), round=round_id)
    row = (
        own.select_for_update(of=["self"])
        .values_list(
            "id", "answers", "recused", "started_at", "finished_at", "sealed", "closed",
            "round__revision", "round__deadline",
        )
        .get()
    )  # fmt: skip
    key, answers, recused, started_at, finished_at, sealed, closed, revision, deadline = row
    now = timezone.now()
    if closed:
        raise Refused(_("Not saved: this round has closed."))
    if deadline and deadline <= now:
        raise Refused(_("Not saved: the deadline has passed."))
    sheet, latest = open_sheet(round_id, revision), now_in_milliseconds()
    at = latest if at is None else min(at, latest)
    update: dict[str, object] = {}
    for name, text in changes.items():
        if len(text) > LONGEST_ANSWER:
            raise Refused(_("Not saved: an answer can have %s characters at most.") % f"{LONGEST_ANSWER:,}")
        if sheet.accepts(name) and at >= answers.get(name, ("", 0))[1]:
            answers[name] = [text.replace("\0", "").strip(), at]
            update["answers"] = answers
    typed, not_asked = typed_in(answers), sheet.closed_to(recused)
    reading = sheet.read(typed, not_asked, seed_of(key))
    finished = reading.is_complete and (finish or bool(finished_at and not sealed))
    if finished:
        update |= {
            "cast": reading.cast | {"remarks": sheet.remarks(typed, not_asked)},
            "finished_at": finished_at or now,
        }
    if sealed and (finished or not finished_at):
        update["sealed"] = False
    if update:
        Ballot.objects.filter(pk=key).update(**update, started_at=started_at or now)
        # Later edits go unrecorded: who edited, and when, would name the changes in live feedback.
        if not started_at:
            _record("ballot.started", key)
        if finished and not finished_at:
            _record("ballot.finished", key)
    return Saved(typed, reading, finished)


def _record(action: str, key: UUID) -> None:
    expert = Expert.objects.get(ballots=key)
    audit.record(action, target=Ballot(pk=key), by=expert, scope=expert.panel_id)


def _lock_as(expert: Expert) -> None:
    lock_checklist(expert.panel_id)
    held = expert.link_digest
    expert.refresh_from_db()
    if not held or expert.link_digest != held:
        raise Refused(_("This link is no longer valid. Ask the organiser for a new invitation."))
