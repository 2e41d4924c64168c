from checklists.members.actions import invite_member
from tests.access.table import ADMINS, ANYONE, MEMBERS, SIGNED_IN, Route


def token(world):
    return {
        "token": invite_member(
            checklist_id=world.checklist.pk, role="viewer", note="", by=world.people["admin"]
        )
    }


def invitation(world):
    token(world)
    return {"invitation": world.checklist.member_invitations.get().pk}


ROUTES = [
    Route("home", MEMBERS),
    Route("checklists:index", SIGNED_IN),
    Route("checklists:new", ADMINS | {"other_admin"}),
    Route("checklists:settings", ADMINS),
    Route("checklists:trail", ADMINS),
    Route("checklists:members", ADMINS),
    Route("checklists:change_role", ADMINS),
    Route("checklists:revoke_invitation", ADMINS, invitation),
    Route("checklists:join", ANYONE, token),
    Route("checklists:card", MEMBERS, lambda world: {"card": world.scorecard.pk}),
]
