"""The one evaluator. It runs the expression tree on one case or a million."""

import functools
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scoring.numbers import Floats, round_half_away
from scoring.program import text, tree
from scoring.program.fields import BLANK, Answers, Field
from scoring.program.steps import Branch

Code: TypeAlias = Callable[["Run"], Any]

_SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}


class Machine:
    """Steps made ready to run: each is walked once, when it is first needed, and not for each case."""

    def __init__(self, fields: Mapping[str, Field], steps: Mapping[str, tree.Node]) -> None:
        self.fields = fields
        self._nodes = dict(steps)
        self._code: dict[str, Code] = {}

    def code_of(self, step: str) -> Code:
        if (code := self._code.get(step)) is None:
            code = self._code[step] = self.prepare(self._nodes[step])
        return code

    def prepare(self, node: tree.Node) -> Code:
        match node:
            case tree.Const(value):
                return lambda run: value
            case tree.Ref(step):
                return lambda run: run[step]
            case tree.Entered(field):
                return lambda run: run.answers[field]
            case tree.Filled(field):
                return self._filled(field)
            case tree.Chosen(field, codes):
                return self._chosen(field, codes)
            case tree.Contains(field):
                search = np.vectorize(lambda answer: bool(text.found(node, answer)), otypes=[bool])
                return lambda run: search(run.answers[field])
            case tree.Compare(sign, left, right):
                return self._fold(_SIGNS[sign], (left, right))
            case tree.AllOf(parts):
                return self._fold(operator.and_, parts)
            case tree.AnyOf(parts):
                return self._fold(operator.or_, parts)
            case tree.Sum(parts):
                return self._fold(operator.add, parts)
            case tree.Times(left, right):
                return self._fold(operator.mul, (left, right))
            case tree.Cases(branches, otherwise):
                return self._cases(branches, otherwise)
            case tree.Not(part):
                return self._apply(np.logical_not, part)
            case tree.Over(inner, divisor):
                return self._apply(lambda x: x / divisor, inner)
            case tree.Clamp(inner, low, high):
                return self._apply(lambda x: np.minimum(np.maximum(x, low), high), inner)
            case tree.Round(inner, places):
                return self._apply(lambda x: round_half_away(x, places), inner)
            case tree.Logistic(inner):
                return self._apply(lambda x: 1 / (1 + np.exp(-x)), inner)

    def amounts(self, items: Iterable[Sequence[Branch]]) -> Callable[["Run"], Floats]:
        """Code that gives cases × branches: how many times each case earns each of these items' points."""
        width, parts = 0, []
        for branches in items:
            columns = [(branch.holds, tree.Const(width + at)) for at, branch in enumerate(branches)]
            sizes = [(branch.holds, branch.times(1)) for branch in branches if branch.amount]
            size = self._cases(sizes, tree.Const(1)) if sizes else self.prepare(tree.Const(1))
            # A case that earns none of an item's points writes to a spare last column.
            parts.append((self._cases(columns, tree.Const(-1)), size))
            width += len(branches)

        def gather(run: Run) -> Floats:
            cases = np.size(first := next(iter(run.answers.values())))
            rows = np.arange(cases) if np.ndim(first) else 0
            amounts = np.zeros((cases, width + 1))
            with np.errstate(invalid="ignore"):
                for column, size in parts:
                    amounts[rows, np.intp(column(run))] = size(run)
            return amounts[:, :-1]

        return gather

    def _apply(self, function: Callable[[Any], Any], node: tree.Node) -> Code:
        inner = self.prepare(node)
        return lambda run: function(inner(run))

    def _fold(self, function: Callable[[Any, Any], Any], nodes: Sequence[tree.Node]) -> Code:
        parts = [self.prepare(node) for node in nodes]
        return lambda run: functools.reduce(function, [part(run) for part in parts])

    def _filled(self, name: str) -> Code:
        if self.fields[name].kind == "number":
            return lambda run: ~np.isnan(run.answers[name])
        blank = "" if self.fields[name].kind == "text" else BLANK
        return lambda run: run.answers[name] != blank

    def _chosen(self, name: str, codes: Sequence[str]) -> Code:
        wanted = [option.code in codes for option in self.fields[name].options]
        if all(wanted):
            return lambda run: run.answers[name] >= 0
        if sum(wanted) == 1:
            position = wanted.index(True)
            return lambda run: run.answers[name] == position
        # BLANK and UNREADABLE are negative, so they index the two entries at the end.
        table = np.array([*wanted, False, False])
        return lambda run: table[run.answers[name]]

    def _cases(self, branches: Sequence[tuple[tree.Node, tree.Node]], otherwise: tree.Node) -> Code:
        tests = [self.prepare(holds) for holds, _ in branches]
        nodes = [*(value for _, value in branches), otherwise]
        values = [self.prepare(node) for node in nodes]
        constants = np.array([node.value for node in nodes if isinstance(node, tree.Const)], dtype=float)

        def choose(run: Run) -> Any:
            first = tests[0](run)
            if first.ndim == 0:
                chosen = 0 if first else next((at for at in range(1, len(tests)) if tests[at](run)), -1)
                return np.float64(values[chosen](run))
            held = [first, *(test(run) for test in tests[1:])]
            if len(constants) < len(nodes):
                return np.select(held, [value(run) for value in values[:-1]], values[-1](run))
            # Counting the tests that fail before one holds has no branches for a processor to mispredict.
            failing = ~first
            position = failing.astype(np.uint16)
            for holds in held[1:]:
                failing &= ~holds
                position += failing
            return constants.take(position)

        return choose


class Run(dict[str, Any]):
    """The steps' values for some cases, each worked out when it is first asked for."""

    def __init__(self, machine: Machine, answers: Answers) -> None:
        self.machine = machine
        self.answers = answers

    def __missing__(self, step: str) -> NDArray[Any]:
        # Blanks are NaN and unreadable numbers infinite; the tree's guards keep both out of results.
        with np.errstate(invalid="ignore", over="ignore"):
            value = self[step] = self.machine.code_of(step)(self)
        return value
