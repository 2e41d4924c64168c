"""An item, between the card file and its form."""

from collections.abc import Iterable

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.refusals import Refused
from checklists.drafts.pasting import fresh_name
from checklists.editing.boxes import Box, pair
from checklists.editing.rules import Plain, condition_form, edged_form, read_condition, read_edge

# "worked_out" is a yes/no item with `yes_if`.
KINDS = {
    "yes_no": gettext_lazy("Yes or no"),
    "choice": gettext_lazy("One of several answers"),
    "ranges": gettext_lazy("A number, scored by range"),
    "per_unit": gettext_lazy("A number, with points per unit"),
    "worked_out": gettext_lazy("Yes or no, worked out from other answers"),
    "number": gettext_lazy("A number with no points"),
    "text": gettext_lazy("Text with no points"),
}


def item_form(item: Plain) -> Plain:
    form: Plain = item | {
        "kind": "worked_out" if "yes_if" in item else item["kind"],
        "unscored": item.get("scored") is False,
        "when": condition_form(item.get("when")),
        "yes_if": condition_form(item.get("yes_if")),
        "valid": pair(item.get("valid")),
        "counts": pair(item.get("counts")),
        "full_range": "1" if item.get("full_range") else "",
        "precision": "whole" if item.get("whole") else str(item.get("decimals", "")),
        "special": _levels_form(item.get("special", [])),
        "variants": [
            {"when": condition_form(variant["when"]), "ranges": edged_form(variant["levels"])}
            for variant in item.get("variants", [])
        ],
    }
    # Choices and ranges have rows of their own, so that changing the kind and back loses neither.
    levels = form.pop("levels", [])
    return form | (
        {"ranges": edged_form(levels)} if item["kind"] == "ranges" else {"levels": _levels_form(levels)}
    )


def with_first_rows(form: Plain) -> None:
    """Give a kind that has just been chosen the rows that it cannot do without."""
    for name in ("levels", "ranges"):
        form[name] = form.get(name) or [{}, {}]
    for variant in Box(form)["variants"]:
        if isinstance(variant.content, dict) and not variant["ranges"]:
            variant.content.update(ranges=[{}, {}], when={"join": "all", "parts": [{}]})
    if not Box(form)["yes_if"]["parts"]:
        form["yes_if"] = {"join": "any", "parts": [{}]}


def read_item(box: Box, taken: Iterable[str]) -> Plain:
    if not (label := box["label"].typed):
        raise Refused(_("Give the item a name."))
    kind = box["kind"].typed
    item: Plain = {
        "key": box["key"].typed or fresh_name(label, taken),
        "label": label,
        "kind": "yes_no" if kind == "worked_out" else kind,
        "help": box["help"].typed,
        "section": box["section"].typed,
        "when": read_condition(box["when"]),
    }
    scored = not (box["unscored"] and kind in ("yes_no", "worked_out", "choice")) and kind != "number"
    if kind == "text":
        return item | {"optional": bool(box["optional"])}
    if kind == "worked_out":
        item["yes_if"] = _required(box["yes_if"], _("Add the condition that makes this item a yes."))
    else:
        item["special"] = _read_levels(box["special"], scored, special=True)
    if kind in ("yes_no", "worked_out", "per_unit") and scored:
        item |= {"points": box["points"].as_number(_("Points")), "lowers": bool(box["lowers"])}
    if kind in ("yes_no", "worked_out", "choice"):
        return (
            item | {"scored": scored} | ({"levels": _read_choices(box, scored)} if kind == "choice" else {})
        )
    if kind == "ranges":
        item |= {"levels": _read_ranges(box["ranges"]), "lowers": bool(box["lowers"])}
        item["variants"] = [
            {
                "when": _required(row["when"], _("Say when the other ranges count.")),
                "levels": _read_ranges(row["ranges"]),
            }
            for row in box["variants"]
        ]
    if kind == "per_unit":
        if (counts := box["counts"].as_pair(_("Values counted"))) is None:
            raise Refused(
                _("Give the lowest and highest value counted, so that an outlier cannot take over.")
            )
        item |= {"counts": counts, "full_range": bool(box["full_range"])}
    return item | _read_measure(box)


def _required(box: Box, otherwise: str) -> Plain:
    if (condition := read_condition(box)) is None:
        raise Refused(otherwise)
    return condition


def _levels_form(levels: list[Plain]) -> list[Plain]:
    return [level | {"matches": "\n".join(level.get("matches", []))} for level in levels]


def _read_choices(box: Box, scored: bool) -> list[Plain]:
    if len(levels := _read_levels(box["levels"], scored)) < 2:
        raise Refused(_("Give at least two answers."))
    return levels


def _read_levels(rows: Box, scored: bool, *, special: bool = False) -> list[Plain]:
    levels: list[Plain] = []
    codes = [row["code"].typed for row in rows]
    for row in rows:
        if not (label := row["label"].typed):
            if row["points"].typed or row["code"].typed:
                raise Refused(_("Give every answer a name, or remove its row."))
            continue
        codes.append(row["code"].typed or fresh_name(label, codes))
        withholds = special and bool(row["withholds"])
        level: Plain = {"code": codes[-1], "label": label, "matches": row["matches"].lines}
        level["points"] = row["points"].as_number(label) if scored and not withholds else None
        levels.append(level | {"withholds": withholds, "blank": bool(row["blank"])} if special else level)
    return levels


def _read_ranges(rows: Box) -> list[Plain]:
    return [
        {
            "label": row["label"].typed,
            "points": row["points"].as_number(_("Points")),
            **read_edge(row, _("Edge")),
        }
        for row in rows
    ]


def _read_measure(box: Box) -> Plain:
    precision = box["precision"].typed
    others = [
        {"unit": row["unit"].typed}
        | {
            name: value
            for name in ("offset", "times", "over")
            if (value := row[name].as_number(_("Other unit"))) is not None
        }
        for row in box["other_units"]
    ]
    return {
        "unit": box["unit"].typed,
        "valid": box["valid"].as_pair(_("Plausible values")),
        "whole": precision == "whole",
        "decimals": precision if precision not in ("", "whole") else None,
        "other_units": others,
    }
