import json

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from scoring.derivation.plan import make_plan
from scoring.derivation.survey import survey
from scoring.derivation.woe import weigh
from scoring.program import compile_card
from scoring.tables import read_table
from tests.scoring.derivation.support import card_from, derived, patients, totals
from tests.support import shared

OUTCOMES = {
    "german_credit": {"outcome": "creditability", "event": "bad"},
    "gusto": {"outcome": "day30"},
    "appendicitis": {"outcome": "DiagnosisByCriteria", "event": "appendicitis"},
}


def oracle(name):
    return json.loads(shared("outcomes/oracles.json").read_text())[name]


def part_of(name, *columns):
    wanted = [OUTCOMES[name]["outcome"], *columns]
    return read_table(pl.read_csv(shared(f"outcomes/{name}.csv"), columns=wanted, infer_schema=False))


@pytest.mark.parametrize("name", ["german_duration", "gusto_age", "appendicitis_neutrophils"])
def test_weights_of_evidence_match_both_peers(name):
    known = oracle("woe")[name]
    data, column = known["definition"]["data"].partition(".")[0], known["definition"]["column"]
    plan = make_plan(OUTCOMES[data] | {"columns": {column: {"edges": known["definition"]["breaks"]}}})

    (term,) = survey(part_of(data, column), plan).terms

    weights, peer = weigh(term.n, term.total), known["optbinning"]["values"]
    assert term.total.tolist() == peer["events"]
    assert (term.n - term.total).tolist() == peer["non_events"]
    assert -weights.woe == pytest.approx(peer["woe"], abs=1e-12)
    assert sorted(weights.woe) == pytest.approx(sorted(known["scorecardpy"]["values"]["woe"]), abs=1e-12)
    assert weights.information == pytest.approx(peer["iv"], abs=1e-12)


def test_the_interval_of_a_weight_covers_the_truth():
    rng = np.random.default_rng(0)
    n, rates = np.array([150.0, 50_000]), np.array([0.4, 0.2])
    truth = np.log(0.4 / 0.6) - np.log(n @ rates / (n @ (1 - rates)))
    draws = [weigh(n, rng.binomial(n.astype(int), rates).astype(float)) for _ in range(1000)]

    assert np.mean([abs(each.woe[0] - truth) <= each.margin[0] for each in draws]) == pytest.approx(
        0.95, abs=0.02
    )


def test_one_survivor_of_a_rare_disease_is_no_evidence_of_death():
    assert -0.1 < weigh(np.array([1.0, 10_000]), np.array([0.0, 100])).woe[0] < 0


def odds_card(**more):
    breaks = oracle("pdo_scorecard")["values"]["breaks"]
    table = part_of("german_credit", *breaks)
    columns = {name: {"edges": edges} for name, edges in breaks.items()}
    return table, card_from(
        table, **OUTCOMES["german_credit"], method="woe", scale="odds", columns=columns, **more
    )


def test_the_500_and_20_card_matches_optbinning():
    peer = oracle("pdo_scorecard")["values"]

    table, card = odds_card(decimals=6)

    first = totals(card, table)[:5]
    assert card.slots == pytest.approx(peer["points"], abs=2e-6)
    assert first == pytest.approx(peer["first_5_scores"], abs=1e-5)
    assert compile_card(card).at(first)["risk"] == pytest.approx(peer["first_5_probabilities"], abs=1e-6)


def test_whole_points_keep_the_scale_and_its_one_rounding_rule():
    _, card = odds_card()

    assert card.slots == [288, 265, 261, 240, 247, 260, 271]
    assert compile_card(card).at([480, 500, 520])["risk"] == pytest.approx([2 / 3, 1 / 2, 1 / 3])


@pytest.mark.parametrize("scale", ["hundred", "odds"])
@pytest.mark.parametrize("wanted", [False, True])
def test_sampled_cases_give_the_populations_risks(scale, wanted):
    table = read_table(patients(2000))
    rate = table.numbers("y").mean()

    card = card_from(table, method="woe", scale=scale, wanted=wanted, population_rate=0.05)

    program = compile_card(card)
    weights = np.where(table.numbers("y"), 0.05 / rate, 0.95 / (1 - rate))
    assert np.average(program.at(totals(card, table))["risk"], weights=weights) == pytest.approx(
        0.05, abs=0.004
    )
    assert scale == "odds" or (program.lowest, program.highest) == (0, 100)
    assert card.higher_is == ("better" if wanted or scale == "odds" else "worse")


def test_sampled_cases_give_no_risk_without_the_rate():
    assert card_from(read_table(patients()), sampled=True).risk is None


def test_a_reversed_item_is_left_out_until_someone_accepts_it():
    table = read_table(patients(1500))

    undecided = derived(table, method="woe")
    accepted = derived(table, method="woe", columns={"frail": {"reversal": "accept"}})

    assert "frail" not in undecided.card.by_key
    assert [(each["column"], each["on_card"]) for each in undecided.result["reversals"]] == [("frail", False)]
    assert accepted.card.by_key["frail"].points < 0
    assert "“Frail” is reversed" in accepted.card.evidence.summary


def test_on_churn_it_comes_within_three_hundredths_of_boosting():
    frame = pl.read_csv(shared("outcomes/bank_churn.csv"))
    held = np.arange(len(frame)) % 5 == 4
    x, y = frame.drop("Exited").to_dummies(["Geography", "Gender"]).to_numpy(), frame["Exited"].to_numpy()
    with threadpool_limits(1):
        trees = HistGradientBoostingClassifier(max_depth=4, max_iter=80, random_state=0).fit(
            x[~held], y[~held]
        )
        boosted = roc_auc_score(y[held], trees.predict_proba(x[held])[:, 1])

    card = card_from(read_table(frame.filter(~held)), outcome="Exited", method="woe")

    assert boosted > 0.85
    assert roc_auc_score(y[held], totals(card, read_table(frame.filter(held)))) > boosted - 0.03
