import itertools
import json

import numpy as np
import pytest
from scipy.optimize import minimize

from scoring.derivation.integer import search, zero_band
from scoring.derivation.problem import Candidate, pose, refit
from scoring.errors import BadInput
from scoring.stats.logistic import fit_logistic, log_loss
from scoring.tables import read_table
from tests.scoring.derivation.support import card_from, derived, happens, patients, table_of, totals
from tests.support import shared


def least_losses(all_totals, n, events):
    """For each row of totals, the loss at its best intercept and slope: damped Newton on all at once."""
    x = all_totals - all_totals.mean(axis=1, keepdims=True)
    coef = np.zeros((len(x), 2))
    design = np.stack([np.ones_like(x), x], axis=1)
    for _ in range(12):
        risk = 1 / (1 + np.exp(-np.einsum("ck,ckp->cp", coef, design)))
        curvature = (design * (n * risk * (1 - risk))[:, None]) @ design.transpose(0, 2, 1) + 1e-9 * np.eye(2)
        coef += np.linalg.solve(curvature, design @ (events - n * risk)[..., None])[..., 0]
    return np.where(coef[:, 1] >= 0, log_loss(np.einsum("ck,ckp->cp", coef, design), events, n), np.inf)


def every_card(problem, items, most):
    """The totals of every card: an item's points follow the order of its values, up or down."""
    ways = []
    for each, bands in zip(problem.candidates, problem.bands, strict=True):
        points = np.array(list(itertools.product(range(-most, most + 1), repeat=len(each.values))))
        steps = np.diff(points[:, np.argsort(each.values)])
        ordered = (steps >= 0).all(axis=1) | ((steps <= 0).all(axis=1) & (not each.rising))
        allowed = ordered & (points[:, zero_band(each)] == 0) & (points.any(axis=1) | (not each.forced))
        ways.append(points[allowed][:, bands])
    forced = {at for at, each in enumerate(problem.candidates) if each.forced}
    sets = (chosen for chosen in itertools.combinations(range(len(ways)), items) if forced <= set(chosen))
    return np.unique(
        [sum(each) for chosen in sets for each in itertools.product(*(ways[at] for at in chosen))], axis=0
    )


@pytest.mark.parametrize("seed", range(8))
def test_the_search_finds_what_trying_every_card_finds(seed):
    rng = np.random.default_rng(seed)
    sizes = [2, 2, 2, 2, 3 if seed % 2 else 2]
    common = rng.normal(size=400)
    bands = np.array(
        [np.digitize(common + rng.normal(size=400), [0, 0.9][: size - 1]) for size in sizes], np.uint8
    )
    y = happens(rng, rng.normal(size=5) @ (bands - 0.5))
    candidates = [
        Candidate(
            np.arange(size, dtype=float), rising=seed % 3 == 1 and at < 2, forced=seed % 4 == 2 and at == 3
        )
        for at, size in enumerate(sizes)
    ]
    problem, most = pose(candidates, bands, y, np.ones(400)), 2 + seed % 2

    (found,), _ = search(problem, 3, most)

    own = sum(points[problem.bands[at]] for at, points in found.points.items())
    best = least_losses(every_card(problem, 3, most).astype(float), problem.n, problem.events).min()
    assert least_losses(own[None], problem.n, problem.events)[0] == pytest.approx(best, abs=2e-3)


def test_the_quick_fit_agrees_with_other_optimisers():
    rng = np.random.default_rng(0)
    design, n = np.vstack([np.ones(50), rng.normal(size=(3, 50))]), np.full(50, 9.0)
    events = rng.binomial(9, 1 / (1 + np.exp(-design[1]))).astype(float)

    coef, loss = refit(design, n, events, np.full(4, 5.0), ridge=0, close=1e-12)

    assert coef == pytest.approx(fit_logistic(design.T, events, n).coef, abs=1e-7)
    assert loss == pytest.approx(minimize(lambda c: log_loss(c @ design, events, n), np.zeros(4)).fun)


@pytest.mark.parametrize("at", range(5))
def test_the_loss_is_no_higher_than_fasterrisks(at):
    peer = json.loads(shared("outcomes/oracles.json").read_text())["sparse_integer"]["values"][at]
    whole = read_table(shared(f"outcomes/{peer['data']}.csv"))
    table = whole.take(np.arange(len(whole)) % 5 != 4)

    card = card_from(table, outcome=table.columns[0], items=peer["k"])

    log_odds = card.risk.intercept + card.risk.slope * totals(card, table)
    assert log_loss(log_odds, table.numbers(table.columns[0]), 1) <= peer["train_loss_sum"]
    assert len(card.items) <= peer["k"]
    assert set(card.slots) <= set(range(-5, 6))


def test_items_can_be_forced_in_and_out_and_given_a_direction():
    rng = np.random.default_rng(1)
    table = read_table(patients(1500).with_columns(coin=rng.integers(0, 2, 1500)))
    choices = {"coin": {"forced": True}, "smoker": {"left_out": True}, "frail": {"direction": "up"}}

    free, bound = card_from(table, items=4), card_from(table, items=4, columns=choices)

    assert free.by_key.keys() == {"age", "ward", "frail", "smoker"}
    assert free.by_key["frail"].points < 0
    assert bound.by_key.keys() == {"age", "ward", "coin"}


def test_a_forced_item_whose_direction_the_data_deny_is_refused():
    with pytest.raises(BadInput, match="“age” cannot be forced in: the data run against"):
        card_from(read_table(patients()), columns={"age": {"forced": True, "direction": "down"}})


def test_alternatives_use_other_items_and_each_can_be_chosen():
    rng = np.random.default_rng(2)
    twin = rng.normal(size=800)
    flags = {name: (twin + rng.normal(size=800) / 20 > 0).astype(int) for name in "abc"}
    table = table_of(**flags, y=happens(rng, 2 * twin))

    best, second = derived(table, items=1), derived(table, items=1, alternative=1)

    listed = best.result["alternatives"]
    assert sorted(row["items"] for row in listed) == [["A"], ["B"], ["C"]]
    assert [item.label for item in second.card.items] == listed[1]["items"]
    assert second.result["accuracy"] == pytest.approx(listed[1]["accuracy"])
    assert [row["items"] for row in best.result["by_size"]] == [1, 2, 3]
