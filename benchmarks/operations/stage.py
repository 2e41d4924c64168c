"""A site in use: a published card, a live room with a round open, and data to analyse."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from django.db import connection

from benchmarks.harness import WEIGHIN, report
from benchmarks.yardstick import signed_in_admin
from checklists.library.actions import adopt_card
from outcomes.analysis.actions import start_validation
from outcomes.analysis.setup import Setup
from outcomes.followup.actions import define_outcome
from outcomes.models import DataSet, Run
from scoring.card import make_card
from tests.outcomes.support import make_data, simulated_cases
from tests.sites import postgres_database, serving
from tests.support import EXAMPLE
from tests.voting.panel import Panel
from voting.room.actions import open_room


class Stage:
    def __init__(self, experts: int) -> None:
        self.admin = signed_in_admin()[0]
        self.checklist = adopt_card(card=make_card(EXAMPLE), by=self.admin)
        self.scorecard = self.checklist.scorecards.get()
        self.outcome = define_outcome(checklist_id=self.checklist.pk, by=self.admin, name="Fails (simulated)")
        self.panel = Panel(self.checklist, self.admin, [""] * experts)
        self.panel.open()
        self.tokens = [self.panel.token(who) for who in range(experts)]
        open_room(checklist_id=self.checklist.pk, by=self.admin)

    def data_set(self, cases: int) -> DataSet:
        return make_data(self.checklist, self.admin, simulated_cases(cases))

    def analyse(self, data: DataSet, seed: int = 1) -> Run:
        setup = Setup.under(self.outcome, data, outcome_column="failed", reference_column="id")
        return start_validation(data=data, scorecard=self.scorecard, setup=setup, by=self.admin, seed=seed)


def site(*options: str, **env: str) -> AbstractContextManager[Any]:
    """`serve`, on the database and data folder of this process."""
    return serving(*options, env={"DATABASE_URL": os.environ.get("DATABASE_URL", "")} | env, command=WEIGHIN)


def show(name: str, figure: float, **target: Any) -> None:
    report(f"{connection.display_name}: {name}", figure, **target)


def on_both_databases(benchmark: Callable[..., None], *, sqlite: bool = True, **sizes: int) -> None:
    """Each size becomes an option. With DATABASE_URL set, only that empty database is used."""
    parser = argparse.ArgumentParser()
    for name, size in sizes.items():
        parser.add_argument(f"--{name}", type=int, default=size)
    chosen = vars(parser.parse_args())
    if sqlite or connection.vendor != "sqlite":
        benchmark(**chosen)
    if connection.vendor != "sqlite":
        return
    if not os.environ.get("WEIGHIN_TEST_POSTGRES"):
        sys.exit("PostgreSQL was not measured: set WEIGHIN_TEST_POSTGRES to a server's URL.")
    with postgres_database() as url:
        subprocess.run(
            sys.orig_argv, executable=sys.executable, env=os.environ | {"DATABASE_URL": url}, check=True
        )
