"""Turns a card's items into named steps of the expression tree.

For an item with key K, where they make sense:

    applies:K    its `when` holds
    converted:K  its number in its own unit
    has:K        it applies, and holds a plausible number and no special answer
    value:K      its number at its stated precision
    yes:K        it applies, and its `yes_if` holds
    done:K       everything needed to know its points is answered
    points:K     its points, which count only where done:K holds
"""

from collections.abc import Sequence
from dataclasses import dataclass

from scoring.card import Card, Choice, Condition, Item, Numeric, PerUnit, Ranges, Text, YesNo
from scoring.card.base import Edged
from scoring.card.model import keys_read
from scoring.numbers import PLACES
from scoring.program import text
from scoring.program.fields import fields_of, picks_field, special_field, unit_field
from scoring.program.tree import (
    Cases,
    Chosen,
    Clamp,
    Compare,
    Const,
    Entered,
    Filled,
    Node,
    Not,
    Over,
    Ref,
    Round,
    Times,
    all_of,
    any_of,
    plus,
)


@dataclass(frozen=True, slots=True)
class Branch:
    """One way to earn points × amount / over: where `holds`, and no earlier branch of the item does."""

    holds: Node
    points: float
    amount: Node | None = None
    over: float = 1

    def times(self, points: float) -> Node:
        if self.amount is None:
            return Const(points)
        product = Times(Const(points), self.amount)
        return product if self.over == 1 else Over(product, self.over)


def within_edge(value: Node, edged: Edged) -> Node | None:
    """Whether the value passes a range's upper edge. The last range has none."""
    if edged.edge is None:
        return None
    return Compare("<=" if edged.below is None else "<", value, Const(edged.edge))


class Steps:
    """The steps of a card's items, each after those that it refers to."""

    def __init__(self, card: Card) -> None:
        self.items = card.by_key
        self.nodes: dict[str, Node] = {}
        # Item key -> one branch per slot, in the order of the item's slots.
        self.branches: dict[str, list[Branch]] = {}
        for item in card.dependency_order():
            self._add_item(item)

    def add(self, name: str, node: Node) -> Ref:
        self.nodes[name] = node
        return Ref(name)

    def applies(self, item: Item) -> Node | None:
        return Ref(f"applies:{item.key}") if item.when else None

    def holds(self, condition: Condition) -> Node:
        """Whether the condition is certain to hold on the answers given."""
        if condition.parts:
            return (any_of if condition.any_ else all_of)(*map(self.holds, condition.parts))
        item = self.items[condition.item or ""]
        match condition.test:
            case "is":
                return self._is(item, condition.is_)
            case "number":
                value = Ref(f"value:{item.key}")
                tests = [Compare(sign, value, Const(edge)) for sign, edge in condition.bounds]
                return all_of(Ref(f"has:{item.key}"), *tests)
            case _:
                return all_of(self.applies(item), text.search_for(condition))

    def acceptable(self, item: Item) -> Node | None:
        """Whether an item stands in the way of a total. One that no points depend on may be left blank."""
        if item.is_scored:
            return Ref(f"done:{item.key}")
        if isinstance(item, Text) or not item.is_asked:
            return None
        filled = any_of(*(Filled(field.name) for field in fields_of(item) if field.role != "unit"))
        return any_of(Not(all_of(self.applies(item), filled)), self._answered(item))

    def _is(self, item: Item, codes: Sequence[str]) -> Node:
        if not item.is_asked:
            yes = Ref(f"yes:{item.key}")
            no = all_of(self.applies(item), Ref(f"done:{item.key}"), Not(yes))
            return any_of(*(yes if code == "yes" else no for code in codes))
        return all_of(self.applies(item), Chosen(picks_field(item), tuple(codes)))

    def _add_item(self, item: Item) -> None:
        if item.when:
            self.add(f"applies:{item.key}", self.holds(item.when))
        if isinstance(item, Numeric):
            self._add_number(item, self.applies(item))
        if isinstance(item, YesNo) and item.yes_if:
            self.add(f"yes:{item.key}", all_of(self.applies(item), self.holds(item.yes_if)))
        done = all_of(self._answered(item) if item.is_asked else None, *self._done(item.rules))
        if item.when:
            done = all_of(*self._done([item.when]), any_of(Not(Ref(f"applies:{item.key}")), done))
        self.add(f"done:{item.key}", done)
        if item.is_scored:
            branches = self.branches[item.key] = self._branches(item)
            cases = tuple((branch.holds, branch.times(branch.points)) for branch in branches)
            self.add(f"points:{item.key}", Cases(cases, Const(0)))

    def _done(self, conditions: Sequence[Condition]) -> list[Node]:
        return [Ref(f"done:{key}") for key in keys_read(conditions)]

    def _answered(self, item: Item) -> Node:
        if isinstance(item, Text):
            return any_of(Filled(item.key), Not(Filled(item.key)) if item.optional else None)
        codes = tuple(option.code for option in item.options if option.code not in item.withholding_codes)
        if not isinstance(item, Numeric):
            return Chosen(item.key, codes)
        special = all_of(Not(Filled(item.key)), Chosen(special_field(item.key), codes)) if codes else None
        return any_of(Ref(f"has:{item.key}"), special)

    def _add_number(self, item: Numeric, applies: Node | None) -> None:
        value: Node = Entered(item.key)
        known_unit = None
        if item.other_units:
            field = unit_field(item.key)
            conversions = tuple(
                (
                    Chosen(field, (other.unit,)),
                    Round(Over(Times(plus(value, other.offset), Const(other.times)), other.over), PLACES),
                )
                for other in item.other_units
            )
            value = self.add(f"converted:{item.key}", Cases(conversions, value))
            known_unit = any_of(Not(Filled(field)), Chosen(field, item.units))
        low, high = item.valid or (-1e15, 1e15)
        has = all_of(
            applies,
            Filled(item.key),
            known_unit,
            Not(Filled(special_field(item.key))) if item.special else None,
            Compare(">=", value, Const(low)),
            Compare("<=", value, Const(high)),
            Compare("=", value, Round(value, 0)) if item.whole else None,
        )
        self.add(f"has:{item.key}", has)
        self.add(f"value:{item.key}", value if item.decimals is None else Round(value, item.decimals))

    def _branches(self, item: Item) -> list[Branch]:
        has, value = Ref(f"has:{item.key}"), Ref(f"value:{item.key}")
        own: list[Branch] = []
        match item:
            case YesNo():
                own = [Branch(self._is(item, ["yes"]), item.points or 0)]
            case Choice():
                own = [Branch(self._is(item, [level.code]), level.points or 0) for level in item.levels]
            case Ranges():
                for when, levels in item.scales:
                    chosen = self.holds(when) if when else None
                    own += [Branch(all_of(has, chosen, within_edge(value, r)), r.points or 0) for r in levels]
            case PerUnit(counts=(low, high)):
                held = Clamp(value, low, high)
                if item.full_range:
                    own = [Branch(has, item.points or 0, plus(held, -low), round(high - low, PLACES))]
                else:
                    own = [Branch(has, item.points or 0, held)]
        return own + [Branch(self._is(item, [each.code]), each.points or 0) for each in item.counted_special]
