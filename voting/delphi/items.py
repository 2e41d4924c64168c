"""Rewording, merging, adding and dropping items after a round of ratings. Each is recorded."""

from collections.abc import Callable, Sequence

from django.db import transaction
from django.utils.text import slugify
from django.utils.translation import gettext as _

from accounts import audit
from accounts.audit import Actor
from accounts.refusals import Refused
from checklists.access import lock_as_admin
from checklists.drafts.actions import edit_draft
from checklists.models import Checklist, Draft
from scoring.card import Card, Item, changed
from scoring.card.base import fold
from scoring.formats.names import unused
from voting.kinds import sheet_of
from voting.kinds.base import Plain
from voting.kinds.ratings import ItemRatings
from voting.models import Comment, ItemChange, Round

Change = ItemChange.Change


def verdicts_of(round_: Round) -> dict[str, Plain]:
    """By item key, the label and latest verdict, from this round or those that led to it."""
    sheet = sheet_of(round_)
    if not (isinstance(sheet, ItemRatings) and round_.closed_at):
        raise Refused(_("Items are chosen after a round of ratings has closed."))
    return sheet.verdicts(round_.result.figures)


def rejected_in_draft(checklist: Checklist) -> tuple[Round, int] | None:
    """The latest ratings, and how many items that they rejected are still in the draft, if any are."""
    rated = checklist.rounds.filter(kind=ItemRatings.name, result__withheld="").order_by("number").last()
    if not rated:
        return None
    out = {(key, each["label"]) for key, each in verdicts_of(rated).items() if each["verdict"] == "out"}
    count = sum((item.key, item.label) in out for item in checklist.draft.card.items)
    return (rated, count) if count else None


@transaction.atomic
def reword_item(*, round_: Round, key: str, label: str, reason: str, by: Actor) -> None:
    item = _scored(_draft(round_, by), key)
    if item.label == label:
        raise Refused(_("That is how the item reads already."))
    _edit(
        round_,
        by,
        lambda items: [dict(each) | {"label": label} if each.key == key else each for each in items],
    )
    _note(round_, by, Change.REWORDED, key, item.label, label, reason)


@transaction.atomic
def merge_items(*, round_: Round, keys: Sequence[str], label: str, reason: str, by: Actor) -> None:
    """Replace the items with one new one, which takes the first one's place and answers."""
    draft = _draft(round_, by)
    merged = [_scored(draft, key) for key in dict.fromkeys(keys)]
    if len(merged) < 2:
        raise Refused(_("Choose at least two items to merge."))
    key, first = _new_key(round_, draft, label), merged[0]
    new = dict(first) | {"key": key, "label": label}
    _edit(round_, by, lambda items: [new if i == first else i for i in items if i not in merged[1:]])
    _note(round_, by, Change.MERGED, key, "; ".join(item.label for item in merged), label, reason)


@transaction.atomic
def add_item(*, round_: Round, label: str, reason: str, by: Actor, suggestion: Comment | None = None) -> None:
    draft = _draft(round_, by)
    if any(fold(item.label) == fold(label) for item in draft.items):
        raise Refused(_("The draft already has an item “%s”.") % label)
    key = _new_key(round_, draft, label)
    _edit(round_, by, lambda items: [*items, {"key": key, "label": label, "kind": "yes_no"}])
    if suggestion:
        round_.comments.filter(pk=suggestion.pk).update(shown=True)
    _note(round_, by, Change.ADDED, key, "", label, reason)


@transaction.atomic
def apply_verdicts(*, round_: Round, drop_undecided: bool, by: Actor) -> tuple[int, int]:
    """Put the accepted items in the draft and take the rejected ones out. Gives how many of each moved.

    An item that was reworded since its verdict is left as it is.
    """
    present, verdicts = _draft(round_, by).by_key, verdicts_of(round_)
    unwanted = {"out": _("Rejected by the panel.")} | (
        {"undecided": _("The panel did not agree.")} if drop_undecided else {}
    )
    dropped = {
        key: unwanted[each["verdict"]]
        for key, each in verdicts.items()
        if each["verdict"] in unwanted and key in present and present[key].label == each["label"]
    }
    merges = round_.checklist.item_changes.filter(change=Change.MERGED).values_list("before", flat=True)
    absorbed = [f"; {before}; " for before in merges]
    accepted = [
        item
        for item in round_.card.items
        if item.key not in present
        and verdicts.get(item.key, {}).get("verdict") == "in"
        and not any(f"; {item.label}; " in before for before in absorbed)
    ]
    _edit(round_, by, lambda items: [*(item for item in items if item.key not in dropped), *accepted])
    for key, reason in dropped.items():
        _note(round_, by, Change.REMOVED, key, present[key].label, "", reason)
    for item in accepted:
        _note(round_, by, Change.ADDED, item.key, "", item.label, _("Accepted by the panel."))
    return len(accepted), len(dropped)


def note_draft_changes(previous: Round, card: Card) -> None:
    """Record what was changed since `previous` in the draft's own editor, where no reason is asked for."""
    then, now = (
        {item.key: item.label for item in each.items if item.is_scored} for each in (previous.card, card)
    )
    noted = list(previous.item_changes.all())
    for each in noted:
        if each.change == Change.MERGED:
            then = {key: label for key, label in then.items() if key in now or label not in each.before}
        then[each.key] = each.after
    changes = [
        ItemChange(
            checklist_id=previous.checklist_id,
            round=previous,
            change=Change.REWORDED if before and after else Change.ADDED if after else Change.REMOVED,
            key=key,
            before=before,
            after=after,
            reason=_("Changed in the draft."),
        )
        for key in then | now
        if (before := then.get(key, "")) != (after := now.get(key, ""))
    ]
    ItemChange.objects.bulk_create(changes)


def _draft(round_: Round, by: Actor) -> Card:
    lock_as_admin(round_.checklist_id, by)
    verdicts_of(round_)
    return Draft.objects.get(pk=round_.checklist_id).card


def _scored(draft: Card, key: str) -> Item:
    if key not in draft.by_key:
        raise Refused(_("That item is no longer in the draft."))
    return draft.by_key[key]


def _edit(round_: Round, by: Actor, items: Callable[[Sequence[Item]], list]) -> None:
    edit_draft(
        checklist_id=round_.checklist_id, edit=lambda card: changed(card, items=items(card.items)), by=by
    )


def _note(round_: Round, by: Actor, change: str, key: str, before: str, after: str, reason: str) -> None:
    noted = round_.item_changes.create(
        checklist_id=round_.checklist_id, change=change, key=key, before=before, after=after, reason=reason
    )
    audit.record(f"item.{change}", target=noted, by=by, scope=round_.checklist_id)


def _new_key(round_: Round, draft: Card, label: str) -> str:
    """Unlike any that was rated, so that a new item inherits no verdict or feedback."""
    taken = {fold(key) for key in (*draft.by_key, *round_.card.by_key, *verdicts_of(round_))}
    stem = slugify(label)[:30].strip("-").replace("-", "_") or "item"
    return unused(stem, taken)
