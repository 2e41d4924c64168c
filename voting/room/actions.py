"""Opening and ending the room, joining it, and choosing what it discusses."""

import secrets
from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from accounts import audit
from accounts.audit import Actor
from accounts.links import digest, new_token
from accounts.refusals import Refused
from checklists.access import lock_as_admin, lock_checklist
from voting.ballots.actions import claim_invitation
from voting.experts.actions import Invitee, enrol, move_phones
from voting.links import private_token
from voting.models import Expert, Panel

# Without vowels, so that it spells nothing, and without the signs that are read as one another.
CODE_SIGNS = "BCDFGHJKMNPQRTVWXY34679"
CODE_LENGTH = 6


@transaction.atomic
def open_room(*, checklist_id: UUID, by: Actor) -> Panel:
    lock_as_admin(checklist_id, by)
    panel, _made = Panel.objects.get_or_create(checklist_id=checklist_id)
    if not panel.join_code:
        while not panel.join_code or Panel.objects.filter(join_code=panel.join_code).exists():
            panel.join_code = "".join(secrets.choice(CODE_SIGNS) for _sign in range(CODE_LENGTH))
        panel.join_token = new_token()
        panel.save()
        move_phones(checklist_id)
        audit.record("room.opened", target=panel, by=by, scope=checklist_id)
    return panel


@transaction.atomic
def end_room(*, checklist_id: UUID, by: Actor) -> None:
    """End the join code and turn away whoever still waits. Those admitted stay on the panel."""
    lock_as_admin(checklist_id, by)
    if Panel.objects.filter(pk=checklist_id).exclude(join_code="").update(join_code="", join_token=""):
        Expert.objects.filter(panel=checklist_id, admitted=False).delete()
        move_phones(checklist_id)
        audit.record("room.ended", target=Panel(pk=checklist_id), by=by, scope=checklist_id)


@transaction.atomic
def discuss(*, checklist_id: UUID, key: str, by: Actor) -> None:
    """Put one question on the projector and the phones, or all of them if `key` is empty."""
    lock_as_admin(checklist_id, by)
    move_phones(checklist_id, focus=key)
    audit.record("room.discussion_moved", target=Panel(pk=checklist_id), by=by, scope=checklist_id)


def token_held_by(panel: Panel, device: str) -> str | None:
    """The private token of the expert, invited or admitted, whom this browser already stands for."""
    expert = panel.experts.filter(device_digest=digest(device)).first() if device else None
    return private_token(expert) if expert else None


@transaction.atomic
def join_room(
    *, panel: Panel, device: str, name: str, group: str = "", conflicts: str = "", recused: Sequence[str] = ()
) -> str:
    """Consent and wait for the chair. Gives the token of a private link."""
    lock_checklist(panel.pk)
    if not Panel.objects.filter(pk=panel.pk, join_token=panel.join_token).exclude(join_token="").exists():
        raise Refused(_("This session has ended."))
    if token := token_held_by(panel, device):
        return token
    [expert] = enrol(panel, [Invitee(name=name, group=group)], admitted=False)
    return claim_invitation(expert=expert, device=device, conflicts=conflicts, recused=recused)
