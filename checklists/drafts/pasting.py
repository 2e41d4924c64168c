"""Items from a pasted list, and the keys and codes that new items and levels get."""

import re
from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _

from scoring.card import Card, changed
from scoring.card.base import MOST_ITEMS, fold
from scoring.errors import BadInput

_BULLET = re.compile(r"^\s*(?:[-*•◦▪–☐□]|\(?\d{1,3}[.)])\s+")


class PasteForm(forms.Form):
    lines = forms.CharField(
        label=_("Items, one on each line"),
        help_text=_("Each line becomes a yes/no item. You can change its kind afterwards."),
        required=False,
        max_length=100_000,
        widget=forms.Textarea({"rows": 6}),
    )


def fresh_name(label: str, taken: Iterable[str]) -> str:
    """A key or code made from a label, unlike any that is taken."""
    stem = slugify(label, allow_unicode=True).replace("-", "_")[:40].strip("_") or "item"
    used = {fold(name) for name in taken}
    names = (stem, *(f"{stem}_{number}" for number in range(2, len(used) + 3)))
    return next(name for name in names if fold(name) not in used)


def with_pasted(card: Card, text: str) -> Card:
    """The card with a yes/no item for each new line. Bullets and numbering are dropped."""
    items: list[Any] = list(card.items)
    keys, labels = [item.key for item in card.items], {fold(item.label) for item in card.items}
    for line in text.splitlines():
        label = " ".join(_BULLET.sub("", line).split())
        if label and fold(label) not in labels:
            if len(items) >= MOST_ITEMS:
                raise BadInput(f"A checklist can have {MOST_ITEMS:,} items at most.")
            labels.add(fold(label))
            keys.append(fresh_name(label, keys))
            items.append({"key": keys[-1], "label": label, "kind": "yes_no"})
    return changed(card, items=items)
