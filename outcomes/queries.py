"""What other apps read: where a checklist stands with its outcomes, and its runs."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from checklists.models import Checklist
from outcomes.followup.queries import definition_of
from outcomes.models import Run, State


@dataclass(frozen=True)
class Standing:
    # Assessed cases whose outcome is known.
    recorded: int
    # The latest finished check of the current card. A recalibration's verdict is about another card.
    # Its `summary` has "tone", "label" and "text".
    latest: Run | None
    # The latest run that tested for drift, if it found any. `summary["drift"]` is the sentence.
    drift: Run | None


def standing(checklist: Checklist) -> Standing:
    """Three small queries, for the checklist's home."""
    definition = definition_of(checklist)
    done = runs_of(checklist).filter(job__state=State.DONE, scorecard=checklist.current_id)
    if not checklist.current_id:
        done = done.none()
    # A later run on undated cases says nothing about drift, so it does not clear the flag.
    tested = done.filter(summary__has_key="drift").first()
    return Standing(
        definition.known if definition else 0,
        done.filter(kind="analysis.validate").first(),
        tested if tested and tested.summary["drift"] else None,
    )


def last_derived(checklist: Checklist) -> Run | None:
    return runs_of(checklist).filter(job__state=State.DONE, kind="derivation.derive").first()


def runs_of(checklist: Checklist) -> QuerySet[Run]:
    """Newest first."""
    runs = checklist.runs.select_related("job", "data", "scorecard").order_by("-created_at")
    return runs.defer("card_text", "settings", "data__columns", "data__plan", "scorecard__text")


def describe(run: Run) -> dict[str, Any]:
    """A run as plain data. Once its state is "done", `run.result` has the figures."""
    return {
        "id": str(run.pk),
        "kind": run.kind.partition(".")[2],
        "title": run.job.title,
        "state": run.job.state,
        "progress": run.job.share,
        "message": run.job.message,
        "created_at": run.created_at.isoformat(),
        "data_set": run.data.name,
        "version": run.scorecard.version if run.scorecard else None,
        "seed": run.seed,
        "repeatable": run.is_repeatable,
        "summary": run.summary,
    }
