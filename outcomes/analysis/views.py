"""The validation report, the recalibration page and the cut-off chooser."""

from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.refusals import shown_on
from checklists.access import MemberRequest, members_only
from checklists.models import Checklist, Role
from outcomes.analysis import actions
from outcomes.analysis.cutoff_form import CutoffForm
from outcomes.analysis.kinds import RECALIBRATE, VALIDATE
from outcomes.models import Run
from outcomes.runs.views import finished_run
from scoring.card.wording import band_ranges
from scoring.validation.cutoffs import cutoff_blocks, cutoff_words


@members_only(Role.ADMIN)
def report(request: MemberRequest, checklist: Checklist, run: UUID) -> HttpResponse:
    found = finished_run(checklist, run, VALIDATE)
    return render(request, "outcomes/analysis/report.html", _shown(found))


@members_only(Role.ADMIN)
def recalibration(request: MemberRequest, checklist: Checklist, run: UUID) -> HttpResponse:
    found = finished_run(checklist, run, RECALIBRATE)
    items = found.result.get("items", [])
    decided = found.settings["decisions"]
    offered = [name for name in ("link", "points") if f"card-{name}.json" in found.files]
    context = {
        "offered": sorted(offered, key=lambda name: name != found.result["recommended"]),
        "turned": [
            item | {"decision": decided.get(item["key"])}
            for item in items
            if item["reversed"] or item["key"] in decided
        ],
        "disputed": [item for item in items if item["disagrees"] or item["reversed"]],
        "agreed": [item for item in items if not (item["disagrees"] or item["reversed"])],
        "decisions": [
            ("accept", _("Accept"), _("The item counts the other way round.")),
            ("zero", _("Hold at zero"), _("It is still asked, but earns no points.")),
            ("drop", _("Drop"), _("It leaves the card.")),
        ],
    }
    return render(request, "outcomes/analysis/recalibration.html", _shown(found) | context)


@members_only(Role.ADMIN)
@require_POST
def recalibrate(request: MemberRequest, checklist: Checklist, run: UUID) -> HttpResponse:
    found = finished_run(checklist, run, VALIDATE, RECALIBRATE)
    sent = request.POST.dict()
    decisions = {name.removeprefix("decide#"): sent[name] for name in sent if name.startswith("decide#")}
    method = sent.get("method", found.settings["method"])
    return redirect(
        actions.start_recalibration(run=found, method=method, decisions=decisions, by=request.user)
    )


@members_only(Role.ADMIN)
@require_POST
def propose(request: MemberRequest, checklist: Checklist, run: UUID) -> HttpResponse:
    found = finished_run(checklist, run, RECALIBRATE)
    return redirect(actions.propose_from(run=found, which=request.POST.get("card", ""), by=request.user))


@members_only(Role.ADMIN)
@require_POST
def send_back(request: MemberRequest, checklist: Checklist, run: UUID) -> HttpResponse:
    found = finished_run(checklist, run, RECALIBRATE)
    return redirect(actions.send_to_panel(run=found, keys=request.POST.getlist("item"), by=request.user))


@members_only(Role.ADMIN)
def cutoff(request: MemberRequest, checklist: Checklist, run: UUID) -> HttpResponse:
    found = finished_run(checklist, run, VALIDATE, RECALIBRATE)
    which = "points" if request.GET.get("card") == "points" else "link"
    is_kept = found.kind == RECALIBRATE.name and which == "link"
    if not (counts := found.result.get("link_counts" if is_kept else "counts")):
        raise Http404
    card = actions.card_of(found, which)
    form = CutoffForm(request.POST or request.GET, counts, wanted=found.settings["wanted"])
    context: dict[str, Any] = {"run": found, "form": form, "which": which}
    if form.is_valid():
        context |= {"words": cutoff_words(form.choice), "blocks": cutoff_blocks(form.choice)}
        if "propose" in request.POST:
            with shown_on(form):
                return redirect(
                    actions.propose_from(
                        run=found, which=which, by=request.user, cutoff=form.choice, labels=form.labels
                    )
                )
    if "HX-Request" in request.headers:
        return render(request, "outcomes/analysis/cutoff_result.html", context)
    context["bands"] = list(zip(card.bands, band_ranges(card), strict=True))
    return render(request, "outcomes/analysis/cutoff.html", context)


def _shown(run: Run) -> dict[str, Any]:
    first, *rest = run.document["sections"]
    return {
        "run": run,
        "first": first,
        "findings": [
            block for block in first["blocks"] if block["type"] != "chart" and not block.get("next_step")
        ],
        "charts": [block for block in first["blocks"] if block["type"] == "chart"],
        "next_step": run.result.get("next_step", {}).get("text", ""),
        "sections": rest,
    }
