"""A simulated site of a given size. Each part is made when it is first asked for.

One checklist holds all that is large. Nine in ten of its assessments are on version 1, which has 10 items,
one in a hundred on version 2, and the rest on the current version. Those two have all the items.
"""

import random
from functools import cached_property
from types import SimpleNamespace
from typing import Any
from uuid import UUID

import polars as pl
from django.core.files.base import ContentFile
from django.test import Client
from django.utils import timezone

from accounts.models import User
from accounts.signup import create_user
from benchmarks.everything import inputs
from benchmarks.everything.filling import fill_assessments, fill_ballots
from checklists.actions import create_checklist
from checklists.assessments.actions import amend_assessment, switch_calculator
from checklists.cards.actions import propose_card, publish_card
from checklists.library.actions import adopt_card
from checklists.members.actions import invite_member
from checklists.models import Assessment, Checklist, Member, Role, Scorecard
from checklists.uploads.actions import settle, start_upload
from outcomes.analysis.actions import start_recalibration, start_validation
from outcomes.analysis.setup import Setup
from outcomes.derivation.actions import build_card
from outcomes.derivation.state import plan_of
from outcomes.followup.actions import define_outcome
from outcomes.jobs.actions import cancel_job
from outcomes.jobs.attempts import perform
from outcomes.models import DataSet, Run
from scoring.card import changed
from tests.outcomes.derivation.support import prepared
from tests.outcomes.support import make_data
from tests.support import PASSWORD
from tests.voting.panel import Panel
from voting.room.actions import open_room
from voting.rounds.actions import vote_again
from voting.rounds.closing import reveal_results
from weighin.api.tokens import create_token
from weighin.demo.build import LEADS, TRIAL, address_of


class Store:
    def __init__(self, size: inputs.Size, *, boosting: bool = True) -> None:
        self.size, self.boosting, self.card = size, boosting, inputs.card_of(size.items)
        self.admin = by = create_user(
            name="Admin", email=address_of("admin"), password=PASSWORD, is_site_admin=True
        )
        self.checklist = create_checklist(card=self.card, by=by)
        self.own = own = {"checklist_id": self.checklist.pk, "by": by}
        for number in range(size.checklists - 1):
            adopt_card(
                card=changed(inputs.card_of(10), title=f"Checklist {number}" if number else LEADS), by=by
            )
        self.versions = [self._published(inputs.card_of(10)), self._published(self.card)]
        self.assessors: list[User] = []
        for number in range(size.several):
            self.versions.append(self._published(changed(self.card, title=f"Edition {number}")))
            self.assessors.append(create_user(name="Assessor", email=f"{number}@example.org", password=None))
            Member.objects.create(checklist=self.checklist, user=self.assessors[-1], role=Role.ASSESSOR)
            self.invitation = invite_member(role="viewer", note="", **own)
            secret = create_token(name=f"Token {number}", role=Role.ADMIN, **own)
        self.scorecard = self.versions[-1]
        self.proposal = propose_card(card=inputs.card_of(size.items, seed=2), **own)
        self.definition = define_outcome(name="Simulated event", horizon_days=30, **own)
        switch_calculator(on=True, **own)
        # The demo's tour looks for this name, and for LEADS.
        Checklist.objects.filter(pk=self.checklist.pk).update(name=TRIAL, own_cases_only=True)
        self.checklist.refresh_from_db()
        self.answers = inputs.drawn(self.card, random.Random(0))
        self.clients = {who: Client() for who in ("admin", "assessor", "stranger")}
        self.clients["admin"].force_login(by)
        self.clients["assessor"].force_login(self.assessors[0])
        self.clients["program"] = Client(headers={"Authorization": f"Bearer {secret}"})

    def _published(self, card: Any) -> Scorecard:
        return publish_card(scorecard=propose_card(card=card, **self.own), by=self.admin)

    def fill(self) -> None:
        for part in ("assessment", "rounds", "recalibration", "derived", "waiting"):
            getattr(self, part)

    @cached_property
    def assessment(self) -> Assessment:
        """Makes them all, and gives an amended one from the middle of the current version's."""
        hundredth = self.size.assessments // 100
        counts = {
            self.versions[0]: 90 * hundredth,
            self.versions[1]: hundredth,
            self.scorecard: 9 * hundredth,
        }
        fill_assessments(counts, self.assessors)
        one = self.scorecard.assessments.order_by("assessed_at")[4 * hundredth]
        for key in list(self.answers)[: min(self.size.several, 3)]:
            answers = one.answers | {key: self.answers[key]}
            amend_assessment(
                assessment=one, answers=answers, occasion=key, reason="Simulated.", by=self.admin
            )
            one.refresh_from_db()
        return one

    @cached_property
    def rounds(self) -> SimpleNamespace:
        panel = Panel(self.checklist, self.admin, [f"Group {n % 5}" for n in range(self.size.experts)])
        rounds = SimpleNamespace(token=panel.token(0), expert=panel.experts[1])
        for kind, scale in (("ratings", (1, 9)), ("swing", (0, 100))):
            fill_ballots(panel.open(kind), *scale)
            panel.close()
            reveal_results(round_=panel.round, by=self.admin)
            setattr(rounds, kind, panel.round)
        for kind, scale in (("ratings", (1, 9)), ("swing", (0, 100))):
            again = vote_again(previous=getattr(rounds, kind), by=self.admin)
            fill_ballots(again, *scale)
            setattr(rounds, f"open_{kind}", again)
        rules = {"bands": ["Low", "Middle", "High"], "generated": 12, "source": str(self.scorecard.pk)}
        rounds.open_cutoffs = panel.open("cutoffs", source=self.scorecard, rules=rules)
        rounds.open_budget = panel.open("budget")
        # Trade-offs are refused for a card with many items.
        rounds.open_tradeoffs = panel.open("tradeoffs", source=self.versions[0])
        rounds.cutoffs = panel.prepare("cutoffs", source=self.scorecard, rules=rules)
        for _ in range(self.size.several):
            rounds.prepared = panel.prepare()
        # Otherwise this expert's home page would only lead to the next ballot.
        panel.experts[0].ballots.filter(finished_at=None).update(finished_at=timezone.now())
        rounds.room = open_room(**self.own)
        return rounds

    @cached_property
    def table(self) -> pl.DataFrame:
        return inputs.cases(self.card, self.size.scored_rows)

    @property
    def cohort(self) -> pl.DataFrame:
        return self.table[: self.size.analysed_rows]

    @property
    def candidates(self) -> pl.DataFrame:
        return self.cohort.select(*self.table.columns[:-1][: inputs.DERIVED_FROM], "y")

    def upload(self, frame: pl.DataFrame, **choices: Any) -> UUID:
        file = ContentFile(inputs.csv(frame), "table.csv")
        upload = start_upload(checklist=self.checklist, file=file, by=self.admin)
        settle(upload, **choices)
        return upload.pk

    @cached_property
    def data(self) -> DataSet:
        """One row in a hundred has no outcome."""
        known = pl.when(pl.int_range(pl.len()) % 100 > 0).then("y")
        return make_data(self.checklist, self.admin, inputs.csv(self.cohort.with_columns(y=known)))

    def start_check(self, seed: int = 1) -> Run:
        setup = Setup.under(self.definition, self.data, outcome_column="y", boosting=self.boosting)
        return start_validation(
            data=self.data, scorecard=self.scorecard, setup=setup, by=self.admin, seed=seed
        )

    @cached_property
    def check(self) -> Run:
        for seed in range(self.size.several):
            cancel_job(job=self.start_check(2 + seed).job, by=self.admin)
        return _done(self.start_check())

    @cached_property
    def recalibration(self) -> Run:
        return _done(start_recalibration(run=self.check, method="anchored", by=self.admin))

    @cached_property
    def planned(self) -> DataSet:
        return prepared(self.checklist, self.admin, self.candidates, items=3)

    @cached_property
    def derived(self) -> Run:
        return _done(build_card(data=self.planned, plan=plan_of(self.planned), by=self.admin))

    @cached_property
    def waiting(self) -> Run:
        return self.start_check(0)


def _done(run: Run) -> Run:
    perform(run.job_id)
    run = Run.objects.get(pk=run.pk)
    if not run.job.is_done:
        raise RuntimeError(f"{run.kind}: {run.job.message}")
    return run
