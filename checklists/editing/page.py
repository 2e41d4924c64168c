"""The page that edits one part of a card."""

import functools
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from accounts.refusals import Refused
from checklists.cards.display import band_rows, item_rows, reach_of
from checklists.editing.boxes import Box, nest, rearrange
from checklists.editing.items import KINDS
from checklists.editing.parts import ItemPart, Part
from scoring.card import Card, Item, make_card
from scoring.card.compare import outline
from scoring.errors import BadInput
from scoring.program import Program

Edit = Callable[[Card], Card]


class Collision(Refused):
    """Someone else changed the same part first. It carries the card as they left it."""

    def __init__(self, card: Card) -> None:
        super().__init__(
            _("Someone else changed this while you were editing it. Nothing is overwritten yet.")
        )
        self.card = card


def unless_changed(part: Part, seen: str, edit: Edit) -> Edit:
    def checked(card: Card) -> Card:
        if part.fingerprint(card) != seen:
            raise Collision(card)
        return edit(card)

    return checked


def edit_part(
    request: HttpRequest, *, card: Card, part: Part, save: Callable[[Edit], object], back: str, tab: str
) -> HttpResponse:
    """Show the form, preview it, rearrange its rows, or hand `save` the edit and go `back`."""
    posted = request.method == "POST"
    form = nest(request.POST) if posted else part.form(part.stored(card))
    box = Box(form)
    seen = box["seen"].typed if posted else part.fingerprint(card)
    context: dict[str, Any] = {"part": part, "back": back, "tab": tab, "kinds": KINDS, "card": card}
    if box["move"].typed == "preview":
        return render(request, "checklists/editing/preview.html", context | _preview(part, box, card))
    if box["move"]:
        rearrange(form, box["move"].typed)
    elif posted:
        try:
            save(unless_changed(part, seen, lambda now: part.applied(box, now)))
            return redirect(request.path if "another" in form else back)
        except Collision as collision:
            # Saving again is now a decision, made with the other version in view.
            card = collision.card
            seen = part.fingerprint(card)
            place = part.key if isinstance(part, ItemPart) else None
            theirs = [line for line in outline(card) if (line.part, line.item) == (part.name, place)]
            context |= {"card": card, "error": str(collision), "collided": True, "theirs": theirs}
        except BadInput as refusal:
            context["error"] = str(refusal)
    part.complete(form)
    context |= {"form": box, "seen": seen, **_preview(part, box, card)}
    context["testable"] = [item for item in card.items if item.key != getattr(part, "key", None)]
    return render(request, "checklists/editing/page.html", context, status=422 if "error" in context else 200)


@functools.lru_cache(maxsize=16)
def _reach(items: tuple[Item, ...], start: float, clamp: tuple[float, float] | None) -> Program | str:
    """Keyed by what decides the totals, which most keystrokes leave as it was."""
    return reach_of(
        make_card({"title": "-", "higher_is": "worse", "items": items, "start": start, "clamp": clamp})
    )


def _preview(part: Part, box: Box, card: Card) -> dict[str, Any]:
    try:
        after = part.applied(box, card)
    except BadInput as refusal:
        return {"unfinished": str(refusal), "reach": _reach(card.items, card.start, card.clamp)}
    shown = {
        "after": after,
        "reach": _reach(after.items, after.start, after.clamp),
        "bands": band_rows(after),
    }
    if isinstance(part, ItemPart):
        at = list(card.by_key).index(part.key) if part.key in card.by_key else -1
        return shown | {"row": item_rows(after, [after.items[at]])[0]}
    return shown | {"lines": [line for line in outline(after) if line.part == part.name]}
