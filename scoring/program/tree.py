"""The expression tree that a card compiles to. The evaluator runs it, and each export prints it.

Every node gives a number or a truth, never a blank. `Entered` may give any number at all for a blank field,
because the tree uses it only where `Filled` holds. The results count only where the step `complete` holds.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias


@dataclass(frozen=True, slots=True)
class Const:
    value: float


@dataclass(frozen=True, slots=True)
class Ref:
    """The value of an earlier step."""

    step: str


@dataclass(frozen=True, slots=True)
class Filled:
    """Whether a field holds anything."""

    field: str


@dataclass(frozen=True, slots=True)
class Entered:
    """The number in a number field."""

    field: str


@dataclass(frozen=True, slots=True)
class Chosen:
    """Whether a choice field holds one of these codes."""

    field: str
    codes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Contains:
    """Whether a text field holds one of the needles.

    The text is first put in lower case, each of the separators becomes a space, runs of spaces become one,
    and one space stands at each end.
    """

    field: str
    separators: str
    needles: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Compare:
    sign: Literal["<", "<=", ">", ">=", "="]
    left: "Node"
    right: "Node"


@dataclass(frozen=True, slots=True)
class AllOf:
    parts: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    parts: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Not:
    part: "Node"


@dataclass(frozen=True, slots=True)
class Cases:
    """The value of the first branch whose condition holds."""

    branches: tuple[tuple["Node", "Node"], ...]
    otherwise: "Node"


@dataclass(frozen=True, slots=True)
class Sum:
    parts: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Times:
    left: "Node"
    right: "Node"


@dataclass(frozen=True, slots=True)
class Over:
    value: "Node"
    divisor: float


@dataclass(frozen=True, slots=True)
class Clamp:
    value: "Node"
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Round:
    """Halves go away from zero, as the number is written in decimals: 38.05 becomes 38.1."""

    value: "Node"
    places: int


@dataclass(frozen=True, slots=True)
class Logistic:
    """1 / (1 + exp(−value))."""

    value: "Node"


Node: TypeAlias = (
    Const | Ref | Filled | Entered | Chosen | Contains | Compare | AllOf | AnyOf | Not | Cases | Sum | Times
    | Over | Clamp | Round | Logistic
)  # fmt: skip


def all_of(*parts: Node | None) -> Node:
    """All of the parts that are given. There must be at least one."""
    given = tuple(part for part in parts if part is not None)
    return given[0] if len(given) == 1 else AllOf(given)


def any_of(*parts: Node | None) -> Node:
    """Any of the parts that are given. There must be at least one."""
    given = tuple(part for part in parts if part is not None)
    return given[0] if len(given) == 1 else AnyOf(given)


def plus(value: Node, amount: float) -> Node:
    return Sum((value, Const(amount))) if amount else value
