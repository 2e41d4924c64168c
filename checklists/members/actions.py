"""Inviting, admitting and removing members."""

from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit, links
from accounts.audit import Actor
from accounts.models import User
from accounts.refusals import Refused
from checklists.access import lock_as_admin, lock_checklist, user_behind
from checklists.models import Member, MemberInvitation, Role

LIFETIME = timedelta(days=14)


def open_invitations() -> QuerySet[MemberInvitation]:
    return MemberInvitation.objects.filter(expires_at__gt=timezone.now())


@transaction.atomic
def invite_member(*, checklist_id: UUID, role: Role, note: str, by: Actor) -> str:
    """Gives the invitation's token, which is not stored and cannot be shown again."""
    checklist = lock_as_admin(checklist_id, by)
    token = links.new_token()
    invitation = checklist.member_invitations.create(
        role=role,
        note=note,
        token_digest=links.digest(token),
        invited_by=user_behind(by),
        expires_at=timezone.now() + LIFETIME,
    )
    audit.record("member.invited", target=invitation, by=by, scope=checklist_id, role=str(role))
    return token


@transaction.atomic
def revoke_invitation(*, invitation: MemberInvitation, by: Actor) -> None:
    lock_as_admin(invitation.checklist_id, by)
    if not MemberInvitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise Refused(_("This invitation has just been used or revoked. Check the list of members."))
    audit.record("member_invitation.revoked", target=invitation, by=by, scope=invitation.checklist_id)


@transaction.atomic
def accept_invitation(*, invitation: MemberInvitation, by: User) -> None:
    """Use the invitation up. Someone who is a member already keeps the higher of the two roles."""
    checklist = lock_checklist(invitation.checklist_id)
    member = checklist.members.filter(user=by).first() or Member(checklist=checklist, user=by)
    if member.role and Role(member.role).covers(Role(invitation.role)):
        # An admin who tries the link before passing it on must not spend it.
        return
    if not open_invitations().filter(pk=invitation.pk).delete()[0]:
        raise Refused(_("This invitation has been used or has expired. Ask for a new one."))
    member.role = invitation.role
    member.save()
    audit.record("member.joined", target=by, by=by, scope=checklist.pk, role=member.role)


@transaction.atomic
def change_role(*, checklist_id: UUID, user_id: int, role: Role | None, by: Actor) -> None:
    """Give a member another role, or with None remove them."""
    checklist = lock_as_admin(checklist_id, by)
    if (member := checklist.members.filter(user=user_id).first()) is None:
        raise Refused(_("This person is no longer a member."))
    if member.role == role:
        return
    if member.is_admin:
        if checklist.members.filter(role=Role.ADMIN).count() == 1:
            raise Refused(_("A checklist needs an admin. Make someone else one first."))
        # Otherwise they could let themselves back in with a link that they had kept.
        checklist.member_invitations.filter(invited_by=user_id).delete()
    if role is None:
        member.delete()
        audit.record("member.removed", target=member.user, by=by, scope=checklist_id)
    else:
        member.role = role
        member.save(update_fields=["role"])
        audit.record("role.changed", target=member.user, by=by, scope=checklist_id, role=str(role))
