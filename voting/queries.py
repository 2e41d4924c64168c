"""What other apps may ask about rounds. Nothing here ties an expert to a vote."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet

from checklists.models import Checklist
from voting.kinds import KINDS, sheet_of
from voting.models import Round
from voting.rounds.pooling import counted_ballots


@dataclass(frozen=True)
class Standing:
    # The latest open round, and how many of its experts have finished.
    open: Round | None
    invited: int
    finished: int
    # The latest closed round, if it gives a card that has not been proposed.
    awaiting: Round | None
    # The newest round, if it is yet to be opened.
    prepared: Round | None
    # The newest round, if it closed with verdicts on items.
    rated: Round | None
    has_rounds: bool


def rounds_of(checklist: Checklist) -> QuerySet[Round]:
    return checklist.rounds.order_by("-number")


def turnout(round_: Round) -> dict[str, int]:
    return round_.ballots.filter(excluded=False).aggregate(
        invited=Count("id"), started=Count("started_at"), finished=Count("finished_at")
    )


def with_turnout(rounds: QuerySet[Round]) -> QuerySet[Round]:
    taking_part = Q(ballots__excluded=False)
    return rounds.annotate(
        invited=Count("ballots", filter=taking_part),
        finished=Count("ballots__finished_at", filter=taking_part),
    )


def standing(checklist: Checklist) -> Standing:
    rounds = list(
        rounds_of(checklist)
        .only("checklist", "number", "kind", "opened_at", "closed_at", "deadline", "time_zone")
        .annotate(gives_card=Q(result__text__gt=""))
    )
    open_ = next((each for each in rounds if each.state == "open"), None)
    counts = turnout(open_) if open_ else {"invited": 0, "finished": 0}
    last = next((each for each in rounds if each.closed_at), None)
    if last and (
        not last.gives_card or checklist.scorecards.filter(source_path=last.get_absolute_url()).exists()
    ):
        last = None
    prepared = next((each for each in rounds[:1] if not each.opened_at), None)
    rated = next((each for each in rounds[:1] if each.closed_at and not KINDS[each.kind].gives_card), None)
    return Standing(open_, counts["invited"], counts["finished"], last, prepared, rated, bool(rounds))


def describe(round_: Round) -> dict[str, Any]:
    """A round as plain JSON data. Take it from `with_turnout` to save a query."""
    counts = vars(round_) if hasattr(round_, "invited") else turnout(round_)
    moments = {name: getattr(round_, name) for name in ("opened_at", "deadline", "closed_at")}
    return {
        "id": str(round_.pk),
        "number": round_.number,
        "kind": round_.kind,
        "label": str(KINDS[round_.kind].label),
        "state": round_.state,
        "previous": round_.previous_id and str(round_.previous_id),
        **{name: moment and moment.isoformat() for name, moment in moments.items()},
        "rules": round_.rules,
        "weighting": round_.weighting,
        "real_time": round_.real_time,
        "invited": counts["invited"],
        "finished": counts["finished"],
    }


def results_of(round_: Round) -> dict[str, Any] | None:
    if not round_.closed_at:
        return None
    parts = ("flow", "withheld", "figures", "veiled", "stability", "dropouts")
    return {"method": sheet_of(round_).describe()} | {name: getattr(round_.result, name) for name in parts}


def pooled_ballots(round_: Round) -> list[Any]:
    """The ballots exactly as they were pooled at closing. They are for computing with, never for showing."""
    return [ballot.voice for ballot in counted_ballots(round_)]
