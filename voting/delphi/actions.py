"""Moderating comments, and moving a real-time round's feedback on."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from uuid import UUID

from django.db import transaction

from accounts import audit
from accounts.audit import SYSTEM, Actor
from checklists.access import lock_as_admin
from scoring.errors import BadInput
from scoring.panel.frozen import freeze
from voting.experts.actions import lock_panel
from voting.kinds import sheet_of
from voting.models import FEWEST, Ballot, Comment, Round
from voting.rounds.pooling import pooled


@transaction.atomic
def moderate_comments(
    *, round_: Round, wordings: Mapping[UUID, str], shown: Collection[UUID], by: Actor
) -> None:
    """Settle the comments in `wordings`: how each reads, and whether the experts see it."""
    lock_as_admin(round_.checklist_id, by)
    comments = list(round_.comments.exclude(key="").filter(pk__in=wordings))
    for comment in comments:
        wording = wordings[comment.pk].strip()
        comment.edited, comment.shown = "" if wording == comment.text else wording, comment.pk in shown
    Comment.objects.bulk_update(comments, ["edited", "shown"])
    showing = sum(comment.shown for comment in comments)
    audit.record("comments.moderated", target=round_, by=by, scope=round_.checklist_id, shown=showing)


@transaction.atomic
def refresh_feedback(*, round_: Round) -> None:
    """Take new and changed ballots into a real-time round's feedback, three or more at a time.

    While anyone has yet to finish, the last three to do so are held back. Otherwise the final results,
    less the last feedback, could be one expert's ballot.
    """
    lock_panel(round_.checklist_id)
    ballots = round_.ballots.filter(closed=False, excluded=False)
    columns = ("id", "cast", "shown", "recused", "weight")
    rows = list(ballots.exclude(finished_at=None).order_by("finished_at").values_list(*columns, named=True))
    new = [row for row in rows if row.shown is None]
    if ballots.filter(finished_at=None).exists():
        new = new[:-FEWEST]
    edited = [row for row in rows if row.shown and row.shown["votes"] != row.cast["votes"]]
    batch = {
        row.id: row.cast | {"items_recused": (row.shown or {}).get("items_recused", row.recused)}
        for part in (new, edited)
        if len(part) >= FEWEST
        for row in part
    }
    if not batch:
        return
    shown = {row.id: batch.get(row.id, row.shown) for row in rows}
    # Without groups or weights, within which a batch could be one person.
    counted = pooled(
        round_, ((key, cast, cast["items_recused"], "", 1) for key, cast in shown.items() if cast)
    )
    try:
        figures, _card = sheet_of(round_).tally([replace(b.voice, weight=1) for b in counted], named=False)
    except BadInput:
        return
    Ballot.objects.bulk_update([Ballot(pk=key, shown=cast) for key, cast in batch.items()], ["shown"])
    made = round_.batches.create(experts=len(counted), figures=freeze(figures))
    audit.record("feedback.moved_on", target=made, by=SYSTEM, scope=round_.checklist_id, experts=len(counted))
