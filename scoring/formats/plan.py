"""Reshapes a card's steps for a formula language: tidy, and no formula longer or deeper than it can take."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from scoring.program import tree
from scoring.program.tree import AllOf, AnyOf, Cases, Chosen, Const, Node, Over, Ref, Sum, Times

T = TypeVar("T")

# Excel nests 64 functions at most and REDCap about 80, and parsers recurse along a chain of sums.
_MOST_BRANCHES = 16
_MOST_PARTS = 30
_TRUTHS = (tree.Filled, Chosen, tree.Contains, tree.Compare, AllOf, AnyOf, tree.Not)


class Plan:
    """The steps that `wanted` needs, each after those that it refers to.

    A step of up to `inline` nodes is written out where it is used. A formula of more than `longest` nodes
    is cut into further steps.
    """

    def __init__(
        self, steps: Mapping[str, Node], wanted: Iterable[str], *, inline: int = 3, longest: int = 100
    ) -> None:
        self._longest = longest
        self._inlined: dict[str, Node] = {}
        self._made: dict[str, Node] = {}
        self.truths: set[str] = set()
        needed = set(wanted)
        for name, node in steps.items():
            self._name = name
            if name.startswith("points:") and isinstance(node, Cases):
                # An item's points count only where it is done, so they need not test that again.
                node = _given(node, _conjuncts(steps[name.replace("points:", "done:", 1)]))
            fitted = self._fit(_tidy(node))
            self._add(name, fitted)
            if name not in needed and _size(fitted) <= inline:
                self._inlined[name] = fitted
        for name in reversed(self._made):
            if name in needed:
                needed.update(_steps_read(self._made[name]))
        self.steps = {name: node for name, node in self._made.items() if name in needed}

    def _add(self, name: str, node: Node) -> Ref:
        self._made[name] = node
        if isinstance(node, _TRUTHS) or (isinstance(node, Ref) and node.step in self.truths):
            self.truths.add(name)
        return Ref(name)

    def _set_apart(self, node: Node) -> Node:
        return self._add(f"{self._name}#{len(self._made)}", node) if _size(node) > 1 else node

    def _fit(self, node: Node) -> Node:
        match node:
            case Ref(step):
                return self._inlined.get(step, node)
            case Chosen(field, codes) if len(codes) > _MOST_PARTS:
                return self._fit(AnyOf(tuple(Chosen(field, some) for some in _runs(codes, _MOST_PARTS))))
            case AllOf(parts) | AnyOf(parts) | Sum(parts) if len(parts) > _MOST_PARTS:
                runs = (self._set_apart(self._fit(type(node)(run))) for run in _runs(parts, _MOST_PARTS))
                return self._fit(type(node)(tuple(runs)))
            case Cases(branches, rest) if len(branches) > _MOST_BRANCHES:
                for run in reversed(_runs(branches, _MOST_BRANCHES)):
                    rest = self._set_apart(self._fit(Cases(run, rest)))
                return rest
        node = _mapped(node, self._fit)
        return _mapped(node, self._set_apart) if _size(node) > self._longest else node


def _runs(things: tuple[T, ...], length: int) -> list[tuple[T, ...]]:
    return [things[at : at + length] for at in range(0, len(things), length)]


def _children(node: Node) -> Sequence[Node]:
    match node:
        case AllOf(parts) | AnyOf(parts) | Sum(parts):
            return parts
        case Cases(branches, otherwise):
            return [*(part for branch in branches for part in branch), otherwise]
        case tree.Compare(_, left, right) | Times(left, right):
            return [left, right]
        case tree.Not(part) | Over(part) | tree.Clamp(part) | tree.Round(part) | tree.Logistic(part):
            return [part]
    return []


def _mapped(node: Node, change: Callable[[Node], Node]) -> Node:
    match node:
        case AllOf(parts) | AnyOf(parts) | Sum(parts):
            return type(node)(tuple(map(change, parts)))
        case Cases(branches, otherwise):
            return Cases(tuple((change(test), change(value)) for test, value in branches), change(otherwise))
        case tree.Compare(_, left, right) | Times(left, right):
            return dataclasses.replace(node, left=change(left), right=change(right))
        case tree.Not(part):
            return tree.Not(change(part))
        case Over(value) | tree.Clamp(value) | tree.Round(value) | tree.Logistic(value):
            return dataclasses.replace(node, value=change(value))
    return node


def _size(node: Node) -> int:
    return len(node.codes) if isinstance(node, Chosen) else 1 + sum(map(_size, _children(node)))


def _steps_read(node: Node) -> list[str]:
    if isinstance(node, Ref):
        return [node.step]
    return [step for child in _children(node) for step in _steps_read(child)]


def _tidy(node: Node) -> Node:
    match node:
        case Sum(parts) if Const(0) in parts and len(parts) > 1:
            return _tidy(Sum(tuple(part for part in parts if part != Const(0)) or (Const(0),)))
        case Sum((only,)) | Times(Const(1), only) | Times(only, Const(1)) | Over(only, 1):
            return _tidy(only)
        case Cases(branches, otherwise):
            otherwise = _tidy(otherwise)
            kept = [(_tidy(test), _tidy(value)) for test, value in _nested(branches)]
            while kept and kept[-1][1] == otherwise:
                kept.pop()
            return Cases(tuple(kept), otherwise) if kept else otherwise
    return _mapped(node, _tidy)


def _given(cases: Cases, known: Sequence[Node]) -> Cases:
    branches: list[tuple[Node, Node]] = []
    for test, value in cases.branches:
        if not (open_ := [part for part in _conjuncts(test) if part not in known]):
            return Cases(tuple(branches), value)
        branches.append((tree.all_of(*open_), value))
    return Cases(tuple(branches), cases.otherwise)


def _nested(branches: Sequence[tuple[Node, Node]]) -> list[tuple[Node, Node]]:
    """Test a shared guard once: (g and a → 1), (g → 2) becomes g → (a → 1, otherwise 2)."""
    result, end = [], len(branches)
    while end:
        guard, value = branches[end - 1]
        shared, start = _conjuncts(guard), end - 1
        inner: list[tuple[Node, Node]] = []
        while start:
            tests = _conjuncts(branches[start - 1][0])
            if len(tests) <= len(shared) or tests[: len(shared)] != shared:
                break
            start -= 1
            inner.append((tree.all_of(*tests[len(shared) :]), branches[start][1]))
        result.append((guard, Cases(tuple(reversed(inner)), value) if inner else value))
        end = start
    return result[::-1]


def _conjuncts(node: Node) -> tuple[Node, ...]:
    return node.parts if isinstance(node, AllOf) else (node,)
