"""A checklist's home: where it stands on the path from draft to recalibration, and the next step."""

from django.http import HttpResponse
from django.shortcuts import render

from checklists.access import MemberRequest, members_only
from checklists.models import Checklist


@members_only()
def home(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    return render(request, "checklists/base.html")
