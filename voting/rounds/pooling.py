"""A round's counted ballots, as the mathematics takes them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from scoring.panel.ballots import groups_equal
from voting.kinds import sheet_of
from voting.kinds.base import Plain
from voting.models import Round


@dataclass(frozen=True)
class Counted:
    # The expert's id, or the ballot's own if it came from a table.
    who: UUID
    voice: Any
    remarks: list[list[str]]


def counted_ballots(round_: Round) -> list[Counted]:
    rows = (
        round_.ballots.counted()
        .order_by("id")
        .values_list("expert", "id", "cast", "recused", "group", "weight")
    )
    return pooled(round_, ((expert or key, *rest) for expert, key, *rest in rows))


def pooled(round_: Round, rows: Iterable[tuple[Any, ...]]) -> list[Counted]:
    """Each row holds who cast a ballot, what they cast, their recusals, their group and their weight."""
    sheet, by_chair = sheet_of(round_), round_.weighting == Round.Weighting.CHAIR
    voters, voices, remarks = [], [], []
    for who, cast, recused, group, weight in rows:
        not_asked = sheet.closed_to(recused)
        voters.append(who)
        voices.append(sheet.voice(cast, not_asked, group, weight if by_chair else 1))
        remarks.append(_remarks(cast, not_asked))
    if round_.weighting == Round.Weighting.GROUPS:
        voices = groups_equal(voices)
    return list(map(Counted, voters, voices, remarks))


def _remarks(cast: Plain, not_asked: frozenset[str]) -> list[list[str]]:
    return [remark for remark in cast.get("remarks", ()) if remark[0] not in not_asked]
