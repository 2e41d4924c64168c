"""The controls of the forms in `checklists.editing`. Each takes a `Box` and its label."""

import json
from collections.abc import Iterable
from typing import Any

from django import template
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from checklists.editing.boxes import Box
from scoring.card import Item

register = template.Library()

_REDRAW = {"hx-post": "", "hx-target": "#editor", "hx-select": "#editor", "hx-swap": "outerHTML"}


def _labelled(box: Box, label: str, control: SafeString, hint: str, bare: bool) -> SafeString:
    return format_html(
        '<div class="control"><label for="box-{}" class="{}">{}</label>{}{}</div>',
        box.path,
        "visually-hidden" if bare else "form-label",
        label,
        control,
        format_html('<div class="form-text" id="hint-{}">{}</div>', box.path, hint) if hint else "",
    )


def _naming(box: Box, hint: str = "", **more: Any) -> dict[str, Any]:
    return {
        "id": f"box-{box.path}",
        "name": box.path,
        "aria-describedby": bool(hint) and f"hint-{box.path}",
        **more,
    }


def _moving(move: str) -> dict[str, str]:
    return {**_REDRAW, "hx-vals": json.dumps({"move": move})}


@register.simple_tag
def line(
    box: Box,
    label: str,
    hint: str = "",
    bare: bool = False,
    focus: Any = False,
    placeholder: str = "",
    after: str = "",
) -> SafeString:
    attributes = _naming(box, hint, value=box.typed, autofocus=bool(focus), placeholder=placeholder or False)
    control = format_html('<input class="form-control" autocomplete="off"{}>', flatatt(attributes))
    if after:
        control += format_html('<span class="after" aria-hidden="true">{}</span>', after)
    return _labelled(box, label, control, hint, bare)


@register.simple_tag
def lines(box: Box, label: str, hint: str = "", rows: int = 2) -> SafeString:
    attributes = flatatt(_naming(box, hint, rows=rows))
    return _labelled(
        box,
        label,
        format_html('<textarea class="form-control"{}>{}</textarea>', attributes, box.typed),
        hint,
        False,
    )


@register.simple_tag
def pick(
    box: Box, label: str, *options: Any, hint: str = "", bare: bool = False, redraw: bool = False
) -> SafeString:
    """Options come as value, label, value, label…, or as one list of such pairs."""
    pairs = options[0] if len(options) == 1 else zip(options[::2], options[1::2], strict=True)
    chosen = ((value, " selected" * (value == box.typed), text) for value, text in pairs)
    control = format_html(
        '<select class="form-select"{}>{}</select>',
        flatatt(_naming(box, hint, **(_moving("redraw") if redraw else {}))),
        format_html_join("", '<option value="{}"{}>{}</option>', chosen),
    )
    return _labelled(box, label, control, hint, bare)


@register.simple_tag
def tick(box: Box, label: str, redraw: bool = False) -> SafeString:
    return format_html(
        '<label class="form-check"><input type="checkbox" class="form-check-input"{}>{}</label>',
        flatatt(_naming(box, checked=bool(box), **(_moving("redraw") if redraw else {}))),
        label,
    )


@register.simple_tag
def mover(verb: str, box: Box, label: str, sign: str = "") -> SafeString:
    """A button that adds, removes or raises a row. With `sign`, the label is only read aloud."""
    attributes = {
        "id": f"{verb}-{box.path}",
        "aria-label": bool(sign) and label,
        **_moving(f"{verb} {box.path}"),
    }
    kind = "btn btn-quiet square" if sign else "btn btn-quiet btn-sm"
    return format_html(
        '<button type="button" class="{}"{}>{}</button>', kind, flatatt(attributes), sign or label
    )


@register.filter
def as_options(items: Iterable[Item], prompt: str) -> list[tuple[str, str]]:
    return [("", prompt), *((item.key, item.label) for item in items)]


@register.filter
def keyed(items: Iterable[Item], key: str) -> Item | None:
    return next((item for item in items if item.key == key), None)
