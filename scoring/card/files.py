"""Reading and writing the card file, with errors that a person can act on."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from scoring.card.base import fold
from scoring.card.model import Card
from scoring.errors import BadInput

MOST_BYTES = 20_000_000


def make_card(data: Mapping[str, Any]) -> Card:
    """A checked card from plain data or parts. `format` may be left out."""
    return _checked({"format": "weighin/1", **data})


def changed(card: Card, **changes: Any) -> Card:
    """A checked copy of `card` with some of its top-level keys replaced."""
    return _checked(dict(card) | changes)


def read_card(content: bytes | str) -> Card:
    if len(content) > MOST_BYTES:
        raise BadInput(f"A card file can be {MOST_BYTES // 1_000_000} MB at most.")
    try:
        data = json.loads(content, object_pairs_hook=_keys_of)
    except json.JSONDecodeError as error:
        raise BadInput(
            f"This is not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}."
        ) from None
    except UnicodeDecodeError:
        raise BadInput("This is not UTF-8 text. Save the card file as UTF-8.") from None
    except BadInput:
        raise
    except (RecursionError, ValueError):
        raise BadInput("This JSON is nested too deeply, or holds too long a number, to be a card.") from None
    if not isinstance(data, dict) or "format" not in data:
        raise BadInput('This is not a card file: it needs the key "format": "weighin/1".')
    return _checked(data)


def write_card(card: Card) -> str:
    """The card file, with one line for each key and for each item, band and flag."""

    def line(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def entry(key: str, value: Any) -> str:
        if key in ("items", "bands", "flags") and value:
            return (
                f'  "{key}": [\n' + ",\n".join(f"    {line(_kind_early(part))}" for part in value) + "\n  ]"
            )
        return f'  "{key}": {line(value)}'

    return "{\n" + ",\n".join(entry(key, value) for key, value in card.plain().items()) + "\n}\n"


def _kind_early(part: dict[str, Any]) -> dict[str, Any]:
    return {key: part[key] for key in ("key", "label", "kind") if "kind" in part} | part


def _keys_of(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for key, value in pairs:
        if key in data:
            raise BadInput(f"The key “{key}” is given twice in one place. Keep one.")
        data[key] = fold(value) if key in ("kind", "higher_is") and isinstance(value, str) else value
    return data


def _checked(data: Mapping[str, Any]) -> Card:
    try:
        return Card.model_validate(data)
    except ValidationError as error:
        # A misspelt key also makes the right one missing; the misspelling is the useful message.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise BadInput(_explain(first, data)) from None


def _explain(error: ErrorDetails, data: Any) -> str:
    path = list(error["loc"])
    match error["type"]:
        case "extra_forbidden":
            fault = f"the key “{path.pop()}” is unknown; check its spelling or remove it"
        case "missing" if isinstance(path[-1], str):
            fault = f"the key “{path.pop()}” is missing"
        case "union_tag_invalid" | "union_tag_not_found":
            fault = "“kind” must be yes_no, choice, ranges, per_unit, number or text"
        case _:
            fault = (
                error["msg"].removeprefix("Value error, ").replace("Tuple", "list").replace("tuple", "list")
            )
            fault = fault.replace(" after validation", "")
    sentence = f"{place}: {fault[0].lower()}{fault[1:]}." if (place := _place(path, data)) else f"{fault}."
    return "".join(filter(str.isprintable, sentence[0].upper() + sentence[1:]))


def _place(path: list[int | str], data: Any) -> str:
    """Name a position in the file as its author would: item “Sites”, level 2, “points”."""
    words: list[str] = []
    for step in path:
        if isinstance(step, int) and isinstance(data, list | tuple) and step < len(data):
            data = data[step]
            name = data.get("label") or data.get("key") if isinstance(data, dict) else None
            words[-1] = words[-1].strip("“”").removesuffix("s") + (f" “{name}”" if name else f" {step + 1}")
        elif isinstance(data, dict) and step in data:
            data = data[step]
            words.append(f"“{step}”")
    return ", ".join(words)
