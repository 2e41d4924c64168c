"""The first admin's welcome, and one's own account."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _

from accounts.actions import rename_account
from accounts.models import User
from accounts.refusals import shown_on
from accounts.signup import AccountForm, create_first_admin, first_admin_token, sign_in


class NameForm(forms.Form):
    name = forms.CharField(label=_("Your name"), max_length=150)


@login_not_required
def first_admin(request: HttpRequest, token: str) -> HttpResponse:
    if not constant_time_compare(token, first_admin_token() or ""):
        raise Http404
    form = AccountForm(request.POST or None)
    if form.is_valid():
        with shown_on(form):
            return sign_in(request, create_first_admin(**form.cleaned_data), "/")
    return render(request, "accounts/first_admin.html", {"form": form})


def account(request: HttpRequest) -> HttpResponse:
    user = request.user
    assert isinstance(user, User)
    form = NameForm(request.POST or None, initial={"name": user.name})
    if form.is_valid():
        rename_account(name=form.cleaned_data["name"], by=user)
        messages.success(request, _("Your name is saved."))
        return redirect("account")
    return render(request, "accounts/account.html", {"form": form})


def not_offered(request: HttpRequest) -> HttpResponse:
    raise Http404
