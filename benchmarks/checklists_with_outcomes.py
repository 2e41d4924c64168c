"""Five shared data sets, each as a fixed checklist of yes/no items."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from polars import col

from benchmarks.harness import DATA
from scoring.card import Card, make_card
from scoring.validation.study import Study

_ADULT = (
    "Age_22_to_29 Age_45_to_59 Age_leq_21 SelfEmployedInc Bachelors Graduate NoHS JobManagerial JobService "
    "JobSkilledSpecialty Married WorkHrsPerWeek_lt_40 WorkHrsPerWeek_geq_50 Male AnyCapitalGains "
    "AnyCapitalLoss"
)
# File name -> the event, then the items.
CHECKLISTS = {
    "gusto": [
        col("day30") == 1,
        col("age") >= 65, col("age") >= 75, col("sex") == "female", col("sysbp") < 100, col("pulse") > 100,
        col("Killip") != "I", col("weight") < 67, col("miloc") == "Anterior", col("pmi") == 1,
        col("dia") == 1, col("htn") == 1, col("pan") == 1, col("prevcvd") == 1,
        col("smk") == "current",
    ],
    "student_dropout": [
        col("dropout") == 1,
        col("Age at enrollment") > 20, col("Age at enrollment") >= 25, col("Gender") == 1, col("Debtor") == 1,
        col("Tuition fees up to date") == 0, col("Scholarship holder") == 1, col("Marital status") != 1,
        col("Daytime/evening attendance") == 0, col("Displaced") == 1, col("Admission grade") < 120,
        col("Previous qualification") != 1, col("Previous qualification (grade)") < 130,
    ],
    "german_credit": [
        col("creditability") == "bad",
        col("status_of_existing_checking_account") == "... < 0 DM",
        col("status_of_existing_checking_account") == "no checking account",
        col("duration_in_month") >= 24, col("credit_history").str.starts_with("critical"),
        col("credit_history").str.contains("all credits"), col("purpose") == "car (new)",
        col("purpose") == "car (used)", col("credit_amount") >= 5000,
        col("savings_account_and_bonds") == "... < 100 DM", col("present_employment_since") == "... < 1 year",
        col("installment_rate_in_percentage_of_disposable_income") == 4, col("property") == "real estate",
        col("age_in_years") < 26, col("other_installment_plans") != "none", col("housing") == "own",
    ],
    "bank_churn": [
        col("Exited") == 1,
        col("Geography") == "Germany", col("Gender") == "Female", col("Age") >= 40, col("Age") >= 50,
        col("Balance") > 0, col("NumOfProducts") == 1, col("NumOfProducts") >= 3, col("IsActiveMember") == 0,
        col("CreditScore") < 600, col("Tenure") < 3,
    ],
    "adult": [col("Over50K") == 1, *(col(name) == 1 for name in _ADULT.split())],
}  # fmt: skip


def load(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Cases × items, and the outcomes."""
    frame = pl.read_csv(DATA / "outcomes" / f"{name}.csv", infer_schema_length=None)
    table = frame.select(each.alias(str(at)) for at, each in enumerate(CHECKLISTS[name])).to_numpy()
    return table[:, 1:].astype(float), table[:, 0].astype(float)


def card_of(points: Sequence[float]) -> Card:
    items = [
        {"key": f"x{at}", "label": f"Item {at + 1}", "kind": "yes_no", "points": float(each)}
        for at, each in enumerate(points)
    ]
    return make_card({"title": "Simulated panel", "higher_is": "worse", "items": items})


def study_of(x: np.ndarray, y: np.ndarray) -> Study:
    return Study({f"x{at}": column.astype(np.int16) for at, column in enumerate(x.T)}, y)
