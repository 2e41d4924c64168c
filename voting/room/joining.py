"""Coming into the room, by its QR code or by typing its join code."""

from typing import Any

from django import forms
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from accounts.links import digest
from voting.ballots.access import no_such_link, with_device
from voting.ballots.forms import ConsentForm
from voting.experts.actions import open_rounds
from voting.models import Panel
from voting.room.actions import join_room, token_held_by

# Wrong codes allowed in ten minutes. A whole room may share one address, so that limit is far above what
# its typing mistakes reach. The QR code cannot be guessed, and works whatever these counts are.
WRONG_PER_DEVICE, WRONG_PER_ADDRESS, SECONDS = 10, 300, 600


class CodeForm(forms.Form):
    code = forms.CharField(
        label=_("Join code"),
        max_length=20,
        widget=forms.TextInput({"class": "join-code", "autocomplete": "off", "autocapitalize": "characters"}),
    )

    def clean_code(self) -> str:
        return "".join(filter(str.isalnum, self.cleaned_data["code"])).upper() or "-"


class JoinForm(ConsentForm):
    name = forms.CharField(
        label=_("Your name"),
        max_length=150,
        help_text=_("So that the chair can let you in. It is never shown beside your votes."),
        widget=forms.TextInput({"autocomplete": "name"}),
    )
    group = forms.ChoiceField(label=_("Your group"), required=False)

    def __init__(self, *args: Any, panel: Panel) -> None:
        super().__init__(*args, checklist_id=panel.pk, already=[])
        del self.fields["private_email"]
        groups = sorted(panel.experts.exclude(group="").values_list("group", flat=True).distinct())
        field: Any = self.fields["group"]
        field.choices = [("", _("None of these")), *zip(groups, groups, strict=True)]
        if not groups:
            del self.fields["group"]


@with_device
def enter_code(request: HttpRequest, device: str) -> HttpResponse:
    form, status = CodeForm(request.POST or None), 200
    if form.is_valid():
        limits = {
            f"join:device:{digest(device)}": WRONG_PER_DEVICE,
            f"join:address:{digest(request.META.get('REMOTE_ADDR', ''))}": WRONG_PER_ADDRESS,
        }
        wrong = cache.get_many(limits)
        if any(wrong.get(key, 0) >= limit for key, limit in limits.items()):
            form.add_error("code", _("Too many wrong codes. Scan the QR code, or try again in ten minutes."))
            status = 429
        elif panel := Panel.objects.filter(join_code=form.cleaned_data["code"]).first():
            return redirect("voting:join", panel.join_token)
        else:
            cache.set_many({key: wrong.get(key, 0) + 1 for key in limits}, SECONDS)
            form.add_error("code", _("No session has that code. Check it against the screen."))
    return render(request, "voting/room/code.html", {"form": form}, status=status)


@with_device
def join(request: HttpRequest, token: str, device: str) -> HttpResponse:
    panel = Panel.objects.select_related("checklist").filter(join_token=token).first()
    if not panel:
        return no_such_link(request)
    if held := token_held_by(panel, device):
        return redirect("voting:home", held)
    form = JoinForm(request.POST if request.method == "POST" else None, panel=panel)
    if form.is_valid():
        details = {name: value for name, value in form.cleaned_data.items() if name != "consent"}
        return redirect("voting:home", join_room(panel=panel, device=device, **details))
    small = open_rounds(panel.pk).filter(small_panel=True).exists()
    return render(request, "voting/expert/consent.html", {"form": form, "panel": panel, "small_panel": small})
