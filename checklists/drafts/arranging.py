"""Moving and removing a draft's items."""

from django.utils.translation import gettext as _

from accounts.refusals import Refused
from scoring.card import Card, changed
from scoring.card.model import keys_read


def moved(card: Card, key: str, places: int) -> Card:
    items = list(card.items)
    at = _position(card, key)
    items.insert(max(at + places, 0), items.pop(at))
    return changed(card, items=items)


def without(card: Card, key: str) -> Card:
    item = card.items[_position(card, key)]
    readers = [other.label for other in card.items if key in keys_read(other.conditions)]
    readers += [flag.label for flag in card.flags if key in keys_read([flag.when])]
    if readers:
        raise Refused(
            _("“%(reader)s” depends on “%(item)s”. Change that first.")
            % {"reader": readers[0], "item": item.label}
        )
    return changed(card, items=[other for other in card.items if other is not item])


def _position(card: Card, key: str) -> int:
    if key not in card.by_key:
        raise Refused(_("Someone else has removed this item. Reload the page."))
    return list(card.by_key).index(key)
