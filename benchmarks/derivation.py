"""Deriving a card: accuracy on churn, growth with the data, and the cost of its pages.

    python -m benchmarks.derivation

Churn: every fifth row of bank_churn is held out from both the woe card and scikit-learn's gradient boosting,
which runs with its defaults and with early stopping. Growth: CPU time of the whole derivation, with
cross-validation, on simulated cases with ten numeric columns. Pages: medians beside the minimal page, for
student_dropout (4,424 rows, 37 columns). The page of a column's bands reads that column and bands it.
"""

import time

import benchmarks.site  # noqa: F401

# isort: split
import numpy as np
import polars as pl
from django.core.files.base import ContentFile
from django.urls import reverse
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.against_optbinning import simulated
from benchmarks.harness import DATA, medians, report
from benchmarks.yardstick import getting, signed_in_admin
from checklists.actions import create_checklist
from checklists.uploads.actions import start_upload
from outcomes.datasets.actions import create_data_set
from outcomes.derivation import actions
from outcomes.derivation.state import plan_of
from outcomes.jobs.attempts import perform
from scoring.card import make_card
from scoring.cases.table import read_cases
from scoring.derivation.plan import Plan
from scoring.derivation.run import derive, fit_card
from scoring.program import compile_card
from scoring.stats.ranking import auc
from scoring.tables import read_table


def churn() -> None:
    cases = pl.read_csv(DATA / "outcomes" / "bank_churn.csv")
    held = np.arange(len(cases)) % 5 == 4
    x, y = cases.drop("Exited").to_dummies(["Geography", "Gender"]).to_numpy(), cases["Exited"].to_numpy()
    trees = (HistGradientBoostingClassifier(early_stopping=early, random_state=0) for early in (False, True))
    boosted = max(
        auc(each.fit(x[~held], y[~held]).predict_proba(x[held])[:, 1], y[held]).value for each in trees
    )
    card = fit_card(read_table(cases.filter(~held)), Plan(outcome="Exited", method="woe"))
    ours = auc(read_cases(compile_card(card), read_table(cases.filter(held))).totals, y[held]).value
    report(
        "Churn: held-out AUC below boosting's",
        boosted - ours,
        at_most=0.03,
        note=f"{ours:.4f}, {boosted:.4f}",
    )


def growth() -> None:
    cases = simulated(1_000_000, seed=3)
    for plan in (
        Plan(outcome="outcome"),
        Plan(outcome="outcome", method="woe"),
        Plan(outcome="x0", method="linear"),
    ):
        seconds = []
        for rows in (100_000, 1_000_000):
            table = read_table(cases.head(rows))
            began = time.process_time()
            derive(table, plan)
            seconds.append(time.process_time() - began)
        note = f"{seconds[0]:.1f} s, {seconds[1]:.1f} s"
        report(f"{plan.method}: cost of ten times the rows", seconds[1] / seconds[0], at_most=12, note=note)


def pages() -> None:
    by, client = signed_in_admin()
    checklist = create_checklist(
        card=make_card({"title": "Dropout", "higher_is": "worse", "items": []}), by=by
    )
    file = ContentFile((DATA / "outcomes" / "student_dropout.csv").read_bytes(), "students.csv")
    data = create_data_set(upload=start_upload(checklist=checklist, file=file, by=by), by=by)
    perform(data.job_id)
    data.refresh_from_db()
    actions.choose_outcome(data=data, by=by, outcome="dropout", event="1", method="integer")
    perform(actions.choose_method(data=data, by=by).pk)
    run = actions.build_card(data=data, plan=plan_of(data), by=by)
    perform(run.job_id)
    routes = {
        "derive": [],
        "derive_outcome": [data.pk],
        "derive_method": [data.pk],
        "derive_columns": [data.pk],
        "derive_bands": [data.pk, data.columns.index("Admission grade")],
        "derived": [run.pk],
    }
    jobs = [
        getting(client, reverse(f"outcomes:{name}", args=[checklist.pk, *more]))
        for name, more in routes.items()
    ]
    minimal, *taken = medians(getting(client), *jobs, clock=time.process_time)
    for name, seconds in zip(routes, taken, strict=True):
        report(
            f"Page {name}: times a minimal page",
            seconds / minimal,
            at_most=10,
            note=f"{1000 * seconds:.0f} ms",
        )


if __name__ == "__main__":
    pages()
    churn()
    growth()
