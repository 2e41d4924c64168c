"""The page on which admins make and revoke tokens."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.links import site_link
from checklists.access import MemberRequest, members_only
from checklists.models import Checklist, Role
from weighin.api.tokens import create_token, revoke_token
from weighin.models import ApiToken

_MEANINGS = {
    Role.VIEWER: _("Reads cards and scores cases. Nothing is saved."),
    Role.ASSESSOR: _("Also saves and reads assessments, and records outcomes."),
    Role.ADMIN: _("Also exports all assessments, and reads the results of votes and analyses."),
}


class TokenForm(forms.ModelForm):
    class Meta:
        model = ApiToken
        fields = ["name", "role"]


@never_cache
@members_only(Role.ADMIN)
def tokens(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        secret = create_token(checklist_id=checklist.pk, by=request.user, **form.cleaned_data)
        form = TokenForm()
    context = {
        "form": form,
        "secret": secret,
        "address": site_link("api:checklist"),
        "roles": _MEANINGS.items(),
        "tokens": ApiToken.objects.filter(member__checklist=checklist)
        .select_related("member__user")
        .order_by("created_at"),
    }
    return render(request, "weighin/api_tokens.html", context)


@members_only(Role.ADMIN)
@require_POST
def revoke(request: MemberRequest, checklist: Checklist, api_token: UUID) -> HttpResponse:
    revoke_token(
        token=get_object_or_404(ApiToken, member__checklist=checklist, pk=api_token), by=request.user
    )
    messages.success(request, _("The token is revoked, and no longer works."))
    return redirect("api_tokens", checklist.pk)
