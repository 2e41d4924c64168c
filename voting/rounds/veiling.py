"""Keeps a vote from being found by subtracting results that were shown earlier from a round's own.

The chair knows who voted in each round. If one expert drops out and the rest answer as before, the
difference between the two rounds is that expert's ballot. So wherever two sets of experts differ by one or
two, a question's votes are shown only if at least three ballots differ on it. The sets are the whole panel,
each group as it is shown, and a real-time round's last feedback. A changed weight counts as a difference.
"""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from scoring.panel.ballots import Voice
from scoring.panel.groups import shown_as
from voting.kinds import KINDS, sheet_of
from voting.kinds.base import Plain, Sheet
from voting.models import FEWEST, Round
from voting.rounds.pooling import Counted, counted_ballots, weighted

Voters = dict[UUID, Voice]


@dataclass
class Exposed:
    """The keys of the questions whose votes must be hidden, and of those to hide only by group."""

    wholly: set[str] = field(default_factory=set)
    by_group: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Gap:
    """One or two experts by whom a set in this round differs from a set in an earlier one."""

    size: int
    # Those in both sets. Their changed answers hide the gap.
    stayed: set[UUID]
    is_whole_panel: bool


def find_exposed(round_: Round, ballots: Sequence[Counted]) -> Exposed:
    sheet, exposed = sheet_of(round_), Exposed()
    kinds = [name for name, kind in KINDS.items() if kind.family == sheet.family]
    shown = round_.checklist.rounds.filter(kind__in=kinds, result__withheld="", imported=False)
    for earlier in shown if not round_.imported else ():
        if not round_.small_panel or _lost_an_anonymous_voter(earlier, ballots):
            _compare(round_, ballots, earlier, exposed)
    if round_.real_time and not round_.small_panel:
        exposed.wholly |= _exposed_by_feedback(round_)
    return exposed


def veil(sheet: Sheet, figures: Plain, exposed: Exposed) -> Plain:
    def veiled(row: Plain) -> Plain:
        if row["key"] in exposed.wholly:
            blank: Plain = {name: [] if isinstance(value, list) else None for name, value in row.items()}
            return blank | {name: row[name] for name in sheet.kept}
        return row | {"groups": []} if "groups" in row and row["key"] in exposed.by_group else row

    disputed = [key for key in figures["most_disputed"] if key not in exposed.wholly]
    figures = figures | {sheet.rows: [veiled(row) for row in figures[sheet.rows]], "most_disputed": disputed}
    return figures | sheet.without_alternatives(figures) if exposed.wholly else figures


def _lost_an_anonymous_voter(earlier: Round, ballots: Sequence[Counted]) -> bool:
    """A small panel's notice reaches only its own voters, not those who voted before and have gone."""
    voted = set(earlier.ballots.counted().values_list("expert", flat=True))
    return not earlier.small_panel and not voted <= {ballot.who for ballot in ballots}


def _compare(round_: Round, ballots: Sequence[Counted], earlier: Round, exposed: Exposed) -> None:
    sheet, earlier_sheet = sheet_of(round_), sheet_of(earlier)
    (then, recused_then), (now, recused_now) = _voters(earlier), _voters(round_)

    @functools.cache
    def gaps_without(out_then: frozenset[UUID], out_now: frozenset[UUID]) -> list[Gap]:
        free_then = {who: voice for who, voice in then.items() if who not in out_then}
        free_now = {who: voice for who, voice in now.items() if who not in out_now}
        return list(_gaps(free_then, free_now, sheet.shows_groups))

    @functools.cache
    def changes() -> dict[str, set[UUID]]:
        before = {each.who: earlier_sheet.comparable(each.voice) for each in counted_ballots(earlier)}
        changed = defaultdict(set)
        for ballot in (each for each in ballots if each.who in before):
            for key, _vote in before[ballot.who].items() ^ sheet.comparable(ballot.voice).items():
                changed[key].add(ballot.who)
        return changed

    asked_then = {question.key for question in earlier_sheet.questions}
    for key in (each.key for each in sheet.questions if each.key in asked_then):
        for gap in gaps_without(frozenset(recused_then[key]), frozenset(recused_now[key])):
            if gap.size + len(gap.stayed & changes()[key]) < FEWEST:
                (exposed.wholly if gap.is_whole_panel else exposed.by_group).add(key)


def _voters(round_: Round) -> tuple[Voters, dict[str, set[UUID]]]:
    """Those whose ballots count, and by question those among them who were recused."""
    sheet, recused = sheet_of(round_), defaultdict(set)
    rows = list(round_.ballots.counted().values_list("expert", "group", "weight", "recused", named=True))
    for row in rows:
        for key in sheet.closed_to(row.recused):
            recused[key].add(row.expert)
    voices = weighted(round_, [Voice(group=row.group, weight=row.weight) for row in rows])
    return {row.expert: voice for row, voice in zip(rows, voices, strict=True)}, recused


def _gaps(then: Voters, now: Voters, by_group: bool) -> Iterator[Gap]:
    for before, after in itertools.product(_shown_sets(then, by_group), _shown_sets(now, by_group)):
        if abs(len(before) - len(after)) >= FEWEST or (turnover := len(before ^ after)) >= FEWEST:
            continue
        stayed, is_whole_panel = before & after, len(after) == len(now)
        growth = {who: round(now[who].weight / then[who].weight, 9) for who in stayed}
        usual = max((counts := Counter(growth.values())), key=counts.__getitem__, default=1)
        reweighted = {who for who in stayed if growth[who] != usual}
        if turnover:
            yield Gap(turnover, stayed, is_whole_panel)
        elif 0 < len(reweighted) < FEWEST:
            yield Gap(len(reweighted), stayed - reweighted, is_whole_panel)


def _shown_sets(voters: Voters, by_group: bool) -> list[set[UUID]]:
    """The sets of experts whose votes a result shows, or leaves by one subtraction."""
    labels, cells = shown_as(Counter(voice.group for voice in voters.values())), defaultdict(set)
    for who, voice in voters.items():
        cells[labels[voice.group]].add(who)
    parts = list(cells.values()) if by_group and len(cells) > 1 else []
    return [set(voters), *parts, *(voters.keys() - part for part in parts)]


def _exposed_by_feedback(round_: Round) -> set[str]:
    """Live feedback holds three ballots back, but some of those may since have been withdrawn."""
    sheet, rows = sheet_of(round_), list(round_.ballots.counted().values_list("cast", "shown", "recused"))
    unseen = [sheet.closed_to(recused) for _cast, shown, recused in rows if shown is None]
    seen = [(cast["votes"], shown["votes"]) for cast, shown, _recused in rows if shown]
    return {
        key
        for key in (question.key for question in sheet.questions if seen)
        if (new := sum(key not in not_asked for not_asked in unseen))
        and new + sum(now.get(key) != then.get(key) for now, then in seen) < FEWEST
    }
