"""Which column of a table answers which item of a card."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from scoring.card import Card, Item, Numeric
from scoring.card.model import keys_read
from scoring.errors import BadInput
from scoring.formats.names import identifiers
from scoring.program import Field, Program
from scoring.tables import Table
from scoring.tables.spelling import name_key

_BRACKETED = re.compile(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]]")
_REDCAP_CHECKBOX = re.compile(r"(.+?)\s*\(choice=(.+)\)")


@dataclass(frozen=True)
class Matching:
    """Plain data, so `dataclasses.asdict` and `Matching(**data)` take it through JSON."""

    # Field name -> its column, or None to read it as blank in every row.
    columns: Mapping[str, str | None] = field(default_factory=dict)
    # Item key -> the unit of numbers that carry none themselves.
    units: Mapping[str, str] = field(default_factory=dict)
    # Item key -> a cell's text -> the answer that it stands for, or "" for none.
    values: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


def names_of(card: Card) -> list[str]:
    """The column names that a table of cases may have, for `read_table(expects=...)`."""
    return [name for item in card.items for name in (item.key, item.label)]


def match_columns(program: Program, table: Table, given: Matching | None = None) -> Matching:
    """What is given, and every other field whose column the header names beyond doubt."""
    given = given or Matching()
    _check(program, given)
    columns = {name: column and table.column(column) for name, column in given.columns.items()}
    exported = identifiers(program.fields)
    rounds: list[tuple[Callable[[Field], list[str]], Callable[[str], str]]] = [
        (_keys, name_key),
        (_labels, name_key),
        (lambda box: [exported[box.name]], name_key),
        (_keys, _loose),
        (_labels, _loose),
    ]
    for names, key in rounds:
        if len(columns) < len(program.fields):
            columns |= _unrivalled(program, table, columns, names, key)
    units = {}
    for name, column in columns.items():
        item = program.fields[name].item
        if name == item.key and column and isinstance(item, Numeric) and (unit := _unit_in(column, item)):
            units[name] = unit
    return Matching(columns, units | dict(given.units), given.values)


def unmatched(program: Program, matching: Matching) -> list[Item]:
    """The items that every case must answer, and that have no column."""
    items = program.card.by_key
    needed = {item.key for item in items.values() if item.is_scored}
    for item in reversed(program.card.dependency_order()):
        if item.key in needed:
            needed.update(keys_read(item.conditions[:1] if item.when else item.conditions))
    wanted = needed - matching.columns.keys()
    # An item that applies only sometimes can be left to its rows, unless their blanks would earn points.
    return [
        item
        for key, item in items.items()
        if key in wanted and item.is_asked and (not item.when or any(each.blank for each in item.special))
    ]


def suggest_columns(program: Program, table: Table, matching: Matching) -> dict[str, str]:
    """Item key -> a spare column with a similar name. Only a person can confirm it."""
    spare = {_loose(column): column for column in table.columns if column not in matching.columns.values()}
    suggested = {}
    for item in program.card.items:
        if item.is_asked and item.key not in matching.columns:
            for name in (_loose(item.key), _loose(item.label)):
                starting = [each for each in spare if len(each) > 2 and each.startswith(name)]
                if near := difflib.get_close_matches(name, spare, n=1, cutoff=0.7) or starting:
                    suggested[item.key] = spare.pop(near[0])
                    break
    return suggested


def suggest_answer(box: Field, text: str) -> str | None:
    """The code of the only answer that a text resembles, such as "female" for "F"."""
    typed = name_key(text)
    names = {option.code: [name_key(option.code), name_key(option.label)] for option in box.options}
    if any(character.isdigit() for character in typed):
        return None
    starting = [code for code, own in names.items() if any(name.startswith(typed) for name in own)]
    # The same first letters, so that "abnormal" is not offered "normal".
    near = [
        code
        for code, own in names.items()
        if any(name[:2] == typed[:2] for name in difflib.get_close_matches(typed, own, cutoff=0.8))
    ]
    return found[0] if len(found := starting or near) == 1 else None


def still_fitting(program: Program, table: Table, earlier: Matching) -> Matching:
    """The part of a matching made for another card or table that applies to these."""
    present = set(map(name_key, table.columns))
    columns = {
        name: column
        for name, column in earlier.columns.items()
        if name in program.fields and column and name_key(column) in present
    }
    items = {name: program.fields[name].item for name in columns}
    return Matching(
        columns,
        {key: unit for key, unit in earlier.units.items() if unit in getattr(items.get(key), "units", ())},
        {name: values for name, values in earlier.values.items() if name in columns},
    )


def require_columns(program: Program, table: Table, matching: Matching) -> None:
    if not (lacking := unmatched(program, matching)):
        return
    listed = ", ".join(f"“{item.key}”" for item in lacking[:10]) + ", …" * (len(lacking) > 10)
    near = suggest_columns(program, table, matching)
    item = next((item for item in lacking if item.key in near), lacking[0])
    unit = f", in {' or '.join(item.named_units)}" if item.named_units else ""
    hint = f" Is “{near[item.key]}” the answer to “{item.label}”{unit}?" if item.key in near else ""
    raise BadInput(
        f"{table.name} has no column for {listed}.{hint} Name each column after its item's key or label, "
        f'or match it with --column "{item.key}={near.get(item.key, "COLUMN")}".'
    )


def foreign_units(item: Item, table: Table, matching: Matching) -> dict[str, list[str]]:
    """For an item with one unit: each spare column that gives its unit -> the cells that name another."""
    if not (isinstance(item, Numeric) and item.unit and not item.other_units):
        return {}
    names = filter(None, (item.key, item.label, matching.columns.get(item.key)))
    headers = {_loose(f"{name} {word}") for name in names for word in ("unit", "units")}
    own = {_loose(item.unit).removesuffix("s"), ""}
    return {
        column: [
            text
            for text in table.texts(column).drop_nulls().unique()
            if _loose(text).removesuffix("s") not in own
        ]
        for column in table.columns
        if "unit" in column.lower() and _loose(column) in headers and column not in matching.columns.values()
    }


def _check(program: Program, given: Matching) -> None:
    for name in (*given.columns, *given.units, *given.values):
        if name not in program.fields:
            raise BadInput(f"“{name}” is not the key of an item that this card asks for.")
    for key, unit in given.units.items():
        item = program.fields[key].item
        if not isinstance(item, Numeric) or unit not in item.units:
            known = f" It takes {' or '.join(item.named_units)}." if item.named_units else ""
            raise BadInput(f"“{unit}” is not a unit of “{item.label}”.{known}")


def _loose(name: str) -> str:
    """Only what parts words is dropped: "age < 30" and "age > 30", or 1.1 and 11, stay apart."""
    return re.sub(r"(?<![0-9])[\s_.-]+(?![0-9])|[\s_]+|[()\[\]#°]|[?:]+$", "", name_key(name))


def _spellings(box: Field, name: str) -> list[str]:
    if box.role != "answer":
        words = ("unit", "units") if box.role == "unit" else ("special", "other answer")
        return [f"{name}{between}{word}" for word in words for between in ("#", " ", ": ")]
    return [name, *(f"{name} ({unit})" for unit in box.item.named_units)]


def _keys(box: Field) -> list[str]:
    return _spellings(box, box.item.key)


def _labels(box: Field) -> list[str]:
    return _spellings(box, box.item.label)


def _readings(column: str) -> list[str]:
    """The names that a header stands for. REDCap gives each option of a checkbox a column."""
    if checkbox := _REDCAP_CHECKBOX.fullmatch(column):
        return [column, checkbox[2], f"{checkbox[1]}: {checkbox[2]}"]
    return [column]


def _unrivalled(
    program: Program,
    table: Table,
    taken: Mapping[str, str | None],
    names: Callable[[Field], Iterable[str]],
    key: Callable[[str], str],
) -> dict[str, str]:
    """The pairs of a field and a column that fit each other and nothing else."""
    spare: dict[str, list[str]] = {}
    used = set(taken.values())
    for column in table.columns:
        for reading in _readings(column) if column not in used else ():
            spare.setdefault(key(reading), []).append(column)
    fits = {
        name: {column for each in names(box) for column in spare.get(key(each), ())}
        for name, box in program.fields.items()
        if name not in taken
    }
    claims = Counter(column for columns in fits.values() for column in columns)
    return {name: min(found) for name, found in fits.items() if len(found) == 1 and claims[min(found)] == 1}


def _unit_in(column: str, item: Numeric) -> str | None:
    """The unit that a header names, in brackets or after the item's name."""
    bracketed = _BRACKETED.fullmatch(name_key(column))
    for unit in item.named_units:
        named = {_loose(f"{name} ({unit})") for name in (item.key, item.label)}
        if _loose(column) in named or (bracketed and _loose(bracketed[2]) == _loose(unit)):
            return unit
    return None
