"""A round's counted ballots, as the mathematics takes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from accounts.refusals import Refused
from scoring.panel.ballots import V, Voice, groups_equal
from voting.kinds import sheet_of
from voting.models import FEWEST, Round


@dataclass(frozen=True)
class Counted:
    # The expert's id, or the ballot's own if it came from a table.
    who: UUID
    voice: Any
    remarks: list[list[str]]


def counted_ballots(round_: Round) -> list[Counted]:
    sheet = sheet_of(round_)
    rows = round_.ballots.counted().order_by("id")
    voters, voices, remarks = [], [], []
    for row in rows.values_list("expert", "id", "cast", "recused", "group", "weight", named=True):
        not_asked = sheet.closed_to(row.recused)
        voters.append(row.expert or row.id)
        voices.append(sheet.voice(row.cast, not_asked, row.group, row.weight))
        remarks.append([remark for remark in row.cast.get("remarks", ()) if remark[0] not in not_asked])
    return list(map(Counted, voters, weighted(round_, voices), remarks))


def weighted(round_: Round, voices: Sequence[V]) -> list[V]:
    """The voices, which come with the chair's weights, as this round counts them."""
    if round_.weighting == Round.Weighting.GROUPS:
        return groups_equal(voices)
    by_chair = round_.weighting == Round.Weighting.CHAIR
    return [voice if by_chair or voice.weight == 1 else replace(voice, weight=1) for voice in voices]


def check_nobody_decides(round_: Round, voices: Sequence[Voice]) -> None:
    """The result of a vote in which one expert holds half the weight is little else than their ballot."""
    weights = [voice.weight for voice in voices]
    if len(weights) >= FEWEST and 2 * max(weights) >= sum(weights) - 1e-9 and not round_.small_panel:
        raise Refused(
            _(
                "One expert would count for half of the panel or more, so the results would give their "
                "ballot away. Their group needs more ballots, or the experts must count more equally."
            )
        )
