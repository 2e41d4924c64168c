"""The pages on which a round is set up or amended."""

from uuid import UUID, uuid4

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from accounts.refusals import Refused, shown_on
from checklists.access import MemberRequest, lock_as_admin, members_only
from checklists.models import Checklist, Role
from voting.delphi.items import rejected_in_draft
from voting.experts.actions import add_experts
from voting.experts.views import report_repeats
from voting.kinds import KINDS, sheet_of
from voting.kinds.base import Plain, RulesForm
from voting.kinds.cutoffs import CutoffCases
from voting.models import Expert, Panel, Round
from voting.rounds import actions
from voting.rounds.forms import AmendmentForm, CaseForm, RoundForm, rules_form

OFFERED = {name: kind for name, kind in KINDS.items() if kind.offered}


@members_only(Role.ADMIN)
def new_round(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    kind = request.POST.get("kind") or request.GET.get("kind", "")
    rules = {"source": card} if (card := request.GET.get("card")) and not request.POST else {}
    return _settings(request, checklist, None, kind if kind in OFFERED else next(iter(OFFERED)), rules)


@members_only(Role.ADMIN)
def edit_round(request: MemberRequest, checklist: Checklist, round: UUID) -> HttpResponse:
    round_ = get_object_or_404(checklist.rounds, pk=round)
    if round_.opened_at:
        return redirect(round_)
    return _settings(request, checklist, round_, round_.kind, round_.rules)


@members_only(Role.ADMIN)
def amend(request: MemberRequest, checklist: Checklist, round: UUID) -> HttpResponse:
    round_ = get_object_or_404(checklist.rounds, pk=round)
    posted = request.POST if request.method == "POST" else None
    form = AmendmentForm(posted, round_)
    rules = rules_form(round_.kind, posted, checklist, round_.rules) if KINDS[round_.kind].amendable else None
    if form.is_valid() and (rules is None or rules.is_valid()):
        with shown_on(form):
            new_rules = rules.rules() if rules else round_.rules
            actions.amend_round(round_=round_, rules=new_rules, by=request.user, **form.cleaned_data)
            messages.success(request, _("The amendment is recorded."))
            return redirect(round_)
    return render(request, "voting/rounds/amend.html", {"round": round_, "form": form, "rules": rules})


@members_only(Role.ADMIN)
def cases(request: MemberRequest, checklist: Checklist, round: UUID) -> HttpResponse:
    round_ = get_object_or_404(checklist.rounds, pk=round)
    sheet = sheet_of(round_)
    if round_.opened_at or not isinstance(sheet, CutoffCases):
        return redirect(round_)
    written = dict(zip((case.key for case in sheet.written), round_.rules.get("written", []), strict=True))
    if "drop" in request.POST:
        dropped = [case for key, case in written.items() if key == request.POST["drop"]]
        actions.change_written_cases(round_=round_, drop=dropped, by=request.user)
        return redirect(request.path)
    form = CaseForm(request.POST or None, sheet.program)
    if form.is_valid():
        with shown_on(form):
            if not form.typed():
                raise Refused(_("Answer the items as they would be for this case."))
            actions.change_written_cases(round_=round_, add=form.typed(), by=request.user)
            return redirect(request.path)
    return render(
        request, "voting/rounds/cases.html", {"round": round_, "form": form, "written": sheet.written}
    )


def _settings(
    request: MemberRequest, checklist: Checklist, round_: Round | None, kind: str, earlier: Plain
) -> HttpResponse:
    posted = request.POST if request.method == "POST" else None
    form, rules = RoundForm(posted, round_), rules_form(kind, posted, checklist, earlier)
    context: Plain = {
        "checklist": checklist,
        "round": round_,
        "form": form,
        "rules": rules,
        "kind": KINDS[kind],
    }
    if request.headers.get("HX-Request"):
        return render(request, "voting/rounds/rules.html", context)
    in_a_room = Panel.objects.filter(pk=checklist.pk).exclude(join_code="").exists()
    if form.is_valid() and rules.is_valid():
        with shown_on(form):
            saved = _save(request, checklist, round_, kind, form, rules)
            return redirect("voting:room", checklist.pk) if in_a_room and saved.opened_at else redirect(saved)
    context |= {
        "kinds": OFFERED,
        "rejected": None if round_ else rejected_in_draft(checklist),
        "in_a_room": in_a_room,
        "on_panel": Expert.objects.filter(panel=checklist.pk).serving().count(),
    }
    return render(request, "voting/rounds/settings.html", context)


@transaction.atomic
def _save(
    request: MemberRequest,
    checklist: Checklist,
    round_: Round | None,
    kind: str,
    form: RoundForm,
    rules: RulesForm,
) -> Round:
    """All or nothing, so that a refused form can simply be sent again."""
    by, key = request.user, form.cleaned_data["id"] or uuid4()
    lock_as_admin(checklist.pk, by)
    if not round_ and (twin := Round.objects.filter(pk=key).first()):
        if twin.checklist_id == checklist.pk:
            return twin
        key = uuid4()
    invitees = form.cleaned_data["experts"]
    repeats = len(invitees) - len(add_experts(checklist_id=checklist.pk, invitees=invitees, by=by))
    settings: Plain = form.settings() | {"rules": rules.rules(), "source": rules.cleaned_data.get("source")}
    if round_:
        actions.change_round(round_=round_, by=by, **settings)
    else:
        round_ = actions.prepare_round(checklist_id=checklist.pk, kind=kind, by=by, **settings, id=key)
    if "later" not in request.POST:
        actions.open_round(round_=round_, by=by)
    report_repeats(request, repeats)
    return round_
