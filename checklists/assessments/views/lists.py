"""Many assessments at once: the list, the worklist, the totals and the export."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.views.decorators.cache import never_cache

from checklists.access import MemberRequest, members_only
from checklists.assessments import queries
from checklists.assessments.actions import record_export
from checklists.assessments.export import assessment_frames, fhir_lines
from checklists.assessments.forms import WorklistForm
from checklists.assessments.ranking import ranking_for
from checklists.assessments.results import total_text
from checklists.assessments.rows import for_rows, rows_of
from checklists.assessments.spread import FEWEST_SHOWN, spread_of
from checklists.assessments.views.records import PER_PAGE, id_in
from checklists.models import Assessment, Checklist, Role, Scorecard
from checklists.uploads.responses import attachment, csv_response

USUAL_SHARE = 15


def _versions(request: MemberRequest, checklist: Checklist) -> dict[str, Any]:
    """The published versions, newest first, and the id of the card that the address asks for, if any."""
    published = checklist.scorecards.exclude(version=None).order_by("-version")
    ids = {str(version): key for version, key in published.values_list("version", "pk")}
    if (asked := request.GET.get("version")) and asked not in ids:
        raise Http404
    return {"versions": list(ids), "card_id": ids.get(asked or "")}


@never_cache
@members_only()
def assessments(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    if not request.member.can_assess:
        return redirect("checklists:totals", checklist.pk)
    context = _versions(request, checklist)
    visible, text = queries.visible_to(request.member), request.GET.get("q", "").strip()[:100]
    found = queries.search(request.member, text) if text else None
    listed = found.assessments if found else visible
    if card_id := context["card_id"]:
        listed = listed.filter(scorecard=card_id) if found else queries.on_card(request.member, card_id)
    if (key := id_in(request.GET, "before")) and (last := visible.filter(pk=key).only("assessed_at").first()):
        listed = queries.before(listed, last.assessed_at, last.pk)
    page = list(for_rows(listed).order_by("-assessed_at", "-id")[: PER_PAGE + 1])
    context |= {
        "found": found,
        "rows": rows_of(page[:PER_PAGE]),
        "older": page[PER_PAGE - 1].pk if len(page) > PER_PAGE else None,
        "only_own": queries.sees_only_own(request.member),
    }
    return render(request, "checklists/assessments/list.html", context)


@never_cache
@members_only(Role.ASSESSOR)
def worklist(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    if not checklist.current_id:
        return render(request, "checklists/assessments/unpublished.html")
    context = _versions(request, checklist)
    scorecard = Scorecard.objects.get(pk=context["card_id"] or checklist.current_id)
    form = WorklistForm(request.GET)
    share = (form.is_valid() and form.cleaned_data["share"]) or USUAL_SHARE
    ranking = ranking_for(request.member, scorecard)
    page = Paginator(ranking, PER_PAGE).get_page(request.GET.get("page"))
    cut = ranking.cut(share) if ranking else None
    ranked: list[Assessment] = list(page)
    rows = rows_of(ranked + (ranking.unranked(10) if page.number == 1 else []))
    context |= {
        "scorecard": scorecard,
        "share": share,
        "page": page,
        "cut": cut,
        "cut_total": cut and total_text(scorecard.program, cut.total),
        "ranked": [(row, *ranking.place_of(row.assessment.total)) for row in rows[: len(ranked)]],
        "unranked": rows[len(ranked) :],
        "without_total": ranking.without_total,
    }
    return render(request, "checklists/assessments/worklist.html", context)


@members_only()
def totals(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    if not checklist.current_id:
        return render(request, "checklists/assessments/unpublished.html")
    context = _versions(request, checklist)
    scorecard = Scorecard.objects.get(pk=context["card_id"] or checklist.current_id)
    sees_all = request.member.can_assess and not queries.sees_only_own(request.member)
    fewest = 1 if sees_all else FEWEST_SHOWN
    context |= {"scorecard": scorecard, "spread": spread_of(scorecard, fewest=fewest), "fewest": fewest}
    return render(request, "checklists/assessments/totals.html", context)


@never_cache
@members_only(Role.ADMIN)
def export(request: MemberRequest, checklist: Checklist) -> StreamingHttpResponse:
    chosen = queries.visible_to(request.member)
    if card_id := _versions(request, checklist)["card_id"]:
        chosen = queries.on_card(request.member, card_id)
    record_export(checklist=checklist, by=request.user)
    name = f"{slugify(checklist.name) or 'checklist'}-assessments"
    if "fhir" not in request.GET:
        return csv_response(assessment_frames(checklist, chosen), f"{name}.csv")
    headers = attachment(f"{name}.ndjson")
    return StreamingHttpResponse(fhir_lines(checklist, chosen), "application/fhir+ndjson", headers=headers)
