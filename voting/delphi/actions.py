"""Moderating comments, and moving a real-time round's feedback on."""

from collections import Counter
from collections.abc import Collection, Mapping
from uuid import UUID

from django.db import transaction

from accounts import audit
from accounts.audit import SYSTEM, Actor
from checklists.access import lock_as_admin, lock_checklist
from scoring.errors import BadInput
from scoring.panel.frozen import freeze
from voting.kinds import sheet_of
from voting.models import FEWEST, Ballot, Comment, Round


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
    lock_checklist(round_.checklist_id)
    ballots = round_.ballots.filter(closed=False)
    finished = ballots.counted().order_by("finished_at")
    rows = list(finished.values_list("id", "cast", "shown", "recused", named=True))
    new = [row for row in rows if row.shown is None]
    if len(rows) < ballots.count():
        new = new[:-FEWEST]
    sheet = sheet_of(round_)
    recusals = Counter(key for row in new for key in sheet.closed_to(row.recused))
    if any(0 < len(new) - count < FEWEST for count in recusals.values()):
        new = []
    edited = [row for row in rows if row.shown and row.shown["votes"] != row.cast["votes"]]
    batch = {row.id: row.cast for part in (new, edited) if len(part) >= FEWEST for row in part}
    if not batch:
        return
    # Without groups or weights, within which a batch could be one person.
    counted = [
        sheet.voice(cast, sheet.closed_to(row.recused), "", 1)
        for row in rows
        if (cast := batch.get(row.id, row.shown))
    ]
    try:
        figures, _card = sheet.tally(counted, named=False)
    except BadInput:
        return
    Ballot.objects.bulk_update([Ballot(pk=key, shown=cast) for key, cast in batch.items()], ["shown"])
    made = round_.batches.create(experts=len(counted), figures=freeze(figures))
    audit.record("feedback.moved_on", target=made, by=SYSTEM, scope=round_.checklist_id, experts=len(counted))
