"""The list of one's checklists, starting one, and its settings."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from accounts.refusals import shown_on
from checklists import actions
from checklists.access import MemberRequest, may_start_checklists, members_only
from checklists.drafts.pasting import PasteForm, with_pasted
from checklists.models import Checklist, Role
from scoring.card import make_card


class NewForm(PasteForm):
    title = forms.CharField(
        label=_("Name"), max_length=200, help_text=_("For example: Risk of falls on the ward")
    )
    higher_is = forms.ChoiceField(choices=[("worse", "worse"), ("better", "better")])


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Checklist
        fields = ["name", "own_cases_only", "asks_estimate"]
        help_texts = {
            "own_cases_only": _("Admins always see every case."),
            "asks_estimate": _(
                "Once outcomes are known, the report compares those estimates with the score."
            ),
        }


def index(request: MemberRequest) -> HttpResponse:
    memberships = (
        request.user.memberships.order_by("checklist__name")
        .values("role", "checklist_id", "checklist__name", "checklist__current__version")
    )  # fmt: skip
    context = {"memberships": memberships, "may_start": may_start_checklists(request.user)}
    return render(request, "checklists/index.html", context)


def new(request: MemberRequest) -> HttpResponse:
    if not may_start_checklists(request.user):
        raise PermissionDenied
    form = NewForm(request.POST or None)
    if form.is_valid():
        with shown_on(form):
            data = form.cleaned_data
            card = make_card({"title": data["title"], "higher_is": data["higher_is"], "items": []})
            checklist = actions.create_checklist(card=with_pasted(card, data["lines"]), by=request.user)
            return redirect("checklists:draft", checklist.pk)
    return render(request, "checklists/new.html", {"form": form})


@members_only(Role.ADMIN)
def settings(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    form = SettingsForm(
        request.POST or None, initial=forms.model_to_dict(checklist, SettingsForm.Meta.fields)
    )
    if form.is_valid():
        actions.change_settings(checklist_id=checklist.pk, by=request.user, **form.cleaned_data)
        messages.success(request, _("The settings are saved."))
        return redirect("checklists:settings", checklist.pk)
    return render(request, "checklists/settings.html", {"form": form})
