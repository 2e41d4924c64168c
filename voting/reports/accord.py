"""A draft of the topics of the ACCORD reporting guideline that the site's records answer."""

from collections import Counter
from collections.abc import Callable, Iterator

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from voting.kinds import KINDS, sheet_of
from voting.kinds.ratings import ItemRatings
from voting.models import Round
from voting.reports import methods
from voting.reports.blocks import Block, days, heading, small, table, text
from voting.reports.methods import Records
from voting.reports.results import outcome


def accord(records: Records) -> Iterator[Block]:
    def by_round(say: Callable[[Round], str]) -> str:
        alike: dict[str, list[str]] = {}
        for each in records.rounds:
            if said := say(each):
                alike.setdefault(said, []).append(str(each.number))
        return "\n".join(
            f"{ngettext('Round', 'Rounds', len(own))} {', '.join(own)}. {said}" for said, own in alike.items()
        )

    amendments = sum(len(each.amendments.all()) for each in records.rounds)
    changes = Counter(change.get_change_display() for change in records.changes)
    topics = {
        _("Consensus method"): _method(records),
        _("Panel"): methods.panel(records),
        _("Aim and questions of each step"): by_round(methods.question),
        _("Definition of consensus, and analysis"): by_round(methods.rule),
        _("Settled items in later rounds"): by_round(_carried),
        _("Collection of responses"): by_round(_collected),
        _("Feedback"): by_round(methods.feedback),
        _("Anonymity"): methods.anonymity(records),
        _("Dates"): by_round(lambda each: f"{days(each.opened_at, each.closed_at)}."),
        _("Participants in each step"): by_round(
            lambda each: _("%(finished)d of %(invited)d finished.") % each.result.flow
        ),
        _("Results of each step"): by_round(outcome),
        _("Changes to items"): " ".join(f"{change}: {count}." for change, count in changes.items())
        or _("None."),
        _("Deviations from the protocol"): _("Amendments recorded after a round opened: %d. Add any others.")
        % amendments,
        _("Conflicts of interest"): methods.interests(records),
    }
    yield heading(_("Draft for the ACCORD checklist"))
    yield text(
        _(
            "ACCORD is the reporting guideline for consensus methods in biomedicine. These are the topics "
            "that the records answer. Check each, and match it to its item in the official checklist."
        )
    )
    yield table([_("Topic"), _("From the records")], [row for row in topics.items() if row[1]], wide=[1])
    yield small(
        _(
            "Left for the authors: the title, rationale and registration; the steering group and whether "
            "it voted; how experts were chosen and recruited; public involvement; the review of evidence; "
            "piloting, incentives and accessibility; the discussion, endorsements and funding."
        )
    )


def _method(records: Records) -> str:
    kinds = Counter(str(KINDS[each.kind].label).lower() for each in records.rounds)
    listed = ", ".join(f"{kind}: {count}" for kind, count in kinds.items())
    if any(each.real_time for each in records.rounds):
        return _("Real-time Delphi. Rounds of %s.") % listed
    if any(each.previous for each in records.rounds):
        return _("Delphi, with feedback between rounds. Rounds of %s.") % listed
    return _("Voting without feedback between rounds. Rounds of %s.") % listed


def _carried(round_: Round) -> str:
    sheet = sheet_of(round_)
    if not (isinstance(sheet, ItemRatings) and sheet.settled):
        return ""
    if round_.rules.get("again"):
        return _("Items settled earlier were rated again.")
    return _("Items settled earlier were not rated again: %d.") % len(sheet.settled)


def _collected(round_: Round) -> str:
    return (
        _("Imported from a table.") if round_.imported else _("Online, each expert through a private link.")
    )
