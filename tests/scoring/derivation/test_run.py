import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from scoring.card import read_card, write_card
from scoring.derivation.report import report_on
from scoring.errors import BadInput
from scoring.tables import read_table
from scoring.validation.memory import recognise
from tests.scoring.derivation.support import card_from, derived, happens, patients, table_of, totals


@pytest.mark.parametrize("method", ["integer", "woe"])
def test_accuracy_is_held_out_from_banding_and_selection(method):
    rng = np.random.default_rng(3)
    table = table_of(**{f"x{n}": rng.normal(size=300) for n in range(20)}, y=rng.integers(0, 2, 300))

    done = derived(table, method=method, items=4)

    assert roc_auc_score(table.numbers("y"), totals(done.card, table)) > 0.66
    assert done.result["accuracy"] < 0.58
    assert "did not clearly beat guessing" in done.result["cautions"][-1]


def test_held_out_accuracy_is_that_on_new_cases_and_is_what_the_report_gives():
    done, fresh = derived(read_table(patients(1500)), method="woe"), read_table(patients(6000, seed=1))

    report = report_on(done)

    assert done.result["accuracy"] == pytest.approx(
        roc_auc_score(fresh.numbers("y"), totals(done.card, fresh)), abs=0.025
    )
    assert (report.result["auc"], report.result["held_out"]) == (pytest.approx(done.result["accuracy"]), True)
    assert recognise(done.card, done.study).answer == "yes"


def untidy(rng, count):
    """Columns as people really keep them."""
    drive = rng.normal(size=count)

    def by_drive(*cells):
        return [
            cells[at]
            for at in np.digitize(drive + rng.normal(size=count), np.linspace(-1.5, 1.5, len(cells) - 1))
        ]

    columns = {
        "Ward #": by_drive("a", " A ", "b", "B  b", "c, d", "blank", None, "NA", "Not recorded", "None", "-"),
        "tick": by_drive(None, "x"),
        "yes/no": by_drive("No", "n", "0", None, "TRUE", "yes", "1.0"),
        "code": by_drive("007", "7.0", "12", "1e1", "3"),
        "dose (mg)": [
            f"{x:.2f}" if rng.random() > 0.2 else rng.choice(["", "NA", "<0.1", "-999", "-", "Refused"])
            for x in np.exp(drive)
        ],
        "tiny": [f"{x:.3e}" for x in 1e-7 * (drive + rng.normal(size=count))],
        "total": (1e9 * (drive + rng.normal(size=count))).round().astype(int),
        "a long name " * 10: by_drive("1", "2", "3", "4"),
    }
    return drive, columns


@pytest.mark.parametrize("method", ["integer", "woe", "linear"])
@pytest.mark.parametrize("seed", range(2))
def test_any_untidy_table_gives_a_card_that_scores_it_as_it_was_fitted(method, seed):
    """`derive` itself compares the card's totals, through the evaluator, with those that it fitted."""
    rng = np.random.default_rng(seed)
    drive, columns = untidy(rng, 150)
    y = (drive + rng.normal(size=150) if method == "linear" else happens(rng, 2 * drive)).astype(float)
    y[:5] = np.nan
    table = table_of(**columns, y=y)
    forced = {name: {"forced": True} for name in table.columns[seed:-1:2]}

    done = derived(table, method=method, columns=forced, items=4)

    assert not np.isnan(totals(read_card(write_card(done.card)), table)[5:]).any()
    assert method != "integer" or set(done.card.slots) <= set(range(-5, 6))
    assert (done.result["n"], done.result["unknown"]) == (145, 5)


def test_the_same_seed_gives_the_same_card_and_figures():
    table = read_table(patients(300))

    first, again, other = (derived(table, method="woe", seed=seed) for seed in (1, 1, 2))

    assert (first.card, first.result) == (again.card, again.result)
    assert first.card.items == other.card.items
    assert first.result["accuracy"] != other.result["accuracy"]


def test_a_large_table_is_searched_on_a_sample_and_fitted_on_all():
    rng = np.random.default_rng(0)
    a, b = rng.integers(0, 2, (2, 80_000))
    table = table_of(a=a, b=b, y=happens(rng, -3 + 2 * a - b))

    card = card_from(table)

    assert card.slots == [2, -1]
    assert (card.risk.intercept + card.risk.slope * card.start, card.risk.slope) == pytest.approx(
        (-3, 1), abs=0.06
    )


@pytest.mark.parametrize(
    ("change", "plan", "message"),
    [
        ({"y": pl.lit(0)}, {}, "0 events and 600 cases without"),
        ({"y": pl.int_range(600) < 3}, {}, "3 events"),
        ({"y": pl.col("age")}, {}, "use the linear method"),
        ({}, {"method": "linear"}, "under three different values"),
        ({}, {"columns": {"agee": {"left_out": True}}}, "Did you mean “age”"),
        ({}, {"columns": {"ward": {"kind": "number"}}}, "holds no numbers"),
        ({}, {"columns": {"ward": {"direction": "up"}}}, "has no order"),
        ({}, {"columns": {"site": {"forced": True}}}, "same in every row"),
        ({}, {"columns": {"y": {"forced": True}}}, "is the outcome"),
        ({}, {"columns": {"ward": {"groups": [["A", "Z"]]}}}, "never holds “Z”"),
        ({}, {"columns": {"age": {"edges": [5, 5]}}}, "higher than the one before"),
        (
            dict.fromkeys(["age", "ward", "frail", "smoker", "discharged"], pl.lit(1)),
            {"method": "woe"},
            "No column",
        ),
        ({}, {"items": 0}, "greater than or equal to 1"),
        (
            {},
            {"items": 1, "columns": {name: {"forced": True} for name in ("age", "ward")}},
            "2 columns are forced",
        ),
        (
            dict.fromkeys(["age", "ward", "frail", "smoker"], pl.lit(1)),
            {},
            "“discharged” separates the outcomes",
        ),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(change, plan, message):
    with pytest.raises(BadInput, match=message):
        derived(read_table(patients().with_columns(**change)), **plan)


def test_risks_that_are_too_extreme_on_held_out_cases_are_warned_of():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(12, 400))
    table = table_of(**{f"x{n}": own for n, own in enumerate(x)}, y=happens(rng, x[0]))

    assert "high risks were too high" in derived(table, method="woe").card.evidence.summary
    assert derived(table, method="woe", items=1).result["cautions"] == []
