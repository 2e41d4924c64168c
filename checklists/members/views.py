"""The list of members, and the page that an invitation opens."""

from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from accounts import links
from accounts.models import User
from accounts.refusals import shown_on
from accounts.signup import AccountForm, create_user, expect_sign_up, sign_in
from checklists.access import MemberRequest, members_only
from checklists.members import actions
from checklists.models import Checklist, Role

ROLES = [
    (Role.ASSESSOR, _("Fills in the scorecard and sees cases.")),
    (Role.VIEWER, _("Sees scorecards and totals across cases, but no single case.")),
    (Role.ADMIN, _("Edits, runs votes, publishes, analyses and invites.")),
]


class InvitationForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=Role)
    note = forms.CharField(label=_("Who is it for? (optional)"), max_length=200, required=False)


class RoleForm(forms.Form):
    user = forms.IntegerField(min_value=1, max_value=2**62)
    role = forms.TypedChoiceField(choices=Role.choices, coerce=Role)


@members_only(Role.ADMIN)
def members(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    form = InvitationForm(request.POST or None)
    link = None
    if form.is_valid():
        token = actions.invite_member(checklist_id=checklist.pk, by=request.user, **form.cleaned_data)
        link, form = links.site_link("checklists:join", token), InvitationForm()
    context = {
        "form": form,
        "link": link,
        "roles": ROLES,
        "members": checklist.members.select_related("user").order_by("user__name"),
        "invitations": actions.open_invitations().filter(checklist=checklist).order_by("expires_at"),
    }
    return render(request, "checklists/members/list.html", context)


@members_only(Role.ADMIN)
@require_POST
def change_role(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    form = RoleForm(request.POST)
    if form.is_valid():
        user_id, role = (
            form.cleaned_data["user"],
            None if "remove" in request.POST else form.cleaned_data["role"],
        )
        actions.change_role(checklist_id=checklist.pk, user_id=user_id, role=role, by=request.user)
        messages.success(request, _("The role is saved.") if role else _("The member is removed."))
        if user_id == request.user.pk and role != Role.ADMIN:
            return redirect("checklists:index")
    return redirect("checklists:members", checklist.pk)


@members_only(Role.ADMIN)
@require_POST
def revoke(request: MemberRequest, checklist: Checklist, invitation: UUID) -> HttpResponse:
    found = get_object_or_404(checklist.member_invitations, pk=invitation)
    actions.revoke_invitation(invitation=found, by=request.user)
    messages.success(request, _("The link no longer works."))
    return redirect("checklists:members", checklist.pk)


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = get_object_or_404(actions.open_invitations(), token_digest=links.digest(token))
    form = AccountForm(request.POST or None)
    if request.method == "POST" and isinstance(request.user, User):
        actions.accept_invitation(invitation=invitation, by=request.user)
        return redirect(invitation.checklist)
    if form.is_valid():
        with shown_on(form):
            with transaction.atomic():
                user = create_user(**form.cleaned_data)
                actions.accept_invitation(invitation=invitation, by=user)
            return sign_in(request, user, invitation.checklist.get_absolute_url())
    if settings.SOCIALACCOUNT_PROVIDERS:
        expect_sign_up(request)
    return render(request, "checklists/members/join.html", {"invitation": invitation, "form": form})
