"""Changing a data set's plan, building the card, and passing it on."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts import audit
from accounts.audit import Actor
from accounts.refusals import Refused
from checklists.access import lock_as_admin, require
from checklists.cards.actions import propose_card
from checklists.drafts.actions import replace_draft
from checklists.models import Scorecard
from outcomes.derivation.kinds import CARD, DERIVE
from outcomes.derivation.state import plan_of, survey_column
from outcomes.followup.actions import define_outcome
from outcomes.followup.queries import definition_of
from outcomes.jobs.actions import queue_job
from outcomes.jobs.attempts import Attempt, perform
from outcomes.models import DataSet, Job, Run
from outcomes.runs.actions import start_run
from scoring.card import Card
from scoring.derivation.outcome import outcome_of
from scoring.derivation.plan import Plan, make_plan
from scoring.derivation.survey import survey

# Up to this many cells, looking at the columns takes less time than waiting for a worker would.
FEW_CELLS = 1_000_000


def choose_outcome(*, data: DataSet, by: Actor, **choices: Any) -> None:
    """Bands that were drawn by hand for another outcome go. Column kinds stay."""
    require(by, data.checklist_id)
    outcome_of(data.table(columns=[choices["outcome"]]), make_plan(choices))

    def edit(before: Plan | None) -> Plan:
        if before is None:
            return make_plan(choices)
        if before.outcome == choices["outcome"] and before.continuous == (choices["method"] == "linear"):
            return before.but(**choices | {"method": before.method})
        others = {name: own for name, own in before.columns.items() if name != choices["outcome"]}
        return make_plan(
            choices
            | {
                "columns": {
                    n: own.model_dump(include={"kind", "special", "left_out"}) for n, own in others.items()
                }
            }
        )

    _edit_plan(data, by, edit)


def choose_method(*, data: DataSet, by: Actor, **choices: Any) -> Job:
    """Save the method, and look at the columns as it will."""
    with transaction.atomic():
        _edit_plan(data, by, lambda before: _needed(before).but(**choices))
        job = queue_job(
            look_at_columns,
            {"data_id": str(data.pk)},
            checklist_id=data.checklist_id,
            title=_("Looking at the columns of “%s”") % data.name,
            next_path=reverse("outcomes:derive_columns", args=[data.checklist_id, data.pk]),
        )
    if data.rows * len(data.columns) <= FEW_CELLS:
        perform(job.pk)
    return job


def look_at_columns(attempt: Attempt, data_id: str) -> None:
    data = DataSet.objects.get(pk=data_id)
    plan = _needed(plan_of(data))
    # Columns that are left out are looked at too, so that they can be brought back.
    free = plan.with_columns({name: {"left_out": False, "forced": False} for name in plan.columns})
    findings = [asdict(each) for each in survey(data.table(), free, attempt.progress).findings]
    with attempt.finishing():
        now = DataSet.objects.select_for_update().get(pk=data_id)
        if plan_of(now) != plan or now.deleted_at:
            raise Refused(_("Someone changed the choices in the meantime. Try again."))
        DataSet.objects.filter(pk=data_id).update(plan=now.plan | {"findings": findings})


def change_columns(*, data: DataSet, changes: Mapping[str, Mapping[str, Any]], by: Actor) -> None:
    """Change what is given, by column, and leave the rest as it now stands. Unusable choices are refused."""
    require(by, data.checklist_id)
    plan = _needed(plan_of(data)).with_columns(changes)
    looked_at = {
        name: asdict(survey_column(data, plan, name).findings[0])
        for name, own in changes.items()
        if own.keys() - {"left_out", "forced", "reversal"} or own.get("forced")
    }
    _edit_plan(data, by, lambda before: _needed(before).with_columns(changes), looked_at)


def build_card(*, data: DataSet, plan: Plan, by: Actor) -> Run:
    settings = plan.but(title=data.checklist.name).plain()
    title = _("Card for “%s” from data") % plan.settings.outcome
    return start_run(kind=DERIVE, title=title, data=data, settings=settings, by=by)


@transaction.atomic
def build_again(*, run: Run, edit: Callable[[Plan], Plan], by: Actor) -> Run:
    """Another run on this one's choices, with a change. Later steps start from that change too."""
    lock_as_admin(run.checklist_id, by)
    before, data = make_plan(run.settings), DataSet.objects.get(pk=run.data_id)
    again = build_card(data=data, plan=edit(before), by=by)
    if (present := plan_of(data)) and present.but(title=before.title) == before:
        _edit_plan(data, by, lambda _present: edit(present), {})
    return again


def needs_rebuilding(run: Run, decisions: Mapping[str, str]) -> bool:
    """Whether the decisions on reversed items, by column, make another card. Each needs a decision."""
    reversals = run.result["derivation"]["reversals"]
    for each in reversals:
        if not each["decided"] and decisions.get(each["column"]) not in ("accept", "prevent"):
            raise Refused(_("“%s” is reversed. Decide whether to accept that.") % each["column"])
    return any((decisions.get(each["column"], "accept") == "accept") != each["on_card"] for each in reversals)


@transaction.atomic
def propose_derived(*, run: Run, decisions: Mapping[str, str], by: Actor) -> Scorecard:
    lock_as_admin(run.checklist_id, by)
    if needs_rebuilding(run, decisions):
        raise Refused(_("These decisions change the card. Build it again first."))
    if not definition_of(run.checklist):
        plan = make_plan(run.settings)
        define_outcome(
            checklist_id=run.checklist_id, by=by, name=plan.settings.outcome[:150],
            is_number=plan.continuous, wanted=plan.wanted,
        )  # fmt: skip
    return propose_card(
        checklist_id=run.checklist_id,
        card=card_of(run),
        by=by,
        source_path=run.get_absolute_url(),
        cautions=run.result["cautions"],
    )


def hand_to_panel(*, run: Run, seen_revision: int, by: Actor) -> None:
    """Make the card the draft. It keeps its memory of these cases, so they will not count twice."""
    replace_draft(checklist_id=run.checklist_id, card=card_of(run), by=by, revision=seen_revision)


def card_of(run: Run) -> Card:
    card = run.made(CARD)
    assert card
    return card


def _needed(plan: Plan | None) -> Plan:
    if plan is None:
        raise Refused(_("Choose the outcome first."))
    return plan


@transaction.atomic
def _edit_plan(
    data: DataSet, by: Actor, edit: Callable[[Plan | None], Plan], looked_at: Mapping[str, Any] | None = None
) -> None:
    """Without `looked_at`, which gives new findings by column, all the findings are dropped as stale."""
    lock_as_admin(data.checklist_id, by)
    now = DataSet.objects.select_for_update().get(pk=data.pk)
    now.require_rows()
    data.plan = now.plan | {"choices": edit(plan_of(now)).plain()}
    if (findings := data.plan.pop("findings", None)) is not None and looked_at is not None:
        data.plan["findings"] = [looked_at.get(each["name"], each) for each in findings]
    DataSet.objects.filter(pk=data.pk).update(plan=data.plan)
    if data.plan["choices"] != now.plan.get("choices"):
        audit.record("data_set.plan_changed", target=data, by=by, scope=data.checklist_id)
