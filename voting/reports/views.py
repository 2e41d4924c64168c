from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from checklists.access import MemberRequest, members_only
from checklists.models import Checklist, Role
from checklists.uploads.responses import attachment
from voting.reports.bundle import bundle_of
from voting.reports.study import study_report


@members_only(Role.ADMIN)
@require_safe
def report(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    return _download(study_report(checklist), "application/pdf", checklist, "study-report.pdf")


@members_only(Role.ADMIN)
@require_safe
def bundle(request: MemberRequest, checklist: Checklist, round: UUID) -> HttpResponse:
    round_ = get_object_or_404(checklist.rounds, pk=round)
    content = bundle_of(round_, request.GET.get("method", ""))
    return _download(content, "application/json", checklist, f"round-{round_.number}-bundle.json")


def _download(content: bytes | str, media_type: str, checklist: Checklist, ending: str) -> HttpResponse:
    name = f"{slugify(str(checklist))[:60] or 'panel'}-{ending}"
    return HttpResponse(content, content_type=media_type, headers=attachment(name))
