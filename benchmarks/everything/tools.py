"""The worker's jobs, the commands and the public Python functions, each with its input."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from django.db import transaction

import scoring
from benchmarks.everything import inputs
from benchmarks.everything.store import Store
from checklists.models import Upload
from outcomes.analysis.actions import start_recalibration
from outcomes.datasets.actions import create_data_set, snapshot_assessments
from outcomes.derivation.actions import build_card
from outcomes.derivation.state import plan_of
from outcomes.jobs.attempts import perform
from outcomes.models import Job
from scoring.card import write_card

Ready = Callable[["Files"], Callable[[], object]]


class Files:
    """The store's card and tables on disk."""

    def __init__(self, store: Store, folder: Path) -> None:
        self.store, self.folder = store, folder

    def _written(self, name: str, content: bytes) -> Path:
        (self.folder / name).write_bytes(content)
        return self.folder / name

    @cached_property
    def card(self) -> Path:
        return self._written("card.json", write_card(self.store.card).encode())

    def table(self, part: str) -> Path:
        return self._written(f"{part}.csv", inputs.csv(getattr(self.store, part)))

    def votes(self, highest: int) -> Path:
        frame = inputs.votes(self.store.card, self.store.size.experts, 1, highest)
        return self._written(f"votes-{highest}.csv", inputs.csv(frame))


def _calling(name: str, arguments: Callable[[Files], list], **keywords: object) -> Ready:
    def ready(files: Files) -> Callable[[], object]:
        function, given = getattr(scoring, name), arguments(files)
        return lambda: function(*given, **keywords)

    return ready


_FUNCTIONS: dict[str, Callable[[Files], list]] = {
    "load_card": lambda f: [f.card],
    "save_card": lambda f: [f.store.card, f.folder / "saved.json"],
    "score_one": lambda f: [f.store.card, f.store.answers],
    "score": lambda f: [f.store.card, f.store.table],
    "aggregate": lambda f: [f.store.card, f.votes(99)],
    "consensus": lambda f: [f.votes(9)],
    "validate": lambda f: [f.store.card, f.store.cohort, "y"],
    "recalibrate": lambda f: [f.store.card, f.store.cohort, "y"],
    "derive": lambda f: [f.store.candidates, "y"],
}
FUNCTIONS = {name: _calling(name, arguments) for name, arguments in _FUNCTIONS.items()}

# In order: a command may read what an earlier one wrote.
COMMANDS: dict[str, Callable[[Files], list]] = {
    "convert": lambda f: [f.card, "--to", "xlsx"],
    "score": lambda f: [f.card, f.table("table")],
    "aggregate": lambda f: [f.card, f.votes(99), "--bundle", f.folder / "bundle.json"],
    "recompute": lambda f: [f.folder / "bundle.json"],
    "consensus": lambda f: [f.votes(9)],
    "validate": lambda f: [f.card, f.table("cohort"), "--outcome", "y"],
    "recalibrate": lambda f: [f.card, f.table("cohort"), "--outcome", "y"],
    "derive": lambda f: [f.table("candidates"), "--outcome", "y"],
    "reset-link": lambda f: [f.store.admin.email],
    "verify-trail": lambda f: [],
    "backup": lambda f: f.store.assessment and ["-o", f.folder / "backup.zip"],
    "restore": lambda f: [f.folder / "backup.zip"],
    "serve": lambda f: ["--port", "0", "--no-worker"],
    "work": lambda f: ["--with-parent"],
}
BY_ITEMS = {"load_card", "save_card", "score_one", "convert"}


def _working(start: Callable[[Store], Job], needs: str) -> Ready:
    def ready(files: Files) -> Callable[[], object]:
        getattr(files.store, needs)

        @transaction.atomic
        def work() -> None:
            job = start(files.store)
            perform(job.pk)
            job.refresh_from_db()
            if not job.is_done:
                raise RuntimeError(job.message)
            transaction.set_rollback(True)

        return work

    return ready


def _read_a_table(store: Store) -> Job:
    return create_data_set(upload=Upload.objects.get(pk=store.upload(store.table)), by=store.admin).job


JOBS = {
    "read a table": _working(_read_a_table, "table"),
    "data set of the assessments": _working(lambda s: snapshot_assessments(**s.own).job, "assessment"),
    "validate": _working(lambda s: s.start_check(1000).job, "data"),
    "recalibrate": _working(
        lambda s: start_recalibration(run=s.check, method="refit", by=s.admin).job, "check"
    ),
    "derive": _working(
        lambda s: build_card(data=s.planned, plan=plan_of(s.planned), by=s.admin).job, "planned"
    ),
}
