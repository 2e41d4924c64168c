import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from scoring.card import changed
from scoring.errors import BadInput
from scoring.program import compile_card
from scoring.stats.patterns import collapse
from scoring.validation.cutoffs import choose_cutoff, counts_by_total, cutoff_blocks, with_cutoff
from scoring.validation.sampling import Sampling, sampling_of
from tests.studies import yes_no_card

RNG = np.random.default_rng(4)
TOTALS = RNG.integers(0, 21, 900).astype(float)
Y = (RNG.random(900) < TOTALS / 28).astype(float)


def counts(sign=1, totals=TOTALS, y=Y, sampling=None):
    return counts_by_total(collapse(sign * totals, y), sign, sampling or Sampling())


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("rule", "value"), [("cost", 4), ("capacity", 0.15), ("recall", 0.9), ("precision", 0.55)]
)
def test_each_rule_matches_trying_every_cutoff(sign, rule, value):
    tables = {cut: confusion_matrix(Y, cut <= TOTALS).ravel() for cut in range(20, -1, -1)}
    merit = {
        "cost": lambda tn, fp, fn, tp: -value * fn - fp,
        "capacity": lambda tn, fp, fn, tp: (tp + fp) * (tp + fp <= value * 900),
        "recall": lambda tn, fp, fn, tp: tn * (tp >= value * (tp + fn)),
        "precision": lambda tn, fp, fn, tp: tp * (tp >= value * (tp + fp)),
    }[rule]
    best = max(tables, key=lambda cut: merit(*tables[cut]))

    choice = choose_cutoff(counts(sign), rule, value)

    assert choice["total"] == sign * best
    assert [choice[name] for name in ("tn", "fp", "fn", "tp")] == tables[best].tolist()
    card = with_cutoff(changed(yes_no_card([sign * 20]), higher_is="worse" if sign > 0 else "better"), choice)
    labels = np.array([band.label for band in card.bands])[
        compile_card(card).at(sign * TOTALS)["band"].astype(int)
    ]
    assert np.array_equal(labels == "High risk", best <= TOTALS)


def test_a_sample_by_outcome_gives_the_populations_figures():
    rows = np.r_[np.arange(900), np.flatnonzero(Y), np.flatnonzero(Y)]
    sample = counts(1, TOTALS[rows], Y[rows], sampling_of(Y[rows].mean(), Y.mean(), sampled=True))

    choice, truth = choose_cutoff(sample, "cost", 2), choose_cutoff(counts(), "cost", 2)

    for name in ("total", "flagged", "precision", "accuracy", "cost"):
        assert choice[name] == pytest.approx(truth[name])


def test_without_the_populations_rate_only_recall_and_specificity_are_given():
    unknown = counts(sampling=Sampling(known=False))

    figures = cutoff_blocks(choose_cutoff(unknown, "recall", 0.8))[-1]["figures"]

    assert [each["label"] for each in figures] == ["Recall", "Specificity"]
    with pytest.raises(BadInput, match="population's rate"):
        choose_cutoff(unknown, "capacity", 0.2)


def test_counts_stay_exact_when_there_are_very_many_totals():
    totals = np.random.default_rng(0).normal(size=20_000)
    y = (totals + np.random.default_rng(1).normal(size=20_000) > 1).astype(float)

    choice = choose_cutoff(counts(1, totals, y), "capacity", 0.15)

    assert choice["tp"] == y[totals >= choice["total"]].sum()
    assert 0.148 < choice["flagged"] <= 0.15


@pytest.mark.parametrize(
    ("rule", "value", "words"),
    [
        ("capacity", 0.001, "strictest"),
        ("capacity", 15, "at most 100%"),
        ("precision", 0.99, "best reaches"),
        ("cost", 0.01, "flag nobody"),
        ("cost", float("nan"), "Give a number"),
        ("total", 21, "flag nobody"),
    ],
)
def test_an_aim_out_of_reach_is_explained(rule, value, words):
    with pytest.raises(BadInput, match=words):
        choose_cutoff(counts(), rule, value)
