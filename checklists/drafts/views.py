"""The draft's page, and the ways to change it."""

import functools
from typing import Any

import numpy as np
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.refusals import Refused, shown_on
from checklists.access import MemberRequest, members_only
from checklists.assessments.sheet import live_reply, sheet
from checklists.cards.actions import propose_card
from checklists.cards.display import band_rows, item_rows, reach_of
from checklists.drafts import arranging
from checklists.drafts.actions import edit_draft
from checklists.drafts.pasting import PasteForm, with_pasted
from checklists.editing.page import Edit, edit_part, unless_changed
from checklists.editing.parts import PARTS, ItemPart, Part
from checklists.models import Checklist, Role
from checklists.models.scorecard import card_in, program_in
from scoring.card import changed
from scoring.program import Program, compile_card
from scoring.program.reweigh import ready_to_weigh, to_hundred


@functools.lru_cache(maxsize=32)
def _laid_out(text: str, link: str, _language: str) -> dict[str, Any]:
    card = card_in(text)
    rows = [row | {"seen": ItemPart(row["item"].key).fingerprint(card)} for row in item_rows(card)]
    reach = reach_of(card)
    return {
        "card": card,
        "rows": rows,
        "items": render_to_string("checklists/drafts/items.html", {"rows": rows, "link": link}),
        "reach": reach,
        "bands": band_rows(card, None if isinstance(reach, str) else reach),
    }


@functools.lru_cache(maxsize=32)
def _is_copy(draft_text: str, published_text: str) -> bool:
    return changed(card_in(published_text), version=None) == card_in(draft_text)


@functools.lru_cache(maxsize=32)
def _to_try(text: str) -> Program:
    """The draft's program. Until it has its points, every item weighs about the same."""
    if card_in(text).has_points:
        return program_in(text)
    ready = ready_to_weigh(card_in(text))
    points = np.array(ready.card.slots)
    for group in ready.groups:
        points[group.slots] /= np.ptp(group.full_reach) or 1
    return compile_card(to_hundred(ready, points))


def _save(request: MemberRequest, checklist: Checklist, edit: Edit) -> None:
    link = checklist.draft.card.risk or checklist.draft.card.estimate
    card = edit_draft(checklist_id=checklist.pk, edit=edit, by=request.user).card
    if link and not (card.risk or card.estimate):
        lost = _(
            "The points changed, so the draft no longer predicts “%(outcome)s”. "
            "Its link had intercept %(a)g and slope %(b)g."
        )
        messages.warning(request, lost % {"outcome": link.outcome, "a": link.intercept, "b": link.slope})


def _edit(request: MemberRequest, checklist: Checklist, part: Part) -> HttpResponse:
    save = functools.partial(_save, request, checklist)
    back = reverse("checklists:draft", args=[checklist.pk])
    return edit_part(request, card=checklist.draft.card, part=part, save=save, back=back, tab="draft")


@members_only(Role.ADMIN)
def draft(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    form = PasteForm(request.POST or None)
    if form.is_valid():
        with shown_on(form, "lines"):
            _save(request, checklist, lambda card: with_pasted(card, form.cleaned_data["lines"]))
            return redirect("checklists:draft", checklist.pk)
    link = reverse("checklists:edit_item", args=[checklist.pk])
    context = _laid_out(checklist.draft.text, link, get_language()) | {"form": form, "checklist": checklist}
    current = checklist.current
    context["is_published"] = current and _is_copy(checklist.draft.text, current.text)
    context["is_behind"] = (
        current and current.published_at and current.published_at > checklist.draft.saved_at
    )
    return render(request, "checklists/drafts/draft.html", context)


@members_only(Role.ADMIN)
def edit_item(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    key = request.GET.get("key", "")
    if key and request.method != "POST" and key not in checklist.draft.card.by_key:
        raise Refused(_("This item is no longer in the draft."))
    return _edit(request, checklist, ItemPart(key))


@members_only(Role.ADMIN)
def edit_other(request: MemberRequest, checklist: Checklist, part: str) -> HttpResponse:
    if part not in PARTS:
        raise Http404
    return _edit(request, checklist, PARTS[part])


@members_only(Role.ADMIN)
@require_POST
def arrange(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    if "remove" in request.POST:
        seen, _space, key = request.POST["remove"].partition(" ")
        _save(
            request, checklist, unless_changed(ItemPart(key), seen, lambda card: arranging.without(card, key))
        )
    else:
        key = request.POST.get("up") or request.POST.get("down", "")
        _save(request, checklist, lambda card: arranging.moved(card, key, -1 if "up" in request.POST else 1))
    return redirect("checklists:draft", checklist.pk)


@members_only(Role.ADMIN)
def preview(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    program = _to_try(checklist.draft.text)
    if request.method == "POST":
        return live_reply(request, program)
    context = {"sheet": sheet(program, request.path), "stand_ins": not checklist.draft.card.has_points}
    return render(request, "checklists/drafts/preview.html", context)


@members_only(Role.ADMIN)
@require_POST
def propose(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    return redirect(propose_card(checklist_id=checklist.pk, card=checklist.draft.card, by=request.user))
