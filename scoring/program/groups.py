"""Groups of items that depend on each other, and the exact points that each group can reach."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.card import Card, Condition, Item
from scoring.card.model import keys_read
from scoring.errors import BadInput
from scoring.numbers import Floats
from scoring.program.evaluate import Machine, Run
from scoring.program.fields import Answers
from scoring.program.samples import MOST_COMBINATIONS, samples
from scoring.program.steps import Branch


@dataclass(frozen=True, eq=False)
class Group:
    """Scored items that share answers, with the unscored items that they read. Most groups are one item.

    Groups are independent of each other, so the card's range is the sum of theirs.
    """

    items: tuple[Item, ...]
    slots: NDArray[np.intp]  # the positions of its points in `Card.slots`
    _samples: Mapping[str, Answers]
    _branches: Mapping[str, list[Branch]]
    _machine: Machine

    @cached_property
    def scored(self) -> tuple[Item, ...]:
        return tuple(item for item in self.items if item.is_scored)

    def cases(self, given: Mapping[str, Answers] | None = None) -> dict[str, NDArray[Any]]:
        """Every distinct way to answer the group. `given` fixes some items: key -> its fields' answers."""
        choices = [(given or {}).get(key, own) for key, own in self._samples.items()]
        sizes = [len(next(iter(fields.values()))) for fields in choices]
        rows = np.arange(math.prod(sizes))
        cases = {}
        for fields, size in zip(choices, sizes, strict=True):
            rows, picked = np.divmod(rows, size)
            cases.update({name: values[picked] for name, values in fields.items()})
        return cases

    @cached_property
    def amounts(self) -> Floats:
        """`cases()` × slots: how many times each case earns each of the group's points."""
        gather = self._machine.amounts(self._branches[item.key] for item in self.scored)
        return gather(Run(self._machine, self.cases()))

    def reach(self, given: Mapping[str, Answers] | None = None) -> tuple[float, float]:
        """The lowest and highest points that the group can give."""
        run = Run(self._machine, self.cases(given))
        points = sum(run[f"points:{item.key}"] for item in self.scored)
        return float(np.min(points)), float(np.max(points))

    @cached_property
    def full_reach(self) -> tuple[float, float]:
        return self.reach()


def find_groups(card: Card, branches: Mapping[str, list[Branch]], machine: Machine) -> tuple[Group, ...]:
    """The card's groups, in the order of their first scored items."""
    items = card.by_key
    position = {key: index for index, key in enumerate(items)}
    first_slot = dict(zip(items, np.cumsum([0, *(len(item.slots) for item in card.items)]), strict=False))
    groups = []
    for keys in _connected(card):
        members = tuple(items[key] for key in sorted(keys, key=position.__getitem__))
        tests: dict[str | None, list[Condition]] = {}
        for leaf in (leaf for item in members for each in item.conditions for leaf in each.leaves()):
            tests.setdefault(leaf.item, []).append(leaf)
        answers = {item.key: samples(item, tests.get(item.key, [])) for item in members if item.is_asked}
        if math.prod(len(fields[key]) for key, fields in answers.items()) > MOST_COMBINATIONS:
            raise BadInput(
                f"“{members[0].label}” and the {len(members) - 1} items tied to it by conditions can be "
                f"answered in more than {MOST_COMBINATIONS:,} ways. Make fewer items depend on each other."
            )
        slots = [first_slot[item.key] + offset for item in members for offset in range(len(item.slots))]
        groups.append(Group(members, np.array(slots, dtype=np.intp), answers, branches, machine))
    return tuple(sorted(groups, key=lambda group: group.slots[0]))


def _connected(card: Card) -> list[set[str]]:
    ancestry: dict[str, set[str]] = {}
    group_of: dict[str, set[str]] = {}
    for item in card.dependency_order():
        own = ancestry[item.key] = {item.key}.union(*(ancestry[key] for key in keys_read(item.conditions)))
        if item.is_scored:
            merged = own.union(*(group_of.get(key, ()) for key in own))
            group_of.update(dict.fromkeys(merged, merged))
    return list({id(group): group for group in group_of.values()}.values())
