"""What goes into an analysis and what comes out of it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scoring.card import Card, Item, Numeric
from scoring.errors import BadInput
from scoring.numbers import Floats
from scoring.program import BLANK, UNREADABLE, Answers, Program, compile_card
from scoring.program.fields import special_field
from scoring.validation.document import Document

Progress: TypeAlias = Callable[[float, str], None]
Mask: TypeAlias = NDArray[np.bool_]
Result: TypeAlias = dict[str, Any]

# Above this share of rows left out, the rest may no longer stand for the whole.
MOST_LEFT_OUT = 0.05


@dataclass(frozen=True)
class Rival:
    """Another prediction for the same rows, NaN where missing. Higher means that the event is likelier."""

    name: str
    values: Floats
    kind: Literal["score", "risk"] = "score"


@dataclass(frozen=True)
class Study:
    """Every row, usable or not. An outcome of NaN is unknown."""

    answers: Answers
    outcome: Floats
    # Reason -> the rows that it leaves out. The first reason that holds counts.
    left_out: Mapping[str, Mask] = field(default_factory=dict)
    # Those reasons that lose nothing, such as an outcome that is not due yet.
    by_design: Collection[str] = ()
    groups: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    # Dates, or numbers that rise with time.
    time: NDArray[Any] | None = None
    rivals: Sequence[Rival] = ()
    ids: NDArray[Any] | None = None
    # For a card made from these very rows: each row's log-odds from a card made without it, on the scale
    # of the card's own link.
    held_out: Floats | None = None


@dataclass(frozen=True)
class Settings:
    outcome: str = "The outcome"
    wanted: bool = False
    sampled: bool = False
    population_rate: float | None = None
    under_current_care: bool = False
    seed: int = 1
    boosting: bool = True

    def __post_init__(self) -> None:
        if self.population_rate is not None and not 0 < self.population_rate < 1:
            raise BadInput("The population's rate is a share above 0 and below 1: write 7% as 0.07.")
        if self.seed < 0:
            raise BadInput("The seed is a whole number, zero or more.")

    @property
    def gives_risks(self) -> bool:
        return self.population_rate is not None or not self.sampled


@dataclass(frozen=True)
class Report:
    result: Result
    document: Document


@dataclass(frozen=True)
class Recalibration:
    """`card` is what the method gives. `link_card` keeps the points, if a link can be fitted to them."""

    card: Card
    link_card: Card | None
    result: Result
    document: Document


def no_progress(share: float, doing: str) -> None:
    """For a caller that shows none."""


def direction(card: Card, wanted: bool) -> int:
    """1 if the event should get likelier as the total rises, otherwise −1."""
    return 1 if (card.higher_is == "better") == wanted else -1


def rival_card(name: str, card: Card, answers: Answers, wanted: bool | None = None) -> Rival:
    """Another card, such as an earlier version, as a rival. `answers` are read for that card."""
    run = compile_card(card).run(answers)
    if wanted is None:
        wanted = bool(card.risk and card.risk.wanted)
    if card.risk and card.risk.slope and card.risk.wanted == wanted:
        return Rival(name, np.where(run["complete"], run["risk"], np.nan), "risk")
    return Rival(name, np.where(run["complete"], direction(card, wanted) * run["total"], np.nan))


def reasons(program: Program, study: Study) -> NDArray[Any]:
    """Why each row is left out, or "" for a row that is used."""
    names, codes = _coded_reasons(program, study)
    return np.array(names, dtype=object)[codes]


def sort_rows(program: Program, study: Study) -> tuple[Mask, Result]:
    """The rows that can be used, and an account of the others."""
    names, codes = _coded_reasons(program, study)
    known = ~np.isnan(study.outcome)
    rows, outcomes, events = (
        np.bincount(codes, weights, len(names)) for weights in (None, known, study.outcome == 1)
    )
    listed = [
        {
            "reason": name,
            "rows": int(rows[code]),
            "known": int(outcomes[code]),
            "events": int(events[code]),
            "by_design": name in study.by_design,
        }
        for code, name in enumerate(names)
        if code and rows[code]
    ]
    listed.sort(key=lambda each: -each["rows"])  # type: ignore[operator]
    lost = [code for code, name in enumerate(names) if code and name not in study.by_design]
    share = float(rows[lost].sum() / max(rows[lost].sum() + rows[0], 1))
    return codes == 0, {
        "rows": int(rows[1:].sum()),
        "lost": int(rows[lost].sum()),
        "known": int(outcomes[lost].sum()),
        "events": int(events[lost].sum()),
        "share": share,
        "serious": share > MOST_LEFT_OUT,
        "reasons": listed,
    }


def needed_items(program: Program) -> list[Item]:
    """The items that a person must answer for a total, each after those that it depends on."""
    keys = program.read_by_total
    return [item for item in program.card.dependency_order() if item.key in keys and item.is_asked]


def _coded_reasons(program: Program, study: Study) -> tuple[list[str], NDArray[np.intp]]:
    names, codes = [""], np.zeros(len(study.outcome), dtype=np.intp)

    def add(name: str, rows: Mask) -> None:
        if name not in names:
            names.append(name)
        codes[rows & (codes == 0)] = names.index(name)

    for name, rows in study.left_out.items():
        add(name, np.asarray(rows, dtype=bool))
    add("Outcome unknown", np.isnan(study.outcome))
    run = program.run(study.answers)
    incomplete = ~run["complete"]
    for item in needed_items(program) if incomplete.any() else ():
        if (missing := incomplete & ~run[f"done:{item.key}"]).any():
            blank, withheld = _blank_and_withheld(program, item, study.answers)
            add(f"“{item.label}” could not be assessed", missing & withheld)
            add(f"“{item.label}” is blank", missing & blank)
            add(f"“{item.label}” cannot be read, or is implausible", missing)
    add("An answer cannot be read", incomplete)
    return names, codes


def _blank_and_withheld(program: Program, item: Item, answers: Answers) -> tuple[Mask, Mask]:
    values = answers[item.key]
    if program.fields[item.key].kind == "text":
        return values == "", np.zeros(len(values), dtype=bool)
    if not isinstance(item, Numeric):
        return values == BLANK, values >= 0
    special = answers.get(special_field(item.key), np.full(len(values), BLANK))
    return np.isnan(values) & (special != UNREADABLE), np.isnan(values) & (special >= 0)


def outcome_name(card: Card | None, column: str, event: Any, *, wanted: bool) -> str:
    """The name in the card's link, unless that names an unwanted event and this one is wanted."""
    link = card and (card.risk or card.estimate)
    if link and not (wanted and card and card.risk and not card.risk.wanted):
        return link.outcome
    return column if event is None else f"{column}: {event}"
