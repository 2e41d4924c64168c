"""The pages of a checklist's scorecards."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from checklists.access import MemberRequest, members_only
from checklists.models import Checklist


@members_only()
def card(request: MemberRequest, checklist: Checklist, card: UUID) -> HttpResponse:
    return render(
        request, "checklists/base.html", {"scorecard": get_object_or_404(checklist.scorecards, pk=card)}
    )
