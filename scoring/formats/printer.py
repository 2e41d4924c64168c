"""Prints the expression tree as text. A format overrides the words that its own language spells otherwise."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from scoring.numbers import PLACES
from scoring.program import tree
from scoring.program.tree import Node


class Printer(ABC):
    """What is printed can stand anywhere in a formula, so each operation brings its own brackets.

    No method may give a blank or an error for a blank field: see `scoring.program.tree`.
    """

    has_min_and_max = True

    def __call__(self, node: Node) -> str:
        match node:
            case tree.Const(value):
                return self.number(value)
            case tree.Ref(step):
                return self.ref(step)
            case tree.Filled(field):
                return self.filled(field)
            case tree.Entered(field):
                return self.entered(field)
            case tree.Chosen(field, codes):
                return self.chosen(field, codes)
            case tree.Contains():
                return self.contains(node)
            case tree.Compare("=", value, tree.Round(rounded, 0)) if value == rounded:
                return self.operation("=", [self(value), self.nearest(self(value), 0)])
            case tree.Compare(sign, left, right):
                return self.operation(sign, [self(left), self(right)])
            case tree.AllOf(parts):
                return self.operation("and", [*map(self, parts)])
            case tree.AnyOf(parts):
                return self.operation("or", [*map(self, parts)])
            case tree.Not(part):
                return self.negation(self(part))
            case tree.Sum(parts):
                return self.operation("+", [*map(self, parts)])
            case tree.Times(left, right):
                return self.operation("*", [self(left), self(right)])
            case tree.Over(value, divisor):
                return self.operation("/", [self(value), self.number(divisor)])
            case tree.Cases(branches, otherwise):
                text = self(otherwise)
                for test, value in reversed(branches):
                    text = self.choose(self(test), self(value), text)
                return text
            case tree.Clamp(value, low, high):
                return self.clamp(self(value), self.number(low), self.number(high))
            case tree.Round(value, places):
                return self.round(self(value), places)
            case tree.Logistic(value):
                one = self.number(1)
                odds = self.exp(self.operation("-", [self.number(0), self(value)]))
                return self.operation("/", [one, self.operation("+", [one, odds])])

    @abstractmethod
    def ref(self, step: str) -> str: ...

    @abstractmethod
    def filled(self, field: str) -> str: ...

    @abstractmethod
    def entered(self, field: str) -> str: ...

    @abstractmethod
    def chosen(self, field: str, codes: Sequence[str]) -> str: ...

    def contains(self, search: tree.Contains) -> str:
        raise NotImplementedError("A format that cannot search a text refuses such a card first.")

    def call(self, function: str, *arguments: str) -> str:
        return f"{function}({', '.join(arguments)})"

    def number(self, value: float) -> str:
        return f"({digits(value)})" if value < 0 else digits(value)

    def operation(self, sign: str, parts: Sequence[str]) -> str:
        return f"({f' {sign} '.join(parts)})" if len(parts) > 1 else parts[0]

    def negation(self, test: str) -> str:
        return self.call("not", test)

    def choose(self, test: str, then: str, otherwise: str) -> str:
        return self.call("if", test, then, otherwise)

    def clamp(self, value: str, low: str, high: str) -> str:
        if self.has_min_and_max:
            return self.call("min", self.call("max", value, low), high)
        return self.choose(f"{value} < {low}", low, self.choose(f"{value} > {high}", high, value))

    def exp(self, value: str) -> str:
        return self.call("exp", value)

    def nearest(self, value: str, places: int) -> str:
        """The language's own rounding, wherever that sends a half."""
        return self.call("round", value, str(places))

    def round(self, value: str, places: int) -> str:
        """Engines send halves up, to even or away from zero. A nudge away from zero makes them agree."""
        if places >= PLACES:
            return self.nearest(value, places)
        nudge = float(f"5e-{PLACES + 1 + places}")
        below_zero = self.operation("<", [value, self.number(0)])
        away = self.choose(below_zero, self.number(-nudge), self.number(nudge))
        return self.nearest(self.operation("+", [value, away]), places)


def digits(value: float) -> str:
    """Every digit of a number, with no exponent."""
    return np.format_float_positional(float(value) + 0.0, trim="-")


def search_pattern(search: tree.Contains) -> str:
    """A regular expression that matches a whole text, with a space put at each end, where the search finds.

    It keeps to what Java, JavaScript and Python read alike, and holds no quote.
    """
    gap = f"[{''.join(map(_escaped, ' ' + search.separators))}]"
    by_ends: dict[tuple[bool, bool], list[str]] = {}
    for needle in (each for each in search.needles if not set(each) & set(search.separators)):
        phrase = f"{gap}+".join("".join(map(_either_case, word)) for word in needle.strip(" ").split(" "))
        by_ends.setdefault((needle[0] == " ", needle[-1] == " "), []).append(phrase)
    kinds = [
        f"{gap * first}(?:{'|'.join(phrases)}){gap * last}" for (first, last), phrases in by_ends.items()
    ]
    return rf"^[\s\S]*(?:{'|'.join(kinds) or '(?!)'})[\s\S]*$"


def _either_case(letter: str) -> str:
    upper = letter.upper()
    if upper != letter and (upper.lower() == letter or letter == "ς"):
        return f"(?:{letter}|{upper})" if ord(letter) > 0xFFFF else f"[{letter}{upper}]"
    return _escaped(letter)


def _escaped(character: str) -> str:
    if re.match(r"\w", character) or ord(character) > 0xFFFF:
        return character
    return rf"\x{ord(character):02x}" if ord(character) < 256 else rf"\u{ord(character):04x}"
