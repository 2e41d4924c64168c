from django.core.files.uploadedfile import SimpleUploadedFile

from checklists.uploads.actions import settle, start_upload
from tests.access.table import ADMINS, ANYONE, Route
from tests.voting.panel import Panel
from voting.links import invitation_token
from voting.room.actions import open_room
from voting.rounds.closing import reveal_results


def panel_in(world):
    return Panel(world.checklist, world.people["admin"])


def a_round(world):
    return {"round": panel_in(world).open().pk}


def a_private_link(world):
    return {"token": panel_in(world).token(0)}


def a_ballot(world):
    panel = panel_in(world)
    return {"round": panel.open().pk, "token": panel.token(0)}


def revealed_results(world):
    panel = panel_in(world)
    panel.open()
    panel.close()
    reveal_results(round_=panel.round, by=panel.admin)
    return {"round": panel.round.pk, "token": panel.token(0)}


def an_invitation(world):
    expert = panel_in(world).experts[0]
    return {"expert": expert.pk, "token": invitation_token(expert)}


def a_room(world):
    return {"token": open_room(checklist_id=world.checklist.pk, by=world.people["admin"]).join_token}


def an_upload(world):
    file = SimpleUploadedFile("table.csv", b"expert,plan\n1,2\n")
    upload = start_upload(checklist=world.checklist, file=file, by=world.people["admin"])
    settle(upload, kind="swing", rules={})
    return {"upload": upload.pk}


def routes(names, allowed, *arguments):
    return [Route(f"voting:{name}", allowed, *arguments) for name in names.split()]


ROUTES = [
    *routes("rounds new_round upload_ballots experts links room", ADMINS),
    *routes("round edit_round cases amend preview comments items", ADMINS, a_round),
    *routes("open discard mail close reveal propose sequel", ADMINS, a_round),
    *routes("confirm_ballots upload_experts", ADMINS, an_upload),
    *routes("expert", ADMINS, lambda world: {"expert": panel_in(world).experts[0].pk}),
    # Whoever holds these links is let in. The tests of the voting app try wrong and ended ones.
    *routes("invitation", ANYONE, an_invitation),
    *routes("home details pulse", ANYONE, a_private_link),
    *routes("ballot save feedback", ANYONE, a_ballot),
    *routes("results", ANYONE, revealed_results),
    *routes("enter_code", ANYONE),
    *routes("join", ANYONE, a_room),
]
