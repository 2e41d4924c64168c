"""Closing a round, which computes its results once, and what follows from them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.audit import Actor
from accounts.refusals import Refused
from checklists.cards.actions import propose_card
from checklists.models import Scorecard
from scoring.card import changed, write_card
from scoring.errors import BadInput
from scoring.panel.frozen import freeze, thaw
from scoring.panel.pooling import METHODS
from scoring.panel.stability import dropouts, stability
from voting.experts.actions import move_phones
from voting.kinds import sheet_of
from voting.kinds.base import Plain, Sheet
from voting.models import FEWEST, Comment, Result, Round
from voting.rounds.actions import lock_round
from voting.rounds.pooling import Counted, check_nobody_decides, counted_ballots
from voting.rounds.veiling import find_exposed, veil


class NoResults(Refused):
    """The ballots give no result, as when nobody judged an item. The round stays open unless forced."""


@transaction.atomic
def close_round(*, round_: Round, by: Actor, even_without_results: bool = False) -> Result:
    lock_round(round_, by, "open")
    # This waits for the saves under way, and every later one finds its ballot closed.
    round_.ballots.update(closed=True, mail_due=False)
    ballots = counted_ballots(round_)
    result = Result(round=round_, flow=_flow(round_))
    if not ballots:
        result.withheld = _("Nobody finished this round.")
    elif len(ballots) < FEWEST and not round_.small_panel:
        result.withheld = _(
            "Fewer than three experts finished. So few ballots cannot be anonymous, and these experts were "
            "not told before voting that they might be shown."
        )
    else:
        try:
            _tally(result, ballots)
        except BadInput as fault:
            if not even_without_results:
                raise NoResults(str(fault)) from None
            result.withheld = str(fault)
    result.save()
    if not result.withheld:
        remarks = sorted(remark for ballot in ballots for remark in ballot.remarks)
        Comment.objects.bulk_create(Comment(round=round_, key=key, text=text) for key, text in remarks)
    round_.closed_at = timezone.now()
    round_.save(update_fields=["closed_at"])
    move_phones(round_.checklist_id)
    audit.record("round.closed", target=round_, by=by, scope=round_.checklist_id, ballots=len(ballots))
    return result


@transaction.atomic
def reveal_results(*, round_: Round, by: Actor) -> None:
    """Let the round's experts see its results."""
    lock_round(round_, by, "closed")
    if not round_.revealed_at:
        round_.revealed_at = timezone.now()
        round_.save(update_fields=["revealed_at"])
        move_phones(round_.checklist_id)
        audit.record("round.revealed", target=round_, by=by, scope=round_.checklist_id)


@transaction.atomic
def propose_from_round(*, round_: Round, by: Actor, method: str = "") -> Scorecard:
    """Propose the round's card. Pooling by another rule than the one fixed at opening is an amendment."""
    lock_round(round_, by, "closed")
    result = round_.result
    card = result.card
    if card is None or result.figures is None:
        raise Refused(result.withheld or _("This round gives no card."))
    if method and method != result.figures.get("method"):
        if method not in result.figures.get("by_method", ()):
            raise Refused(_("These ballots cannot be pooled in that way."))
        voices = [ballot.voice for ballot in counted_ballots(round_)]
        card = sheet_of(round_, method=method).tally(voices, named=round_.small_panel)[1]
        assert card is not None
        names = {"new": METHODS[method].lower(), "old": METHODS[result.figures["method"]].lower()}
        round_.amendments.get_or_create(
            what=_("A card was proposed from the %(new)s of the ballots, not the %(old)s.") % names,
            reason=_("Chosen after the results were seen."),
        )
    return propose_card(
        checklist_id=round_.checklist_id,
        card=card,
        by=by,
        parent=round_.source,
        source_path=round_.get_absolute_url(),
    )


def _tally(result: Result, ballots: Sequence[Counted]) -> None:
    round_ = result.round
    sheet = sheet_of(round_)
    voices = [ballot.voice for ballot in ballots]
    if not round_.imported:
        check_nobody_decides(round_, voices)
    figures, card = sheet.tally(voices, named=round_.small_panel)
    exposed = find_exposed(round_, ballots)
    if sheet.kept_is_telling and len(exposed.wholly) == len(sheet.questions):
        raise Refused(
            _(
                "These ballots differ from results that were already shown by only one or two experts. The "
                "difference would give their ballots away."
            )
        )
    result.figures, result.veiled = veil(sheet, freeze(figures), exposed), sorted(exposed.wholly)
    if card and exposed.wholly and sheet.kept_is_telling:
        spread = {key: value for key, value in card.evidence.spread.items() if key not in exposed.wholly}
        card = changed(card, evidence=dict(card.evidence) | {"spread": spread, "resampled": ()})
    result.text = write_card(card) if card else ""
    if round_.previous and round_.previous.result.figures:
        _compare_with(round_.previous, result, ballots)


def _compare_with(previous: Round, result: Result, ballots: Sequence[Counted]) -> None:
    sheet = sheet_of(result.round)
    if sheet.rows == "items":
        result.stability = freeze(stability(_thawed(sheet, previous.result), _thawed(sheet, result)))
    if not previous.imported:
        here = {ballot.who for ballot in ballots}
        voted = set(previous.ballots.counted().values_list("expert", flat=True))
        # With no drop-out only the head count is used, so the earlier ballots need not be read.
        earlier = counted_ballots(previous) if voted - here else [b for b in ballots if b.who in voted]
        stayed, left = ([b.voice for b in earlier if (b.who in here) == stays] for stays in (True, False))
        result.dropouts = freeze(dropouts(stayed, left, sheet.seed))


def _thawed(sheet: Sheet, result: Result) -> Any:
    """Stability reads only what a veiled row keeps, so zeros can stand in for the rest."""
    figures = result.figures or {}
    rows = [{name: 0 if value is None else value for name, value in row.items()} for row in figures["items"]]
    return thaw(sheet.Figures, figures | {"items": rows})


def _flow(round_: Round) -> Plain:
    rows = list(
        round_.ballots.values_list("group", "expert__consented_at", "started_at", "finished_at", "excluded")
    )
    finished = Counter(group for group, *_rest, at, excluded in rows if at and not excluded)
    invited = Counter(group for group, *_rest in rows)
    return {
        "invited": len(rows),
        "consented": sum(bool(consented or started) for _group, consented, started, *_rest in rows),
        "started": sum(bool(started) for _group, _consented, started, *_rest in rows),
        "finished": finished.total(),
        "withdrew": sum(excluded for *_rest, excluded in rows),
        "groups": [
            {"label": group, "invited": count, "finished": finished[group]}
            for group, count in sorted(invited.items())
            if any(invited)
        ],
    }
