"""Keeps a vote from being found by subtracting one round's results from another's.

The chair knows who voted in each round. If one expert drops out and the rest answer as before, the
difference between the two rounds is that expert's ballot. So wherever one or two experts came or went, a
question's votes are shown only if at least three ballots differ on it. The same goes for each group.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from voting.kinds import KINDS, sheet_of
from voting.kinds.base import Plain, Sheet
from voting.models import FEWEST, Round
from voting.rounds.pooling import Counted, counted_ballots

# Each voter's group and the items that they were recused from.
Voters = dict[UUID, tuple[str, list[str]]]


@dataclass
class Exposed:
    """The keys of the questions whose votes must be hidden, and of those to hide only by group."""

    wholly: set[str] = field(default_factory=set)
    by_group: set[str] = field(default_factory=set)


def exposed_by_earlier_rounds(round_: Round, ballots: Sequence[Counted]) -> Exposed:
    sheet, exposed = sheet_of(round_), Exposed()
    kinds = [name for name, kind in KINDS.items() if kind.family == sheet.family]
    shown = round_.checklist.rounds.filter(kind__in=kinds, result__withheld="", imported=False)
    for earlier in shown if not round_.imported else ():
        _compare(round_, ballots, earlier, exposed)
    return exposed


def veil(sheet: Sheet, figures: Plain, exposed: Exposed) -> Plain:
    def veiled(row: Plain) -> Plain:
        if row["key"] in exposed.wholly:
            blank: Plain = {name: [] if isinstance(value, list) else None for name, value in row.items()}
            return blank | {name: row[name] for name in sheet.kept}
        return row | {"groups": []} if "groups" in row and row["key"] in exposed.by_group else row

    disputed = [key for key in figures["most_disputed"] if key not in exposed.wholly]
    return figures | {sheet.rows: [veiled(row) for row in figures[sheet.rows]], "most_disputed": disputed}


def _compare(round_: Round, ballots: Sequence[Counted], earlier: Round, exposed: Exposed) -> None:
    sheet, earlier_sheet = sheet_of(round_), sheet_of(earlier)
    then, now = _voters(earlier), _voters(round_)
    asked_then = {question.key for question in earlier_sheet.questions}
    before: dict[UUID, Any] = {}
    after: dict[UUID, Any] = {}
    touched = {key for _group, recused in (*then.values(), *now.values()) for key in recused}
    usual = _thin_differences(_free(then, ()), _free(now, ()))
    for question in (each for each in sheet.questions if each.key in asked_then):
        thin = usual
        if not touched.isdisjoint(question.items):
            thin = _thin_differences(_free(then, question.items), _free(now, question.items))
        for whole, stayed, turnover in thin:
            if not before:
                before = {b.who: earlier_sheet.comparable(b.voice) for b in counted_ballots(earlier)}
                after = {b.who: sheet.comparable(b.voice) for b in ballots}
            changed = sum(before[who].get(question.key) != after[who].get(question.key) for who in stayed)
            if turnover + changed < FEWEST:
                (exposed.wholly if whole else exposed.by_group).add(question.key)


def _voters(round_: Round) -> Voters:
    rows = round_.ballots.counted().values_list("expert", "group", "recused")
    return {who: (group, recused) for who, group, recused in rows}


def _free(voters: Voters, items: Sequence[str]) -> dict[str | None, set[UUID]]:
    """By group, and under None for the whole panel, those who were asked about these items."""
    members: dict[str | None, set[UUID]] = defaultdict(set)
    for who, (group, recused) in voters.items():
        if not any(key in recused for key in items):
            members[None].add(who)
            members[group].add(who)
    return members


def _thin_differences(
    then: dict[str | None, set[UUID]], now: dict[str | None, set[UUID]]
) -> list[tuple[bool, set[UUID], int]]:
    """Where one or two came or went: whether that is the whole panel, who stayed, and how many differ."""
    return [
        (group is None, then[group] & now[group], turnover)
        for group in {*then, *now}
        if 0 < (turnover := len(then[group] ^ now[group])) < FEWEST
    ]
