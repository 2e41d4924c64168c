"""A closed weighting round as a bundle for `weighin recompute`."""

from django.utils.translation import gettext as _

from accounts.refusals import Refused
from scoring.panel.bundle import write_bundle
from voting.kinds import sheet_of
from voting.kinds.weighting import Weighting
from voting.models import Round
from voting.queries import pooled_ballots


def bundle_of(round_: Round, method: str = "") -> str:
    """For the round's own way of pooling, or for another that its results offer."""
    if not round_.closed_at:
        raise Refused(_("The ballots can be downloaded once the round has closed."))
    sheet, result = sheet_of(round_), round_.result
    if not isinstance(sheet, Weighting):
        raise Refused(
            _("Only a round that weighs items has a bundle. The study report has this round's counts.")
        )
    if result.withheld:
        raise Refused(result.withheld)
    if result.veiled:
        raise Refused(_("Set beside an earlier round's, these ballots would give someone's vote away."))
    ballots, card = pooled_ballots(round_), result.card
    if method and method != sheet.method:
        if method not in (result.figures or {})["by_method"]:
            raise Refused(_("These ballots cannot be pooled in that way."))
        card = sheet_of(round_, method=method).tally(ballots, named=round_.small_panel)[1]
    return write_bundle(sheet.weighing, ballots, method=method or sheet.method, seed=sheet.seed, result=card)
