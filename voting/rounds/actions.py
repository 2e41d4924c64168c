"""Preparing, opening and amending a round."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.audit import Actor
from accounts.refusals import Refused
from checklists.access import lock_as_admin
from checklists.models import Draft, Scorecard
from scoring.card import Card, write_card
from scoring.panel.ballots import Voice
from voting.delphi.items import note_draft_changes
from voting.experts.actions import move_phones, seat
from voting.kinds import sheet_of, text_of
from voting.models import FEWEST, Expert, Panel, Result, Round, in_zone
from voting.rounds.pooling import check_nobody_decides, weighted


def lock_round(round_: Round, by: Actor, state: str) -> None:
    """Take the checklist's lock, read the round again, and refuse unless it is in this state."""
    lock_as_admin(round_.checklist_id, by)
    try:
        round_.refresh_from_db()
    except Round.DoesNotExist:
        raise Refused(_("This round was discarded.")) from None
    if round_.state != state:
        reasons = {
            "prepared": _("This round has not opened yet."),
            "open": _("This round is open.") if state == "closed" else _("This round is already open."),
            "closed": _("This round is already closed."),
        }
        raise Refused(reasons[round_.state])


@transaction.atomic
def prepare_round(
    *,
    checklist_id: UUID,
    kind: str,
    by: Actor,
    card: Card | None = None,
    source: Scorecard | None = None,
    **settings: Any,
) -> Round:
    """A round on `card`, on the scorecard `source`, or else on the draft as it is when the round opens."""
    checklist = lock_as_admin(checklist_id, by)
    Panel.objects.get_or_create(checklist=checklist)
    text = write_card(card) if card else source.text if source else Draft.objects.get(pk=checklist_id).text
    number = (checklist.rounds.aggregate(last=Max("number"))["last"] or 0) + 1
    round_ = checklist.rounds.create(
        number=number, kind=kind, text=text, source=source, from_draft=not (card or source), **settings
    )
    sheet_of(round_)
    audit.record("round.prepared", target=round_, by=by, scope=checklist_id, kind=kind)
    return round_


@transaction.atomic
def prepare_sequel(*, previous: Round, by: Actor) -> Round:
    """The same question again, with this round's results as feedback. Asking twice gives the same round."""
    lock_round(previous, by, "closed")
    if sequel := previous.sequels.first():
        return sequel
    sheet = sheet_of(previous)
    carried = ("instructions", "weighting", "small_panel", "real_time", "time_zone", "source")
    return prepare_round(
        checklist_id=previous.checklist_id,
        kind=previous.kind,
        by=by,
        # Only items that are being chosen change between rounds.
        card=previous.card if sheet.gives_card else None,
        previous=previous,
        rules=sheet.sequel(Result.objects.get(pk=previous.pk).figures),
        **{name: getattr(previous, name) for name in carried},
    )


@transaction.atomic
def change_round(*, round_: Round, by: Actor, **settings: Any) -> None:
    """Change a round that has not opened."""
    lock_round(round_, by, "prepared")
    if (source := settings.get("source")) and source.pk != round_.source_id:
        settings |= {"text": source.text, "from_draft": False}
    for name, value in settings.items():
        setattr(round_, name, value)
    round_.revision += 1
    sheet_of(round_)
    round_.save()
    audit.record("round.changed", target=round_, by=by, scope=round_.checklist_id)


@transaction.atomic
def change_written_cases(
    *, round_: Round, by: Actor, add: dict[str, str] | None = None, drop: Sequence[dict] = ()
) -> None:
    lock_round(round_, by, "prepared")
    written = [case for case in round_.rules.get("written", []) if case != add and case not in drop]
    change_round(round_=round_, by=by, rules=round_.rules | {"written": written + ([add] if add else [])})


@transaction.atomic
def discard_round(*, round_: Round, by: Actor) -> None:
    lock_round(round_, by, "prepared")
    audit.record("round.discarded", target=round_, by=by, scope=round_.checklist_id)
    round_.delete()


@transaction.atomic
def open_round(*, round_: Round, by: Actor) -> None:
    """Freeze the items and the rules, and give every expert a ballot."""
    lock_round(round_, by, "prepared")
    round_.text, round_.opened_at = text_of(round_), timezone.now()
    sheet_of(round_).check()
    if round_.is_overdue:
        raise Refused(_("The deadline has already passed. Set a later one, or none."))
    experts = list(Expert.objects.filter(panel=round_.checklist_id).serving())
    in_a_room = Panel.objects.filter(pk=round_.checklist_id).exclude(join_code="").exists()
    if not (in_a_room or experts):
        raise Refused(_("Add the experts first, or open a live room for them to join."))
    if len(experts) < FEWEST and not (in_a_room or round_.small_panel):
        raise Refused(
            _(
                "Fewer than three ballots cannot be anonymous. Add more experts, or tick “This is a small "
                "panel” under “More settings”, which tells the experts so before they vote."
            )
        )
    check_nobody_decides(round_, weighted(round_, [Voice(group=e.group, weight=e.weight) for e in experts]))
    round_.save()
    seat(experts, [round_])
    if round_.previous and round_.from_draft:
        note_draft_changes(round_.previous, round_.card)
    move_phones(round_.checklist_id)
    audit.record("round.opened", target=round_, by=by, scope=round_.checklist_id, experts=len(experts))


@transaction.atomic
def vote_again(*, previous: Round, by: Actor) -> Round:
    sequel = prepare_sequel(previous=previous, by=by)
    if not sequel.opened_at:
        open_round(round_=sequel, by=by)
    return sequel


@transaction.atomic
def amend_round(
    *,
    round_: Round,
    reason: str,
    by: Actor,
    deadline: datetime | None,
    time_zone: str,
    instructions: str,
    rules: dict[str, Any],
    count_equally: bool = False,
) -> None:
    """Change an open round's deadline, instructions or rule, or drop its weights. Each change is dated."""
    lock_round(round_, by, "open")
    before, changes = sheet_of(round_), []
    if deadline != round_.deadline:
        old, new = round_.deadline_text or _("none"), in_zone(deadline, time_zone) or _("none")
        changes.append(_("The deadline changed from %(old)s to %(new)s.") % {"old": old, "new": new})
    if instructions != round_.instructions:
        words = {"old": round_.instructions, "new": instructions}
        changes.append(_("The instructions changed from “%(old)s” to “%(new)s”.") % words)
    round_.deadline, round_.time_zone, round_.instructions, round_.rules = (
        deadline,
        time_zone,
        instructions,
        rules,
    )
    after = sheet_of(round_)
    if after.asks != before.asks:
        raise Refused(_("That would change what the experts are asked. Close this round and start another."))
    if after.describe() != before.describe():
        words = {"old": before.describe(), "new": after.describe()}
        changes.append(_("The rule changed. Before: %(old)s Now: %(new)s") % words)
    if count_equally and round_.weighting != Round.Weighting.EQUAL:
        changes.append(_("Every expert now counts equally. Before: %s.") % round_.get_weighting_display())
        round_.weighting = Round.Weighting.EQUAL
    if not changes:
        raise Refused(_("Nothing was changed."))
    round_.revision += 1
    round_.save()
    for what in changes:
        round_.amendments.create(what=what, reason=reason)
    audit.record("round.amended", target=round_, by=by, scope=round_.checklist_id, changes=len(changes))
