"""Who is on the panel. Every change holds the checklist's lock, as opening and closing a round do."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, Max, QuerySet
from django.utils.translation import gettext as _

from accounts import audit
from accounts.audit import Actor
from accounts.refusals import Refused
from checklists.access import lock_as_admin
from scoring.card.base import fold
from voting.models import Ballot, Expert, Panel, Round

MOST_EXPERTS = 5000
# Beyond these, a weighted result is little more than one expert's ballot.
LEAST_WEIGHT, MOST_WEIGHT = 0.5, 5


@dataclass(frozen=True)
class Invitee:
    name: str = ""
    email: str = ""
    group: str = ""
    weight: float = 1


@transaction.atomic
def add_experts(*, checklist_id: UUID, invitees: Sequence[Invitee], by: Actor) -> list[Expert]:
    """Add those who are not on the panel yet, and give them a ballot in every open round."""
    lock_as_admin(checklist_id, by)
    panel, _made = Panel.objects.get_or_create(checklist_id=checklist_id)
    known = {_identity(name, email) for name, email in panel.experts.values_list("name", "email")}
    fresh = []
    for invitee in invitees:
        identity = _identity(invitee.name, invitee.email)
        if not identity or identity not in known:
            fresh.append(invitee)
            known.add(identity)
    experts = enrol(panel, fresh)
    seat(experts, open_rounds(checklist_id))
    if experts:
        audit.record("experts.added", target=panel, by=by, scope=checklist_id, count=len(experts))
    return experts


def enrol(panel: Panel, invitees: Sequence[Invitee], *, admitted: bool = True) -> list[Expert]:
    if panel.experts.count() + len(invitees) > MOST_EXPERTS:
        raise Refused(_("A panel can have %s experts at most.") % f"{MOST_EXPERTS:,}")
    last = panel.experts.aggregate(last=Max("number"))["last"] or 0
    spelt = _group_spellings(panel.pk)
    experts = []
    for number, invitee in enumerate(invitees, last + 1):
        _check_weight(invitee.weight)
        details = asdict(invitee) | {"group": spelt.setdefault(fold(invitee.group), invitee.group)}
        experts.append(Expert(panel=panel, number=number, admitted=admitted, **details))
    return Expert.objects.bulk_create(experts)


def open_rounds(checklist_id: UUID) -> QuerySet[Round]:
    return Round.objects.filter(checklist=checklist_id, opened_at__isnull=False, closed_at=None)


def seat(experts: Sequence[Expert], rounds: Iterable[Round]) -> None:
    """Give the experts an empty ballot in each of the rounds where they have none."""
    ballots = [
        Ballot(
            round=round_,
            expert=expert,
            group=expert.group,
            weight=expert.weight,
            recused=expert.recused,
            link_digest=expert.link_digest,
        )
        for round_ in rounds
        # Once live feedback holds every ballot, a latecomer's would be its difference from the results.
        if not (round_.real_time and _feedback_is_whole(round_))
        for expert in experts
    ]
    Ballot.objects.bulk_create(ballots, ignore_conflicts=True)


@transaction.atomic
def change_expert(*, expert: Expert, by: Actor, **details: Any) -> None:
    """A new group or weight applies to the rounds that open from now on; a recusal applies at once."""
    lock_as_admin(expert.panel_id, by)
    expert.refresh_from_db()
    if expert.left == Expert.Left.ERASED:
        raise Refused(_("This expert was erased."))
    _check_weight(details.get("weight", 1))
    if group := details.get("group"):
        details["group"] = _group_spellings(expert.panel_id, but=[expert.pk]).get(fold(group), group)
    if different := {name: value for name, value in details.items() if getattr(expert, name) != value}:
        update_expert(expert, **different)
        audit.record(
            "expert.changed", target=expert, by=by, scope=expert.panel_id, fields=",".join(different)
        )


@transaction.atomic
def admit_experts(*, checklist_id: UUID, expert_ids: Sequence[UUID], by: Actor, admit: bool = True) -> None:
    """Let in, or turn away, those who came with the join code."""
    lock_as_admin(checklist_id, by)
    waiting = Expert.objects.filter(panel=checklist_id, admitted=False, left="", pk__in=expert_ids)
    experts = list(waiting)
    if admit:
        waiting.update(admitted=True)
        unused = Expert.objects.filter(panel=checklist_id, consented_at=None).serving()
        invited = {fold(expert.name): expert for expert in unused if expert.name}
        for expert in experts:
            if twin := invited.pop(fold(expert.name), None):
                _take_invited_place(expert, twin)
        seat(experts, open_rounds(checklist_id))
    else:
        waiting.delete()
    for expert in experts:
        action = "expert.admitted" if admit else "expert.turned_away"
        audit.record(action, target=expert, by=by, scope=checklist_id)


@transaction.atomic
def revoke_invitation(*, expert: Expert, by: Actor) -> None:
    """End the expert's links at once. Their ballots in open rounds stop counting, but are kept."""
    lock_as_admin(expert.panel_id, by)
    expert.refresh_from_db()
    if not expert.left:
        leave(expert, Expert.Left.REVOKED)
        audit.record("invitation.revoked", target=expert, by=by, scope=expert.panel_id)


@transaction.atomic
def reissue_invitation(*, expert: Expert, by: Actor) -> None:
    """End the expert's links and make a new invitation, through which no earlier answer can be seen."""
    lock_as_admin(expert.panel_id, by)
    expert.refresh_from_db()
    if expert.left == Expert.Left.ERASED:
        raise Refused(_("This expert was erased. Add them to the panel again."))
    _end_links(expert, left="", admitted=True)
    expert.ballots.filter(started_at__isnull=False).update(sealed=True)
    expert.ballots.filter(closed=False).update(answers={}, excluded=False, mails_sent=0)
    seat([expert], open_rounds(expert.panel_id))
    audit.record("invitation.reissued", target=expert, by=by, scope=expert.panel_id)


@transaction.atomic
def erase_expert(*, expert: Expert, by: Actor) -> None:
    """Remove all that says who an expert is. Their ballots in closed rounds stay, unnamed."""
    lock_as_admin(expert.panel_id, by)
    expert.refresh_from_db()
    if expert.left != Expert.Left.ERASED:
        leave(expert, Expert.Left.ERASED)
        update_expert(expert, name="", email="", group="", conflicts="", recused=[])
        expert.ballots.update(answers={}, mail_fault="")
        audit.record("expert.erased", target=expert, by=by, scope=expert.panel_id)


@transaction.atomic
def set_information(*, checklist_id: UUID, information: str, by: Actor) -> None:
    lock_as_admin(checklist_id, by)
    panel, _made = Panel.objects.update_or_create(
        checklist_id=checklist_id, defaults={"information": information}
    )
    audit.record("panel.information_changed", target=panel, by=by, scope=checklist_id)


def update_expert(expert: Expert, **details: Any) -> None:
    """Change an expert, and the copies that their open ballots hold."""
    for name, value in details.items():
        setattr(expert, name, value)
    expert.save(update_fields=list(details))
    if "link_digest" in details:
        expert.ballots.filter(closed=False).update(link_digest=expert.link_digest)
    if "recused" in details:
        _unseen_ballots(expert).update(recused=expert.recused)


def leave(expert: Expert, why: Expert.Left) -> None:
    _end_links(expert, left=why)
    unseen = _unseen_ballots(expert)
    unseen.update(excluded=True, mail_due=False)
    if why != Expert.Left.REVOKED:
        unseen.update(answers={}, cast=None, finished_at=None)


def move_phones(checklist_id: UUID, focus: str = "") -> None:
    """Make the phones that follow the room show what there is now."""
    Panel.objects.filter(pk=checklist_id).update(beat=F("beat") + 1, focus=focus)


def _unseen_ballots(expert: Expert) -> QuerySet[Ballot]:
    """A ballot in live feedback has to stay whole: whatever was taken out would show as the difference."""
    return expert.ballots.filter(closed=False, shown__isnull=True)


def _take_invited_place(joiner: Expert, invited: Expert) -> None:
    """Someone who was invited but came by the join code is one expert, with one ballot."""
    invited.ballots.update(expert=joiner, link_digest=joiner.link_digest)
    recused = sorted({*invited.recused, *joiner.recused})
    update_expert(joiner, email=invited.email, group=invited.group, weight=invited.weight, recused=recused)
    invited.delete()


def _end_links(expert: Expert, **details: Any) -> None:
    update_expert(
        expert, issue=expert.issue + 1, link_digest="", device_digest="", private_email="", **details
    )


def _identity(name: str, email: str) -> str:
    return fold(email or name)


def _group_spellings(checklist_id: UUID, but: Sequence[UUID] = ()) -> dict[str, str]:
    """So that "Nurses" and "nurses" are one group."""
    experts = Expert.objects.filter(panel=checklist_id).exclude(pk__in=but)
    return {fold(group): group for group in experts.values_list("group", flat=True).distinct()}


def _check_weight(weight: float) -> None:
    if not LEAST_WEIGHT <= weight <= MOST_WEIGHT:
        raise Refused(
            _("An expert's weight must be from %(least)s to %(most)s.")
            % {"least": LEAST_WEIGHT, "most": MOST_WEIGHT}
        )


def _feedback_is_whole(round_: Round) -> bool:
    return round_.batches.exists() and not round_.ballots.filter(shown__isnull=True).exists()
