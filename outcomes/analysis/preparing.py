"""The set-up page: what is suggested or remembered, what it would leave out, and starting the run."""

import dataclasses
import functools
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from accounts.refusals import Refused
from checklists.access import MemberRequest, members_only
from checklists.models import Checklist, Role, Scorecard
from checklists.uploads.matching import MatchingForm
from outcomes.analysis.actions import start_validation
from outcomes.analysis.forms import OptionsForm, as_form_data
from outcomes.analysis.kinds import RECALIBRATE, VALIDATE
from outcomes.analysis.setup import Setup
from outcomes.analysis.study import as_set_up, bare_study
from outcomes.datasets.events import (
    EventForm,
    hide_unanswered,
    likely_outcome,
    likely_reference,
    outcome_values,
    sent_by,
)
from outcomes.followup.queries import definition_of
from outcomes.followup.views import ask_for_definition
from outcomes.models import DataSet, Definition, Run, Source
from outcomes.runs.actions import DEFAULT_SEED
from scoring.cases.matching import Matching
from scoring.errors import BadInput
from scoring.tables import Ambiguous, Table
from scoring.validation.study import sort_rows

# A larger data set is counted only when the user asks.
_COUNTED_LIVE = 200_000
_CARDS_OFFERED = 30


@never_cache
@members_only(Role.ADMIN)
def set_up(request: MemberRequest, checklist: Checklist, data: UUID) -> HttpResponse:
    found = get_object_or_404(checklist.data_sets.select_related("job"), pk=data)
    if not found.job.is_done and not found.deleted_at:
        return redirect(found.job)
    found.require_rows()
    cards = list(checklist.scorecards.filter(discarded_at=None).order_by("-proposed_at")[:_CARDS_OFFERED])
    if not cards or (found.plan and not checklist.current_id):
        return redirect("outcomes:derive_columns", checklist.pk, data)
    if not (definition := definition_of(checklist)):
        return ask_for_definition(request, checklist)
    page = SetupPage(request, found, definition, cards)
    if "start" in request.POST and page.setup and page.is_confirmed:
        seed = page.options.cleaned_data["seed"]
        return redirect(
            start_validation(
                data=found, scorecard=page.scorecard, setup=page.setup, seed=seed, by=request.user
            )
        )
    return render(request, "outcomes/analysis/set_up.html", {"page": page, "data": found})


class SetupPage:
    """The page's three forms, and the set-up and counts that they give between them."""

    def __init__(
        self, request: MemberRequest, data: DataSet, definition: Definition, cards: list[Scorecard]
    ) -> None:
        self.data, self.definition = data, definition
        self.is_upload, self.is_live = data.source == Source.UPLOAD, data.rows <= _COUNTED_LIVE
        self.scorecard = _chosen_card(request, cards)
        if bool(self.scorecard.card.estimate) != definition.is_number:
            raise Refused(
                _("The card and the outcome must both be about an event, or both about a quantity.")
            )
        given, self.remembered = _starting_point(data, definition, request.GET.get("like", ""))
        given = sent_by(request.POST) if "card" in request.POST else given
        self.options = OptionsForm(given | {"card": str(self.scorecard.pk)}, data, cards, self.scorecard.card)
        self.event: EventForm | None = None
        self.matching: MatchingForm | None = None
        self.setup: Setup | None = None
        self.counts: dict[str, Any] | None = None
        self.problem = ""
        self.is_finishing = "start" in request.POST
        try:
            self._read(request, given)
        except Ambiguous as doubt:
            self.problem = _("%s Settle it under “Missing codes, decimals and dates”.") % doubt.question
        except BadInput as error:
            self.problem = str(error)
        if not self.is_finishing:
            hide_unanswered(self.options, "sampled", "filter_values")
            if self.event:
                self.event.hide_unanswered()

    @property
    def is_confirmed(self) -> bool:
        """Whether the user has seen, and sent, everything that the set-up holds."""
        seen = not (self.event and self.event.is_new) and (not self.matching or self.matching.is_valid())
        return seen and not self.problem and not self.options.errors

    @functools.cached_property
    def table(self) -> Table:
        return as_set_up(self.data.table(), self.options.reading)

    def _read(self, request: MemberRequest, given: dict[str, Any]) -> None:
        program = self.scorecard.program
        if self.is_upload:
            self.event = EventForm(given, self.data.columns, self._column, self.definition)
            self.event.is_valid()
        if "HX-Request" in request.headers and not self.is_live:
            return
        if self.is_upload:
            self.matching = MatchingForm(program, self.table, request.POST, self.remembered)
        # The counts do not wait for the question about sampling.
        if self.options.errors.keys() - {"sampled"} or (self.event and self.event.errors):
            return
        if self.matching and self.matching.lacking:
            return
        self.setup = setup = self._setup()
        if not self.is_live and "count" not in request.POST:
            return
        outcome = outcome_values(
            self.table, setup.outcome_column, setup.event, setup.no_event, is_number=self.definition.is_number
        )
        used, left_out = sort_rows(program, bare_study(program, self.table, setup, outcome))
        self.counts = {
            "used": int(used.sum()),
            "events": int((outcome[used] == 1).sum()),
            "left_out": left_out,
        }

    def _column(self, name: str) -> Table:
        return as_set_up(self.data.table(columns=[name]), self.options.reading)

    def _setup(self) -> Setup:
        chosen = self.options.chosen
        if self.event and self.matching:
            chosen |= self.event.chosen | {"matching": dataclasses.asdict(self.matching.matching)}
            if chosen["outcome_column"] in self.matching.matching.columns.values():
                raise Refused(
                    _("“%s” cannot be both the outcome and an item’s answer.") % chosen["outcome_column"]
                )
            return Setup.under(self.definition, self.data, **chosen)
        return Setup.of_assessments(self.definition, self.data, self.scorecard.program, **chosen)


def _chosen_card(request: MemberRequest, cards: list[Scorecard]) -> Scorecard:
    asked = request.POST.get("card") or request.GET.get("card")
    current = request.member.checklist.current_id
    return max(cards, key=lambda each: (str(each.pk) == asked, each.pk == current))


def _starting_point(data: DataSet, definition: Definition, like: str) -> tuple[dict[str, Any], Matching]:
    """The form's first answers: those of the last run on these data, or on data like them, or guesses."""
    runs = data.checklist.runs.filter(kind__in=[VALIDATE.name, RECALIBRATE.name]).order_by("-created_at")
    own = list(runs.filter(data=data).only("settings", "seed", "checklist")[:100])
    if own:
        run = max(own, key=lambda each: str(each.pk) == like)
        setup = _remembered(run, definition)
        return as_form_data(setup) | {"seed": run.seed}, Matching(**setup.matching)
    other = runs.filter(data__source=data.source).first()
    earlier = _remembered(other, definition) if other else Setup("")

    def kept(column: str) -> str:
        return column if column in data.columns else ""

    # A code for "missing" in one file can be a real value in a file of another form.
    same_form = bool(other and other.data.columns == data.columns)
    reading = dataclasses.asdict(data.table(rows=0).reading)
    setup = Setup(
        outcome_column=kept(earlier.outcome_column) or likely_outcome(data.columns, definition),
        event=earlier.event if kept(earlier.outcome_column) else None,
        no_event=earlier.no_event,
        reading=reading
        | {"missing": reading["missing"] or (earlier.reading.get("missing", ()) if same_form else ())},
        reference_column=data.reference_column or kept(earlier.reference_column) or _likely_reference(data),
        date_column=kept(earlier.date_column),
        group_columns=list(filter(kept, earlier.group_columns)),
        rival_column=kept(earlier.rival_column),
        boosting=earlier.boosting,
        guided_care=definition.guided_care,
    )
    unasked = {"sampled": ""} if data.source == Source.UPLOAD else {}
    return as_form_data(setup) | {"seed": DEFAULT_SEED} | unasked, Matching(**earlier.matching)


def _remembered(run: Run, definition: Definition) -> Setup:
    """The column and value that marked another outcome say nothing about this one."""
    setup = Setup(**run.settings)
    if (setup.outcome, setup.wanted) == (str(definition), definition.wanted):
        return setup
    return dataclasses.replace(setup, outcome_column="", event=None, no_event=[], population_rate=None)


def _likely_reference(data: DataSet) -> str:
    """A column called "case" can also hold 0 and 1, and would then leave two rows."""
    column = likely_reference(data.columns)
    distinct = data.table(columns=[column]).texts(column).n_unique() if column else 0
    return column if distinct > max(data.rows / 5, 2) else ""
