from checklists.cards.actions import propose_card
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


def published(world):
    return {"card": world.scorecard.pk}


def proposal(world):
    return {
        "card": propose_card(
            checklist_id=world.checklist.pk, card=world.scorecard.card, by=world.people["admin"]
        ).pk
    }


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
    Route("checklists:draft", ADMINS),
    Route("checklists:edit_item", ADMINS),
    Route("checklists:edit_draft", ADMINS, lambda world: {"part": "bands"}),
    Route("checklists:arrange_items", ADMINS),
    Route("checklists:preview_draft", ADMINS),
    Route("checklists:propose_draft", ADMINS),
    Route("checklists:cards", MEMBERS),
    Route("checklists:card", MEMBERS, published),
    Route("checklists:card", ADMINS, proposal),
    Route("checklists:item_history", MEMBERS, published),
    Route("checklists:edit_proposal", ADMINS, lambda world: proposal(world) | {"part": "bands"}),
    Route("checklists:publish", ADMINS, proposal),
    Route("checklists:discard", ADMINS, proposal),
    Route("checklists:revise", ADMINS, published),
]
