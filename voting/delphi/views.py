"""Between rounds: moderating the comments, and settling the list of items."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from accounts.refusals import shown_on
from checklists.access import MemberRequest, members_only
from checklists.models import Checklist, Role
from voting.ballots.actions import LONGEST_ANSWER
from voting.delphi import items as edits
from voting.delphi.actions import moderate_comments
from voting.kinds import sheet_of
from voting.models import Round

PER_PAGE = 50


class WordingForm(forms.Form):
    """One item ticked is reworded, several are merged, and with none a new item is added."""

    keys = forms.MultipleChoiceField(required=False)
    label = forms.CharField(label=_("New wording"), max_length=500)
    reason = forms.CharField(
        label=_("Reason"),
        help_text=_("The experts see it in the next round."),
        max_length=1000,
        required=False,
    )
    suggestion = forms.UUIDField(required=False)

    def __init__(self, data: QueryDict | None, keys: list[str]) -> None:
        super().__init__(data)
        field: Any = self.fields["keys"]
        field.choices = [(key, key) for key in keys]


@members_only(Role.ADMIN)
def comments(request: MemberRequest, checklist: Checklist, round: UUID) -> HttpResponse:
    round_ = get_object_or_404(checklist.rounds, pk=round)
    listed = round_.comments.exclude(key="").order_by("key", "id")
    page = Paginator(listed, PER_PAGE).get_page(request.GET.get("page"))
    if request.method == "POST":
        posted = request.POST
        wordings = {
            c.pk: posted[str(c.pk)].replace("\0", "")[:LONGEST_ANSWER] for c in page if str(c.pk) in posted
        }
        shown = {key for key in wordings if "all" in posted or str(key) in posted.getlist("shown")}
        moderate_comments(round_=round_, wordings=wordings, shown=shown, by=request.user)
        messages.success(request, _("The comments are saved."))
        return redirect(f"{request.path}?page={page.next_page_number()}" if page.has_next() else round_)
    labels = {question.key: question.label for question in sheet_of(round_).questions}
    context = {"round": round_, "page": page, "comments": [(each, labels[each.key]) for each in page]}
    return render(request, "voting/delphi/comments.html", context)


@members_only(Role.ADMIN)
def items(request: MemberRequest, checklist: Checklist, round: UUID) -> HttpResponse:
    round_ = get_object_or_404(checklist.rounds, pk=round)
    verdicts, present = (
        edits.verdicts_of(round_),
        [item for item in checklist.draft.card.items if item.is_scored],
    )
    if "apply" in request.POST:
        added, dropped = edits.apply_verdicts(
            round_=round_, drop_undecided="undecided" in request.POST, by=request.user
        )
        words = _("The draft now follows the panel: %(added)d added, %(dropped)d taken out.")
        messages.success(request, words % {"added": added, "dropped": dropped})
        return redirect(request.path)
    form = WordingForm(request.POST or None, [item.key for item in present])
    if form.is_valid():
        with shown_on(form):
            _reword(request, round_, **form.cleaned_data)
            return redirect(request.path)
    context = {
        "round": round_,
        "form": form,
        "ticked": request.POST.getlist("keys"),
        "items": [
            (
                item,
                rated["verdict"]
                if (rated := verdicts.get(item.key)) and rated["label"] == item.label
                else "",
            )
            for item in present
        ],
        "page": Paginator(round_.comments.filter(key="").order_by("text", "id"), PER_PAGE).get_page(
            request.GET.get("page")
        ),
        "history": checklist.item_changes.select_related("round").defer("round__text", "round__rules"),
    }
    return render(request, "voting/delphi/items.html", context)


def _reword(
    request: MemberRequest, round_: Round, keys: list[str], label: str, reason: str, suggestion: UUID | None
) -> None:
    change: dict[str, Any] = {"round_": round_, "label": label, "reason": reason, "by": request.user}
    if len(keys) > 1:
        edits.merge_items(keys=keys, **change)
    elif keys:
        edits.reword_item(key=keys[0], **change)
    else:
        suggested = round_.comments.filter(key="", pk=suggestion).first() if suggestion else None
        edits.add_item(suggestion=suggested, **change)
    messages.success(request, _("The draft is changed."))
