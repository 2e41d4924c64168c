"""The parts of a card that are edited one at a time. Edits to different parts never collide."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any, ClassVar

from django.utils.functional import Promise
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.refusals import Refused
from checklists.editing.boxes import Box, pair
from checklists.editing.items import item_form, read_item, with_first_rows
from checklists.editing.rules import Plain, condition_form, edged_form, read_condition, read_edge, renamed
from scoring.card import About, Card, make_card


class Part:
    name: ClassVar[str]  # also names its template
    heading: ClassVar[str | Promise]
    keys: ClassVar[tuple[str, ...]]

    def stored(self, card: Card) -> Plain:
        """The part as the card file holds it."""
        return card.model_dump(mode="json", by_alias=True, exclude_defaults=True, include=set(self.keys))

    def form(self, stored: Plain) -> Plain:
        return stored

    def complete(self, form: Plain) -> None:
        """Add the blank rows that the form needs."""

    def read(self, box: Box, card: Plain) -> Plain:
        """The card's keys that the form replaces."""
        raise NotImplementedError

    def fingerprint(self, card: Card) -> str:
        return hashlib.sha256(json.dumps(self.stored(card)).encode()).hexdigest()[:20]

    def applied(self, box: Box, card: Card) -> Card:
        plain = card.plain()
        return make_card(plain | self.read(box, plain))


@dataclass
class ItemPart(Part):
    key: str  # empty for a new item
    name = "item"
    heading = gettext_lazy("Item")

    def stored(self, card: Card) -> Plain:
        item = card.by_key.get(self.key)
        return item.model_dump(mode="json", by_alias=True, exclude_defaults=True) if item else {}

    def form(self, stored: Plain) -> Plain:
        return item_form(stored or {"kind": "yes_no"})

    def complete(self, form: Plain) -> None:
        with_first_rows(form)

    def read(self, box: Box, card: Plain) -> Plain:
        keys = [item["key"] for item in card["items"]]
        item = read_item(box, set(keys) - {self.key})
        at = keys.index(self.key) if self.key in keys else len(keys)
        tested = {
            "items": [*card["items"][:at], item, *card["items"][at + 1 :]],
            "flags": card.get("flags", []),
        }
        return renamed(tested, self.key, item["key"])


class Bands(Part):
    name = "bands"
    heading = gettext_lazy("Bands")
    keys = ("bands",)

    def form(self, stored: Plain) -> Plain:
        return {"bands": edged_form(stored.get("bands", [{}, {}, {}]))}

    def read(self, box: Box, card: Plain) -> Plain:
        rows = [row for row in box["bands"] if any(row[name].typed for name in ("label", "edge", "advice"))]
        if not all(row["label"].typed for row in rows):
            raise Refused(_("Give every band a name, or remove its row."))
        bands = [
            {"label": row["label"].typed, "advice": row["advice"].typed, **read_edge(row, _("Edge"))}
            for row in rows
        ]
        return {"bands": bands}


class Flags(Part):
    name = "flags"
    heading = gettext_lazy("Red flags")
    keys = ("flags",)

    def form(self, stored: Plain) -> Plain:
        return {"flags": [flag | {"when": condition_form(flag["when"])} for flag in stored.get("flags", [])]}

    def complete(self, form: Plain) -> None:
        for row in Box(form)["flags"]:
            if isinstance(row.content, dict) and not row["when"]["parts"]:
                row.content["when"] = {"join": "any", "parts": [{}]}

    def read(self, box: Box, card: Plain) -> Plain:
        if not all(row["label"].typed for row in box["flags"]):
            raise Refused(_("Give every red flag its warning, or remove it."))
        flags = [
            {"label": row["label"].typed, "advice": row["advice"].typed, "when": read_condition(row["when"])}
            for row in box["flags"]
        ]
        return {"flags": flags}


class Scoring(Part):
    name = "scoring"
    heading = gettext_lazy("Total and risk")
    keys = ("higher_is", "start", "clamp", "risk")

    def form(self, stored: Plain) -> Plain:
        return stored | {"clamp": pair(stored.get("clamp"))}

    def read(self, box: Box, card: Plain) -> Plain:
        link = box["risk"]
        risk: dict[str, Any] = {
            "outcome": link["outcome"].typed or None,
            "intercept": link["intercept"].as_number(_("Intercept")),
            "slope": link["slope"].as_number(_("Slope")),
        }
        blanks = sum(value is None for value in risk.values())
        if blanks not in (0, 3):
            raise Refused(_("A risk link needs its outcome, intercept and slope. Give all three, or none."))
        risk |= {name: bool(link[name]) for name in ("wanted", "under_current_care")}
        return {
            "higher_is": box["higher_is"].typed,
            "start": box["start"].as_number(_("Start")) or 0,
            "clamp": box["clamp"].as_pair(_("Limits of the total")),
            "risk": None if blanks else risk,
        }


class Wording(Part):
    name = "wording"
    heading = gettext_lazy("Title and guidance")
    keys = ("title", "about")

    def read(self, box: Box, card: Plain) -> Plain:
        if not box["title"].typed:
            raise Refused(_("Give the card a title."))
        return {
            "title": box["title"].typed,
            "about": {name: box["about"][name].typed for name in About.model_fields},
        }


PARTS = {part.name: part for part in (Bands(), Flags(), Scoring(), Wording())}
