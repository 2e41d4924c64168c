"""Who may see and do what. Outsiders get 404; members without the role get 403."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from accounts.audit import SYSTEM, Actor
from accounts.models import User
from checklists.models import Checklist, Member, Role

View = Callable[..., HttpResponseBase]


class MemberRequest(HttpRequest):
    user: User
    member: Member


@dataclass(frozen=True)
class Delegate:
    """Acts for a user on one checklist, with no more than one role's rights. An API token is one."""

    actor_id: str
    user: User
    checklist_id: UUID
    role: Role


def members_only(needed: Role = Role.VIEWER) -> Callable[[View], View]:
    """Turn a route's `checklist` id into the checklist, for members with at least this role.

    Look everything else up through that checklist, so that another one's ids find nothing.
    """

    def decorate(view: View) -> View:
        @functools.wraps(view)
        def checked(request: MemberRequest, checklist: UUID, **kwargs: Any) -> HttpResponseBase:
            members = Member.objects.select_related("checklist")
            request.member = get_object_or_404(members, checklist=checklist, user=request.user)
            if not Role(request.member.role).covers(needed):
                raise PermissionDenied
            return view(request, request.member.checklist, **kwargs)

        return checked

    return decorate


def user_behind(by: Actor) -> User | None:
    return by.user if isinstance(by, Delegate) else by if isinstance(by, User) else None


def has_role(by: Actor, checklist_id: UUID, needed: Role) -> bool:
    if by is SYSTEM:
        return True
    if isinstance(by, Delegate) and not (by.checklist_id == checklist_id and by.role.covers(needed)):
        return False
    roles = [role for role in Role if role.covers(needed)]
    user = user_behind(by)
    return bool(user) and Member.objects.filter(checklist=checklist_id, user=user, role__in=roles).exists()


def require(by: Actor, checklist_id: UUID, needed: Role = Role.ADMIN) -> None:
    """The check that every action makes for itself."""
    if not has_role(by, checklist_id, needed):
        raise PermissionDenied


def lock_checklist(checklist_id: UUID) -> Checklist:
    """The checklist, locked until the transaction ends. Rows that refer to it can still be added."""
    return Checklist.objects.select_for_update(no_key=True).get(pk=checklist_id)


def lock_as(role: Role, checklist_id: UUID, by: Actor) -> Checklist:
    """The locked checklist, for an action that needs this role. The lock comes first, so the role holds."""
    checklist = lock_checklist(checklist_id)
    require(by, checklist_id, role)
    return checklist


def lock_as_admin(checklist_id: UUID, by: Actor) -> Checklist:
    return lock_as(Role.ADMIN, checklist_id, by)


def may_start_checklists(user: User) -> bool:
    """Starting a checklist lets one invite people to the site, so not every member may."""
    return user.is_site_admin or user.memberships.filter(role=Role.ADMIN).exists()
