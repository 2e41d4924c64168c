"""A derived card with its report, and what can be done with it."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from checklists.access import MemberRequest, members_only
from checklists.models import Checklist, Draft, Role
from checklists.templatetags.figures import points
from outcomes.derivation import actions
from outcomes.derivation.kinds import DERIVE
from outcomes.models import Run
from outcomes.runs.views import finished_run
from scoring.card import Item
from scoring.card.wording import answer_rows
from scoring.derivation.notes import summary
from scoring.derivation.plan import Plan, make_plan
from scoring.derivation.summary import HELD_OUT, difference, measure, shown
from scoring.errors import BadInput


@members_only(Role.ADMIN)
def result(request: MemberRequest, checklist: Checklist, run: UUID) -> HttpResponse:
    done, trouble = finished_run(checklist, run, DERIVE), ""
    built = done.result["derivation"]
    decisions = {
        each["column"]: decision
        for at, each in enumerate(built["reversals"])
        if (decision := request.POST.get(f"reversal-{at}")) in ("accept", "prevent")
    }
    if request.method == "POST":
        try:
            return _act(request, done, decisions)
        except BadInput as refusal:
            trouble = str(refusal)
    card, plan = actions.card_of(done), make_plan(done.settings)
    verdict, how_built, *sections = done.document["sections"]
    items = card.by_key
    context = {
        "run": done,
        "data": done.data,
        "plan": plan,
        "card": card,
        "items": [(item, _answers(item, items)) for item in card.items if item.is_scored],
        "built": built,
        "accuracy": shown(built["accuracy"], built),
        "measure": measure(built),
        "reversals": [each | {"decision": decisions.get(each["column"])} for each in built["reversals"]],
        "cautions": [
            each for each in built["cautions"] if all(each != r["text"] for r in built["reversals"])
        ],
        "sizes": [row | {"shown": shown(row["accuracy"], built)} for row in built["by_size"]],
        "size_chart": [block for block in how_built["blocks"] if block["type"] == "chart"],
        "alternatives": _alternatives(built),
        "sections": [verdict, *sections],
        "summary": summary(built, plan),
        "held_out": HELD_OUT.format(folds=built["folds"]),
        "draft": Draft.objects.get(pk=checklist.pk),
        "trouble": trouble,
    }
    return render(request, "outcomes/derivation/result.html", context)


def _answers(item: Item, items: dict[str, Item]) -> list[tuple[str, str]]:
    return [(label, points(earned)) for label, earned in answer_rows(item, items)]


def _alternatives(built: dict[str, Any]) -> list[dict[str, Any]]:
    rows = built["alternatives"]
    described = [
        row | {"words": difference(row, rows[0]), "shown": shown(row["accuracy"], built)} for row in rows
    ]
    return described if len(rows) > 1 else []


def _act(request: MemberRequest, run: Run, decisions: dict[str, str]) -> HttpResponse:
    posted, by = request.POST, request.user
    if "panel" in posted:
        actions.hand_to_panel(run=run, seen_revision=_whole(posted, "revision"), by=by)
        messages.success(
            request, _("The card is now the draft. Reword its items, then open a round of voting.")
        )
        return redirect("checklists:draft", run.checklist_id)
    if "items" in posted or "alternative" in posted:
        change = {"alternative": 0} | {
            name: _whole(posted, name) for name in ("items", "alternative") if name in posted
        }
        return redirect(actions.build_again(run=run, edit=lambda plan: plan.but(**change), by=by))
    if not actions.needs_rebuilding(run, decisions):
        return redirect(actions.propose_derived(run=run, decisions=decisions, by=by))

    def decided(plan: Plan) -> Plan:
        changes: dict[str, dict[str, Any]] = {name: {"reversal": each} for name, each in decisions.items()}
        for name in (name for name, each in decisions.items() if each == "prevent"):
            changes[name]["forced"] = False
        return plan.with_columns(changes).but(alternative=0)

    messages.info(
        request, _("Your decisions change the card, so it is built again. Look at it before proposing.")
    )
    return redirect(actions.build_again(run=run, edit=decided, by=by))


def _whole(posted: QueryDict, name: str) -> int:
    typed = posted.get(name, "")
    return int(typed) if typed.isdecimal() and len(typed) < 10 else -1
