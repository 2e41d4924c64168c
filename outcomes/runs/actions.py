"""Starting and repeating runs."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from accounts import audit
from accounts.audit import Actor
from accounts.refusals import Refused
from checklists.access import lock_as_admin, user_behind
from checklists.models import Scorecard
from outcomes.jobs.actions import queue_job
from outcomes.models import UNFINISHED, DataSet, Run
from outcomes.runs.kinds import Kind

DEFAULT_SEED = 1


@transaction.atomic
def start_run(
    *,
    kind: Kind,
    title: str,
    data: DataSet,
    settings: dict[str, Any],
    by: Actor,
    scorecard: Scorecard | None = None,
    card_text: str = "",
    seed: int = DEFAULT_SEED,
) -> Run:
    """Queue an analysis. Asking again for one that is still under way gives that one."""
    lock_as_admin(data.checklist_id, by)
    text = card_text or (scorecard.text if scorecard else "")
    run = Run(kind=kind.name, data=data, scorecard=scorecard, card_text=text, settings=settings, seed=seed)
    return _queue(run, title, by)


@transaction.atomic
def repeat_run(*, run: Run, by: Actor) -> Run:
    """Run it again on the stored data, card, settings and seed."""
    lock_as_admin(run.checklist_id, by)
    if not Run.objects.get(pk=run.pk).is_repeatable:
        raise Refused(_("This run cannot be repeated, because some or all of its data have been erased."))
    inputs = ("kind", "data", "scorecard", "card_text", "settings", "seed")
    return _queue(Run(repeats=run, **{name: getattr(run, name) for name in inputs}), run.job.title, by)


def _queue(run: Run, title: str, by: Actor) -> Run:
    DataSet.objects.get(pk=run.data_id).require_rows()
    under_way = run.data.runs.filter(
        kind=run.kind, card_text=run.card_text, seed=run.seed, job__state__in=UNFINISHED
    )
    if same := next((each for each in under_way if each.settings == run.settings), None):
        return same
    run.checklist_id, run.created_by = run.data.checklist_id, user_behind(by)
    run.job = queue_job(
        # Named rather than imported, so that only a worker loads the library that draws charts.
        "outcomes.runs.work.compute_run",
        {"run_id": str(run.pk)},
        checklist_id=run.checklist_id,
        title=title,
        next_path=run.get_absolute_url(),
    )
    run.save()
    audit.record("run.started", target=run, by=by, scope=run.checklist_id, kind=run.kind, seed=run.seed)
    return run
