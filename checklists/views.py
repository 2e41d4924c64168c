"""The list of one's checklists, starting one, its settings and its audit trail."""

from django.http import HttpResponse
from django.shortcuts import render

from checklists.access import MemberRequest


def index(request: MemberRequest) -> HttpResponse:
    return render(request, "base.html")
