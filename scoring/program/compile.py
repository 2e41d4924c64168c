"""A card compiled to one expression tree, with the range that it can reach."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoring.card import Card
from scoring.errors import BadInput
from scoring.numbers import PLACES, Floats, round_half_away
from scoring.program.evaluate import Machine, Run
from scoring.program.fields import Answers, Field, fields_of
from scoring.program.groups import Group, find_groups
from scoring.program.steps import Branch, Steps, within_edge
from scoring.program.tree import (
    Cases,
    Clamp,
    Const,
    Logistic,
    Node,
    Over,
    Ref,
    Round,
    Sum,
    Times,
    all_of,
    plus,
)


@dataclass(frozen=True, eq=False)
class Program:
    """After the items' own steps (see `steps.py`) come these:

    complete   every needed answer is there and acceptable; the next five count only then
    total      start plus points, clamped
    score      the total on 0–100
    band       the position of the total's band, if the card has bands
    risk       if the card has a risk link
    estimate   if the card has an estimate
    flag:N     whether the card's red flag N is raised, complete or not
    """

    card: Card
    fields: dict[str, Field]
    steps: dict[str, Node]
    branches: dict[str, list[Branch]]
    groups: tuple[Group, ...]
    lowest: float
    highest: float
    places: int
    machine: Machine

    @cached_property
    def read_by_total(self) -> frozenset[str]:
        """The keys of the scored items, and of those that their conditions read."""
        return frozenset(item.key for group in self.groups for item in group.items)

    def run(self, answers: Answers) -> Run:
        """The steps' values for these cases: `program.run(answers)["total"]`."""
        return Run(self.machine, answers)

    def at(self, totals: Floats) -> Run:
        """The score, band, risk and estimate that these totals would give."""
        run = self.run({})
        run["total"] = np.asarray(totals, dtype=float)
        return run

    def amounts(self, answers: Answers) -> Floats:
        """Cases × slots. Before any clamp, a complete case's total is start + amounts @ card.slots."""
        return self.amounts_of(self.run(answers))

    @cached_property
    def amounts_of(self) -> Callable[[Run], Floats]:
        """`amounts` for cases that are being run already."""
        return self.machine.amounts(self.branches[item.key] for item in self.card.items if item.is_scored)

    def total_from(self, points: float) -> float:
        """The total of a case whose answers earn these points between them."""
        return _total_from(self.card, points, self.places)


def compile_card(card: Card) -> Program:
    _require_points(card)
    fields = {field.name: field for item in card.items for field in fields_of(item)}
    steps = Steps(card)
    groups = find_groups(card, steps.branches, Machine(fields, steps.nodes))
    lows, highs = zip(*(group.full_reach for group in groups), strict=True)
    # A double holds about 15 digits, so a card with very large totals settles them to fewer decimals.
    size = abs(card.start) + sum(max(-low, high) for low, high in zip(lows, highs, strict=True))
    places = max(0, min(PLACES, 13 - math.ceil(math.log10(size + 1))))
    lowest, highest = _total_from(card, sum(lows), places), _total_from(card, sum(highs), places)
    if lowest == highest:
        raise BadInput("Every case would get the same total. Give at least one item points that differ.")
    _add_results(steps, card, lowest, highest, places)
    machine = Machine(fields, steps.nodes)
    return Program(card, fields, steps.nodes, steps.branches, groups, lowest, highest, places, machine)


def _require_points(card: Card) -> None:
    if not card.slots:
        raise BadInput("This card has no scored items yet.")
    if waiting := [item.label for item in card.items if None in item.slots]:
        raise BadInput(f"“{waiting[0]}” has no points yet. Type them in, or hold a vote.")


def _total_from(card: Card, points: float, places: int) -> float:
    total = float(round_half_away(card.start + points, places))
    return min(max(total, card.clamp[0]), card.clamp[1]) if card.clamp else total


def _add_results(steps: Steps, card: Card, lowest: float, highest: float, places: int) -> None:
    steps.add("complete", all_of(*map(steps.acceptable, card.items)))
    points = [Ref(f"points:{item.key}") for item in card.items if item.is_scored]
    summed = Round(Sum((Const(card.start), *points)), places)
    total = steps.add("total", Clamp(summed, *card.clamp) if card.clamp else summed)
    share = Over(Times(Const(100), plus(total, -lowest)), round(highest - lowest, places))
    steps.add("score", Round(Round(share, PLACES), 0))
    if card.bands:
        tests = [within_edge(total, band) for band in card.bands]
        cases = tuple((test, Const(position)) for position, test in enumerate(tests) if test)
        # A lone band has no edge to test, but the step must still give a value for every case.
        steps.add("band", Cases(cases, Const(len(cases))) if cases else Times(Const(0), total))
    if link := card.risk:
        steps.add("risk", Logistic(plus(Times(Const(link.slope), total), link.intercept)))
    if line := card.estimate:
        steps.add("estimate", plus(Times(Const(line.slope), total), line.intercept))
    for position, flag in enumerate(card.flags):
        steps.add(f"flag:{position}", steps.holds(flag.when))
