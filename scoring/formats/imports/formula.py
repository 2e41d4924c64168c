"""Parses and works out formulas in REDCap's syntax. Nothing in a file is ever run as code."""

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from scoring.numbers import round_half_away

_TOKEN = re.compile(
    r"""\s*(?:(?P<number>\d+\.?\d*|\.\d+)|\[(?P<field>[^\[\]]+)\]|(?P<text>'[^']*'|"[^"]*")"""
    r"""|(?P<word>[A-Za-z_]\w*)|(?P<sign><>|!=|<=|>=|==|&&|\|\||[-+*/^=<>(),]))"""
)
_SPELLINGS = {"!=": "<>", "==": "=", "&&": "and", "||": "or"}
COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_RANKS = {"or": 1, "and": 2, **dict.fromkeys(COMPARISONS, 3), "+": 4, "-": 4, "*": 5, "/": 5, "^": 7}
_ARITHMETIC: dict[str, Callable[..., float]] = {
    "+": lambda *parts: sum(parts),
    "*": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
    "abs": abs,
    "min": lambda *parts: min(parts),
    "max": lambda *parts: max(parts),
    "round": lambda value, places=0: float(round_half_away(value, int(places))),
}
_MOST_DEPTH = 100
_MOST_PARTS = 20_000
_MOST_LENGTH = 200_000


class Unreadable(Exception):
    """The formula holds something that is not understood. The importer then says so, and goes on."""


class Answer(NamedTuple):
    field: str


class Call(NamedTuple):
    """A function or an operator. A subtraction is a sum with a negative factor."""

    name: str
    parts: tuple["Formula", ...]


Formula: TypeAlias = float | str | Answer | Call


class Parser:
    """`named` holds formulas that stand in for fields of those names."""

    def __init__(self, text: str, named: Mapping[str, Formula] | None = None) -> None:
        self._named = named or {}
        self._tokens = [("end", ""), *reversed(list(_tokens(text.strip())))]

    def whole(self) -> Formula:
        formula = self._formula(0, 0)
        self._take("")
        # Walking it checks its size, which formulas that stand in for fields can multiply.
        for _ in walk(formula):
            pass
        return formula

    def _next_is(self, sign: str) -> bool:
        return self._tokens[-1] in (("sign", sign), ("end", sign))

    def _take(self, sign: str) -> None:
        if not self._next_is(sign):
            raise Unreadable
        self._tokens.pop()

    def _formula(self, above: int, depth: int) -> Formula:
        if depth > _MOST_DEPTH:
            raise Unreadable
        left = self._operand(depth)
        while self._tokens[-1][0] == "sign" and _RANKS.get(sign := self._tokens[-1][1], 0) > above:
            self._tokens.pop()
            right = self._formula(_RANKS[sign], depth + 1)
            if sign == "-":
                sign, right = "+", Call("*", (-1.0, right))
            chained = isinstance(left, Call) and left.name == sign and sign in ("+", "and", "or")
            left = Call(sign, (*left.parts, right) if chained and isinstance(left, Call) else (left, right))
        return left

    def _operand(self, depth: int) -> Formula:
        if len(self._tokens) == 1:
            raise Unreadable
        match self._tokens.pop():
            case "number", digits if len(digits) < 40:
                return float(digits)
            case "text", quoted:
                return quoted[1:-1]
            case "field", name:
                return self._named.get(name, Answer(name))
            case "sign", "-":
                inner = self._formula(6, depth + 1)
                return -inner if isinstance(inner, float) else Call("*", (-1.0, inner))
            case "sign", "(":
                inner = self._formula(0, depth + 1)
                self._take(")")
                return inner
            case "word", name:
                self._take("(")
                parts = [self._formula(0, depth + 1)]
                while self._next_is(","):
                    self._take(",")
                    parts.append(self._formula(0, depth + 1))
                self._take(")")
                return Call({"sum": "+", "iif": "if"}.get(name, name), tuple(parts))
        raise Unreadable


def _tokens(text: str) -> Iterator[tuple[str, str]]:
    at = 0
    if len(text) > _MOST_LENGTH:
        raise Unreadable
    while at < len(text):
        if not (found := _TOKEN.match(text, at)) or not (kind := found.lastgroup):
            raise Unreadable
        token, at = found[kind], found.end()
        if kind in ("word", "sign"):
            token = _SPELLINGS.get(token, token.lower())
        yield "sign" if kind == "word" and token in ("and", "or") else kind, token


def walk(formula: Formula) -> Iterator[Formula]:
    waiting, count = [(formula, 0)], 0
    while waiting:
        part, depth = waiting.pop()
        if depth > _MOST_DEPTH or (count := count + 1) > _MOST_PARTS:
            raise Unreadable
        yield part
        if isinstance(part, Call):
            waiting += [(each, depth + 1) for each in reversed(part.parts)]


def fields_in(formula: Formula) -> list[str]:
    return list(dict.fromkeys(part.field for part in walk(formula) if isinstance(part, Answer)))


def number_of(value: Any) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except (ValueError, TypeError):
        pass
    raise Unreadable


def same(left: Any, right: Any) -> bool:
    """Equality as REDCap has it: "1" is 1."""
    try:
        return number_of(left) == number_of(right)
    except Unreadable:
        return left == right


def work_out(formula: Formula, answers: Mapping[str, Any]) -> Any:
    match formula:
        case Answer(field):
            if field not in answers:
                raise Unreadable
            return answers[field]
        case Call("if", (test, then, otherwise)):
            return work_out(then if work_out(test, answers) else otherwise, answers)
        case Call("and" | "or" as name, parts):
            return (all if name == "and" else any)(work_out(part, answers) for part in parts)
        case Call("=" | "<>" as sign, (left, right)):
            return same(work_out(left, answers), work_out(right, answers)) == (sign == "=")
        case Call(name, parts):
            try:
                function = COMPARISONS.get(name) or _ARITHMETIC[name]
                return function(*(number_of(work_out(part, answers)) for part in parts))
            except (KeyError, TypeError, ValueError, ArithmeticError):
                raise Unreadable from None
    return formula
