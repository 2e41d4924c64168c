"""A checklist's home: where it stands on the path from draft to recalibration, and the next step."""

from dataclasses import dataclass

from django.contrib.humanize.templatetags.humanize import intcomma
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from checklists.access import MemberRequest, members_only
from checklists.assessments.queries import counts
from checklists.cards.display import band_rows
from checklists.models import Checklist, Member
from outcomes import queries as outcomes
from voting import queries as voting


@dataclass(frozen=True)
class Stage:
    name: str
    state: str
    done: bool
    link: str | None


@dataclass(frozen=True)
class Next:
    heading: str
    reason: str
    ways: tuple[tuple[str, str], ...] = ()  # label and link, the recommended one first


class Progress:
    """What has happened on one checklist, as one of its members may know it."""

    def __init__(self, member: Member) -> None:
        self.member = member
        self.checklist = checklist = member.checklist
        self.draft = checklist.draft.card
        self.current = checklist.current
        self.votes = voting.standing(checklist)
        self.saved = counts(checklist)
        self.outcomes = outcomes.standing(checklist)
        since = (self.current and self.current.published_at) or checklist.created_at
        waiting = checklist.waiting_proposals().filter(proposed_at__gte=since)
        self.proposal = waiting.first() if member.is_admin else None

    def link(self, route: str) -> str:
        return reverse(route, args=[self.checklist.pk])

    def stages(self) -> list[Stage]:
        items, saved, recorded = len(self.draft.items), self.saved.assessments, self.outcomes.recorded
        votes, current, latest = self.votes, self.current, self.outcomes.latest
        fitted = bool(current and current.card.evidence.origin in ("recalibration", "derivation"))

        def admins(route: str) -> str | None:
            return self.link(route) if self.member.is_admin else None

        if votes.open:
            vote = _("%(finished)d of %(invited)d have finished") % {
                "finished": votes.finished,
                "invited": votes.invited,
            }
        else:
            vote = _("Closed") if votes.has_rounds else _("None held")
        return [
            Stage(
                _("Draft"),
                _count(ngettext("%s item", "%s items", items), items),
                items > 0,
                admins("checklists:draft"),
            ),
            Stage(_("Vote"), vote, votes.has_rounds and not votes.open, admins("voting:rounds")),
            Stage(_("Publish"), str(current or _("Not yet")), bool(current), self.link("checklists:cards")),
            Stage(
                _("Assess"),
                _count(ngettext("%s assessment", "%s assessments", saved), saved),
                saved > 0,
                self.link("checklists:assessments"),
            ),
            Stage(
                _("Outcomes"),
                _("Uploaded") if latest and not recorded else _count(_("%s recorded"), recorded),
                bool(recorded or latest),
                self.link("outcomes:follow_up")
                if self.member.role == "assessor"
                else admins("outcomes:overview"),
            ),
            Stage(
                _("Recalibrate"),
                _("Fitted to outcomes") if fitted else _("Not yet"),
                fitted,
                admins("outcomes:overview"),
            ),
        ]

    def next_step(self) -> Next:
        if self.member.is_admin:
            return self._pending() or (self._in_use() if self.current else self._before_publishing())
        if not self.current:
            return Next(_("Nothing to fill in yet"), _("The admins are still preparing this checklist."))
        if self.member.can_assess:
            return self._assess()
        ways = (
            (_("See the totals"), self.link("checklists:totals")),
            (_("See the scorecard"), self.link("checklists:cards")),
        )
        return Next(_("See how cases score"), _("You can see totals across cases, but no single case."), ways)

    def _pending(self) -> Next | None:
        if self.proposal:
            reason = _("A card is proposed. Set its bands, compare it with the current one, and publish it.")
            return Next(
                _("Publish the proposed card"), reason, ((_("Review it"), self.proposal.get_absolute_url()),)
            )
        if round_ := self.votes.open:
            reason = _("Hand out the links, see who has finished, and close the round to see its results.")
            return Next(_("A vote is open"), reason, ((_("Go to the round"), round_.get_absolute_url()),))
        if round_ := self.votes.awaiting:
            reason = _("The round is closed, and its result can become a scorecard.")
            return Next(_("The votes are in"), reason, ((_("See the results"), round_.get_absolute_url()),))
        if round_ := self.votes.prepared:
            reason = _("No expert can see it yet. Try the ballot, then open it.")
            return Next(_("A round is ready"), reason, ((_("Go to the round"), round_.get_absolute_url()),))
        return None

    def _before_publishing(self) -> Next:
        draft, vote = self.link("checklists:draft"), self.link("voting:new_round")
        if not self.draft.items and (run := outcomes.last_derived(self.checklist)):
            ways = (_("See the card"), run.get_absolute_url()), (_("Add items"), draft)
            return Next(_("A card is built from your data"), _("Publish it, or hand it to a panel."), ways)
        if not self.draft.items:
            ways = (_("Add items"), draft), (_("Build a card from data"), self.link("outcomes:derive"))
            return Next(
                _("List the items"), _("Type or paste the things that the checklist should ask."), ways
            )
        if round_ := self.votes.rated:
            reason = _("Apply the verdicts to the draft. Then rate the items again, or vote on their points.")
            ways = (_("See the results"), round_.get_absolute_url()), (_("Start a vote"), vote)
            return Next(_("The ratings are in"), reason, ways)
        if self.draft.has_points:
            ways = (_("Go to the draft"), draft), (_("Start a vote"), vote)
            return Next(
                _("Publish the draft"), _("Every item has points. Publish them, or have experts vote."), ways
            )
        ways = (_("Start a vote"), vote), (_("Type in the points"), draft)
        return Next(_("Ask the experts"), _("Their votes become points that run from 0 to 100."), ways)

    def _in_use(self) -> Next:
        analyse = _("Check it against outcomes"), self.link("outcomes:overview")
        if self.saved.assessments and not self.outcomes.latest:
            reason = _("Record what happened to the cases, or upload past ones, to see how well it predicts.")
            return Next(_("Does the score work?"), reason, (analyse, *self._assess().ways[:1]))
        return self._assess(analyse)

    def _assess(self, *more: tuple[str, str]) -> Next:
        ways = (_("Assess a case"), self.link("checklists:assess")), *more
        return Next(_("Ready to use"), _("Answer the items, and the total appears as you go."), ways)


def _count(pattern: str, number: int) -> str:
    return pattern % intcomma(number) if number else _("None yet")


@members_only()
def home(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    progress = Progress(request.member)
    context = {"progress": progress, "stages": progress.stages(), "next": progress.next_step()}
    if current := checklist.current:
        context |= {"card": current.card, "program": current.program, "bands": band_rows(current.card)}
    return render(request, "weighin/home.html", context)
