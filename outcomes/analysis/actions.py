"""Starting analyses, and acting on what they found."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.audit import Actor
from accounts.refusals import Refused
from checklists.access import lock_as_admin
from checklists.cards.actions import propose_card
from checklists.models import Scorecard
from outcomes.analysis.kinds import RECALIBRATE, VALIDATE
from outcomes.analysis.setup import Setup
from outcomes.datasets.actions import name_reference_column
from outcomes.models import DataSet, Run
from outcomes.runs.actions import DEFAULT_SEED, start_run
from scoring.card import Card, Evidence, changed
from scoring.recalibration.run import DECISIONS, METHODS
from scoring.validation.cutoffs import with_cutoff
from voting.models import Round
from voting.rounds.review import send_back

_MOST_RIVAL_VERSIONS = 3


@transaction.atomic
def start_validation(
    *, data: DataSet, scorecard: Scorecard, setup: Setup, by: Actor, seed: int = DEFAULT_SEED
) -> Run:
    """Check a card against a data set, beside the versions before it."""
    checklist = lock_as_admin(data.checklist_id, by)
    if setup.reference_column:
        name_reference_column(data=data, column=setup.reference_column, by=by)
    earlier = checklist.scorecards.exclude(version=None).order_by("-version")
    if scorecard.version:
        earlier = earlier.filter(version__lt=scorecard.version)
    versions = list(earlier.values_list("version", flat=True)[:_MOST_RIVAL_VERSIONS])
    return start_run(
        kind=VALIDATE,
        title=_("Check of %s") % _named(scorecard),
        data=data,
        scorecard=scorecard,
        settings=replace(setup, rival_versions=list(filter(None, versions))).plain(),
        seed=seed,
        by=by,
    )


def start_recalibration(
    *, run: Run, method: str, by: Actor, decisions: Mapping[str, str] | None = None
) -> Run:
    """Recalibrate the card of an earlier run on the very same cases."""
    if method not in METHODS or set((decisions or {}).values()) - set(DECISIONS):
        raise Refused(_("Choose one of the options on the page."))
    setup = replace(Setup(**run.settings), method=method, decisions=dict(decisions or {}), rival_versions=[])
    return start_run(
        kind=RECALIBRATE,
        title=_("Recalibration of %s") % _named(run.scorecard),
        data=run.data,
        scorecard=run.scorecard,
        card_text=run.card_text,
        settings=setup.plain(),
        seed=run.seed,
        by=by,
    )


def card_of(run: Run, which: str) -> Card:
    """The card that a recalibration made ("points" or "link"), or the one that a validation checked."""
    if run.kind == RECALIBRATE.name:
        if not (card := run.made(which)):
            raise Refused(_("This run made no such card."))
        return card
    source = _source(run)
    return run.card if source == run.scorecard else source.card


def _source(run: Run) -> Scorecard:
    """The scorecard that a proposal from this run builds on."""
    checked, current = Scorecard.objects.get(runs=run), run.checklist.current
    # A version that only added a link to these points must not lose it to a cut-off chosen afterwards.
    if run.kind == VALIDATE.name and checked.version and current and _totals_alike(current.card, run.card):
        return current
    return checked


@transaction.atomic
def propose_from(
    *,
    run: Run,
    which: str,
    by: Actor,
    cutoff: dict[str, Any] | None = None,
    labels: tuple[str, str] = ("", ""),
) -> Scorecard:
    """Propose a run's card, with two bands that meet at `cutoff` if one is given."""
    checklist = lock_as_admin(run.checklist_id, by)
    card = card_of(run, which)
    if which == "points" and run.result.get("undecided"):
        raise Refused(_("Decide on each reversed item first."))
    if cutoff:
        evidence = Evidence(**dict(card.evidence) | {"guided_care": _guided_care(run, card)})
        card = changed(with_cutoff(card, cutoff, *labels), evidence=evidence)
    cautions = list(run.result.get("cautions", ()))
    source, current = _source(run), checklist.current
    if source.version and current and current != source:
        cautions.append(
            _("This comes from version %(source)d, so it undoes the changes up to version %(current)d.")
            % {"source": source.version, "current": current.version}
        )
    return propose_card(
        checklist_id=checklist.pk,
        card=card,
        by=by,
        parent=source,
        source_path=run.get_absolute_url(),
        cautions=cautions,
    )


def send_to_panel(*, run: Run, keys: list[str], by: Actor) -> Round:
    """Open a round in which the experts weigh these items again, with what the data say about each."""
    evidence = {item["key"]: item["sentence"] for item in run.result.get("items", ()) if item["key"] in keys}
    if not evidence:
        raise Refused(_("Tick at least one item to send back."))
    shown = {"seen": run.result["seen"], "guided_care": _guided_care(run, run.card)}
    card = changed(run.card, evidence=dict(run.card.evidence) | shown)
    return send_back(checklist_id=run.checklist_id, card=card, evidence=evidence, by=by)


def _guided_care(run: Run, card: Card) -> bool:
    return card.evidence.guided_care or Setup(**run.settings).guided_care


def _totals_alike(one: Card, other: Card) -> bool:
    return all(
        getattr(one, name) == getattr(other, name) for name in ("items", "start", "clamp", "higher_is")
    )


def _named(scorecard: Scorecard | None) -> str:
    return _("version %d") % scorecard.version if scorecard and scorecard.version else _("a proposed card")
