"""The pages of a checklist's scorecards."""

import functools
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.refusals import Refused
from checklists.access import MemberRequest, members_only
from checklists.cards import actions
from checklists.cards.display import band_rows, item_rows, ladder_rows
from checklists.cards.lineage import lineage
from checklists.drafts.actions import replace_draft
from checklists.editing.page import Edit, edit_part
from checklists.editing.parts import PARTS
from checklists.models import Checklist, Role, Scorecard
from checklists.models.scorecard import card_in, program_in
from scoring.card.compare import ABOUT, differences
from scoring.card.wording import describe
from scoring.formats import FORMATS
from scoring.formats.edition import origin


class PublishForm(forms.Form):
    revision = forms.IntegerField()
    version = forms.IntegerField()


def _find(request: MemberRequest, checklist: Checklist, card: UUID) -> Scorecard:
    """Only admins see a card before it is published."""
    visible = checklist.scorecards.filter(**{} if request.member.is_admin else {"version__isnull": False})
    return get_object_or_404(visible.select_related("published_by"), pk=card)


@functools.lru_cache(maxsize=32)
def _laid_out(text: str, link: str, _language: str) -> dict[str, Any]:
    program = program_in(text)
    card = program.card
    return {
        "card": card,
        "program": program,
        "origin": origin(card),
        "items": render_to_string("checklists/cards/items.html", {"rows": item_rows(card), "link": link}),
        "bands": band_rows(card, program),
        "ladder": ladder_rows(program),
        "flags": [(flag, describe(flag.when, card.by_key)) for flag in card.flags],
        "about": [(label, text) for name, label in ABOUT.items() if (text := getattr(card.about, name))],
    }


@functools.lru_cache(maxsize=32)
def _changes(earlier_text: str, earlier_name: str, text: str, _language: str) -> dict[str, Any]:
    changes = differences(card_in(earlier_text), card_in(text))
    table = render_to_string("checklists/cards/changes.html", {"changes": changes, "earlier": earlier_name})
    return {"count": len(changes), "table": table}


def _show(request: MemberRequest, checklist: Checklist, scorecard: Scorecard | None) -> HttpResponse:
    waiting = checklist.waiting_proposals() if request.member.is_admin else ()
    context = {
        "checklist": checklist,
        "versions": checklist.scorecards.exclude(version=None).defer("text").order_by("-version"),
        "proposals": [each for each in waiting if each != scorecard],
    }
    if scorecard is None:
        return render(request, "checklists/cards/none.html", context)
    link = reverse("checklists:item_history", args=[checklist.pk, scorecard.pk])
    context |= _laid_out(scorecard.text, link, get_language()) | {
        "scorecard": scorecard,
        "formats": FORMATS.values(),
    }
    if scorecard.version:
        earlier = checklist.scorecards.filter(version=scorecard.version - 1).first()
    else:
        earlier = checklist.current
        context |= {
            "to_accept": actions.to_accept(scorecard, earlier),
            "version": actions.next_version(checklist),
        }
    context |= {
        "earlier": earlier,
        "changes": earlier and _changes(earlier.text, str(earlier), scorecard.text, get_language()),
    }
    return render(request, "checklists/cards/card.html", context)


@members_only()
def cards(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    return _show(request, checklist, checklist.current)


@members_only()
def card(request: MemberRequest, checklist: Checklist, card: UUID) -> HttpResponse:
    return _show(request, checklist, _find(request, checklist, card))


@members_only()
def history(request: MemberRequest, checklist: Checklist, card: UUID) -> HttpResponse:
    scorecard = _find(request, checklist, card)
    item = scorecard.card.by_key.get(request.GET.get("key", scorecard.card.items[0].key))
    if item is None:
        raise Http404
    context = {"scorecard": scorecard, "item": item, "steps": lineage(scorecard, item.key)}
    return render(request, "checklists/cards/history.html", context)


@members_only(Role.ADMIN)
def edit(request: MemberRequest, checklist: Checklist, card: UUID, part: str) -> HttpResponse:
    scorecard = _find(request, checklist, card)
    if part not in ("bands", "wording"):
        raise Http404

    def save(change: Edit) -> None:
        actions.edit_proposal(scorecard=scorecard, edit=change, by=request.user)

    back = scorecard.get_absolute_url()
    return edit_part(request, card=scorecard.card, part=PARTS[part], save=save, back=back, tab="cards")


@members_only(Role.ADMIN)
@require_POST
def publish(request: MemberRequest, checklist: Checklist, card: UUID) -> HttpResponse:
    scorecard = _find(request, checklist, card)
    form = PublishForm(request.POST)
    try:
        if not form.is_valid():
            raise Refused(_("Look at the proposal again, then publish it."))
        scorecard.revision = form.cleaned_data["revision"]
        accepted, version = request.POST.getlist("accepted"), form.cleaned_data["version"]
        actions.publish_card(scorecard=scorecard, by=request.user, accepted=accepted, as_version=version)
        messages.success(request, _("Version %d is published. New assessments use it from now on.") % version)
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect(scorecard)


@members_only(Role.ADMIN)
@require_POST
def discard(request: MemberRequest, checklist: Checklist, card: UUID) -> HttpResponse:
    actions.discard_proposal(scorecard=_find(request, checklist, card), by=request.user)
    messages.success(request, _("The proposal is discarded."))
    return redirect("checklists:cards", checklist.pk)


@members_only(Role.ADMIN)
@require_POST
def revise(request: MemberRequest, checklist: Checklist, card: UUID) -> HttpResponse:
    scorecard = _find(request, checklist, card)
    seen = request.POST.get("revision", "")[:12]
    revision = int(seen) if seen.isdecimal() else 0
    replace_draft(checklist_id=checklist.pk, card=scorecard.card, revision=revision, by=request.user)
    return redirect("checklists:draft", checklist.pk)
