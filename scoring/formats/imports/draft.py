"""What an import gives, and the building of a draft from another program's questions."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from scoring.card import Card, make_card
from scoring.card.base import MOST_ITEMS, fold
from scoring.errors import BadInput
from scoring.formats.names import unused

Data = dict[str, Any]

# A REDCap project is read whole before the instruments that hold its score are picked out.
_MOST_READ = 10 * MOST_ITEMS
_TOO_MANY = f"A card can have {MOST_ITEMS:,} items at most. Import a smaller part of this form."


@dataclass(frozen=True)
class Imported:
    card: Card
    # Sentences: what the file holds and the card does not, and what had to be assumed.
    notes: tuple[str, ...] = ()
    # Other programs' files do not say which end is good. The card then says "worse" until someone decides.
    direction_open: bool = False


@dataclass
class Draft:
    """A card's plain data while it is being read."""

    title: str
    items: list[Data] = field(default_factory=list)
    settings: Data = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)

    def add(self, name: str, label: str, **data: Any) -> Data:
        """Add an item, with a key made from its name in the file."""
        if len(self.items) >= _MOST_READ:
            raise BadInput(_TOO_MANY)
        stem = "".join(c if c.isprintable() and c != "#" else "_" for c in name[:90]).strip() or "item"
        key = stem + unused(fold(stem), self.keys)[len(fold(stem)) :]
        given = {name: value for name, value in data.items() if value != ""}
        self.items.append({"key": key, "label": self.label(label or key), **given})
        return self.items[-1]

    def label(self, text: str) -> str:
        text = " ".join(text.split())
        if len(text) > 500:
            self.notes.append(f"“{text[:40]}…” was cut to 500 characters.")
        return text[:500]

    def withhold(self, item: Data, codes: list[str]) -> bool:
        """Make these answers to a choice leave no total. False if fewer than two others would be left."""
        apart = [level for level in item["levels"] if level["code"] in codes]
        if len(item["levels"]) - len(apart) < 2:
            return False
        for level in apart:
            item["levels"].remove(level)
            item.setdefault("special", []).append(level | {"points": None, "withholds": True})
            self.notes.append(f"“{item['label']}”: “{level['label']}” has no points, so it leaves no total.")
        return True

    def finish(self, source: str) -> Imported:
        if len(self.items) > MOST_ITEMS:
            raise BadInput(_TOO_MANY)
        if not self.items:
            raise BadInput(f"This {source} has no questions that a card can hold.")
        evidence = {"origin": "import", "summary": f"Imported from a {source}."}
        data = {
            "title": self.label(self.title),
            "higher_is": "worse",
            "items": self.items,
            "evidence": evidence,
        }
        return Imported(
            make_card(data | self.settings), tuple(dict.fromkeys(self.notes)), direction_open=True
        )


def picked(answers: list[tuple[str, str]]) -> Data:
    """A choice among these codes and labels. No two answers may share a name, so clashes are marked."""
    counts = Counter(fold(label) for _, label in answers)
    answers = [(code, f"{label} ({code})" if counts[fold(label)] > 1 else label) for code, label in answers]
    labels = {fold(label): code for code, label in answers}
    clash = any(labels.get(fold(code), code) != code for code, _ in answers)
    levels = [{"code": "code " * clash + code, "label": label} for code, label in answers]
    return {"kind": "choice", "levels": levels}


def leave_unscored(item: Data) -> None:
    """Keep a question that the file's total does not count."""
    if item["kind"] in ("yes_no", "choice"):
        item["scored"] = False
