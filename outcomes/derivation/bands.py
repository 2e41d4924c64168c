"""The page of one column: its bands with their evidence, and merging, splitting and moving them."""

from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from accounts.refusals import Refused
from checklists.access import MemberRequest, members_only
from checklists.models import Checklist, Role
from outcomes.derivation import actions
from outcomes.derivation.forms import SUGGESTED, is_changed
from outcomes.derivation.picture import picture_of
from outcomes.derivation.state import data_of, plan_of, survey_column
from outcomes.models import DataSet
from scoring.derivation import editing
from scoring.derivation.plan import Plan
from scoring.derivation.survey import banding_sample
from scoring.errors import BadInput
from scoring.numbers import read_number


@members_only(Role.ADMIN)
def column(request: MemberRequest, checklist: Checklist, data: UUID, position: int) -> HttpResponse:
    cases = data_of(checklist, data)
    if not (plan := plan_of(cases)):
        return redirect("outcomes:derive_outcome", checklist.pk, data)
    if position >= len(cases.columns) or (name := cases.columns[position]) == plan.outcome:
        raise Http404
    trouble = ""
    if request.method == "POST":
        try:
            changes = {name: _changes(request.POST, cases, plan, name)}
            actions.change_columns(data=cases, changes=changes, by=request.user)
            return redirect(request.path)
        except BadInput as refusal:
            trouble = str(refusal)
    surveyed = survey_column(cases, plan, name)
    others = [at for at, other in enumerate(cases.columns) if at > position and other != plan.outcome]
    context = {
        "data": cases,
        "plan": plan,
        "finding": surveyed.findings[0],
        "own": plan.column(name),
        "by_hand": is_changed(plan.column(name)),
        "next": others[0] if others else None,
        "trouble": trouble,
        **picture_of(surveyed, plan, request.POST),
    }
    return render(request, "outcomes/derivation/bands.html", context)


def _changes(posted: QueryDict, cases: DataSet, plan: Plan, name: str) -> dict[str, Any]:
    """The form holds the bands as its author saw them, so a merge or split acts on those."""
    if "reset" in posted:
        return SUGGESTED
    if "rules" in posted:
        rules: dict[str, Any] = {"direction": posted.get("direction", "")}
        return rules | ({"special": _listed(posted["special"])} if "special" in posted else {})
    if "keywords" in posted:
        return {
            "keywords": [words for line in str(posted["keywords"]).splitlines() if (words := _listed(line))]
        }
    seen = _as_seen(posted)
    if (step := next((step for step in ("merge", "split") if step in posted), None)) is None:
        return seen
    surveyed = survey_column(cases, plan.with_columns({name: seen}), name)
    if not (str(posted[step]).isdecimal() and surveyed.terms and not surveyed.terms[0].condition):
        raise Refused(_("There is no such band."))
    term, band = surveyed.terms[0], int(str(posted[step])[:6])
    if step == "merge":
        return editing.merged(term, band)
    return editing.split(term, band, banding_sample(surveyed.sample, plan))


def _as_seen(posted: QueryDict) -> dict[str, Any]:
    if "answer" not in posted:
        return {"edges": sorted({read_number(edge) for edge in posted.getlist("edge") if edge.strip()})}
    groups: dict[float, list[str]] = {}
    for answer, group in zip(posted.getlist("answer"), posted.getlist("group"), strict=False):
        groups.setdefault(read_number(group), []).append(answer)
    return {"groups": [groups[number] for number in sorted(groups)]}


def _listed(text: Any) -> list[str]:
    return [part.strip() for part in str(text).split(",") if part.strip()]
