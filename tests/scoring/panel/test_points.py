import dataclasses
import json
import random

import numpy as np
import pytest
from scipy import stats

from scoring.card import changed, make_card, read_card, write_card
from scoring.cases.single import score_case
from scoring.errors import BadInput
from scoring.panel.averages import average, average_many
from scoring.panel.ballots import Ballot, groups_equal
from scoring.panel.bedside import share_in_band
from scoring.panel.frozen import freeze, thaw
from scoring.panel.points import Weights, aggregate
from scoring.panel.pooling import METHODS, pool, pool_many
from scoring.panel.swings import weighing
from scoring.program import compile_card
from scoring.program.reweigh import with_points
from tests.generated import random_card
from tests.panels import ballots_of, random_ballots, yes_no_sheet
from tests.support import EXAMPLE

X = None


def points(rows, **options):
    return aggregate(yes_no_sheet(len(rows[0])), ballots_of(rows), **options)[0].slots


def weighable(seed):
    try:
        return weighing(random_card(seed, items=4))
    except BadInput:
        return weighable(seed + 1000)


@pytest.mark.parametrize("seed", range(45))
def test_any_ballots_reach_0_and_100_whatever_their_order_and_scale(seed):
    rng, sheet, method = random.Random(seed), weighable(seed), list(METHODS)[seed % 3]
    ballots = random_ballots(sheet, rng.choice([1, 2, 5, 11]), rng, unable=0.2)
    rescaled = [
        dataclasses.replace(ballot, weights={key: w and w * factor for key, w in ballot.weights.items()})
        for ballot in rng.sample(ballots, len(ballots))
        for factor in [rng.choice([0.001, 1 / 3, 7, 1e6])]
    ]

    card, result = aggregate(sheet, ballots, method=method)

    program = compile_card(card)
    assert (program.lowest, program.highest) == (0, 100)
    assert all(each == int(each) for each in card.slots)
    reaches = [np.ptp(group.full_reach) for group in program.groups]
    assert [reach for reach in reaches if reach] == [item.points for item in result.items if item.points]
    assert write_card(aggregate(sheet, rescaled, method=method)[0]) == write_card(card)
    assert thaw(Weights, json.loads(json.dumps(freeze(result), allow_nan=False))) == result


@pytest.mark.parametrize("seed", range(10))
def test_every_resample_of_a_unanimous_panel_is_its_card(seed):
    sheet = weighable(seed)

    card, _ = aggregate(sheet, random_ballots(sheet, 1, random.Random(seed)) * 10)

    assert set(card.evidence.resampled) == {(card.start, *card.slots)}


@pytest.mark.parametrize("method", METHODS)
def test_skipping_an_item_does_not_move_a_panel_that_agrees(method):
    assert points([(50, 30, 20), (100, 60, 40), (5, 3, X)], method=method) == [50, 30, 20]
    assert points([(X, 30, 20), (100, 60, X), (X, X, X), (X, 7, X)], method=method) == [50, 30, 20]


def test_cannot_judge_is_not_zero():
    assert points([(1, 1), (1, X)]) == [50, 50]
    assert points([(1, 1), (1, 0)]) == [75, 25]


def test_equal_remainders_favour_the_earlier_item():
    assert points([(1, 1, 1)]) == [34, 33, 33]


@pytest.mark.parametrize("method", METHODS)
def test_pooling_is_the_limit_of_the_plain_iteration(method):
    rng = np.random.default_rng(3)
    rows = rng.gamma(2, size=(13, 5))
    for column in rows.T:
        column[rng.choice(13, 3, replace=False)] = np.nan
    shares = rows / np.nansum(rows, axis=1, keepdims=True)
    middle = {"mean": np.mean, "median": np.median, "trimmed": lambda x: stats.trim_mean(x, 0.2)}[method]
    weights = np.full(5, 0.2)
    for _ in range(100):
        votes = np.array([row * weights[~np.isnan(row)].sum() for row in shares])
        weights = np.array([middle(column[~np.isnan(column)]) for column in votes.T])
        weights /= weights.sum()

    assert pool(shares, np.ones(13), method) == pytest.approx(weights, abs=1e-10)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("experts", [1, 2, 9, 40])
def test_a_weight_of_two_is_two_ballots_and_many_panels_are_each_one(method, experts):
    rng = np.random.default_rng(experts)
    values, panels = rng.random((experts, 5)), rng.integers(0, 4, (30, experts))
    values[rng.random(values.shape) < [0, 0.1, 0.5, 0.9, 1]] = np.nan
    panels[:, 0] += 1

    together = average_many(values, panels / 3, method)

    for counts, row in zip(panels, together, strict=True):
        repeated = average(np.repeat(values, counts, axis=0), np.ones(counts.sum()), method)
        assert average(values, counts / 3, method) == pytest.approx(repeated, nan_ok=True)
        assert row == pytest.approx(repeated, abs=1e-3, nan_ok=True)


def test_resampled_means_settle_where_each_panel_would():
    rng = np.random.default_rng(8)
    rows = np.where(rng.random((12, 6)) < 0.25, np.nan, rng.gamma(2, size=(12, 6)))
    shares, panels = rows / np.nansum(rows, axis=1, keepdims=True), rng.integers(1, 5, (20, 12)).astype(float)

    found = pool_many(shares, panels, "mean", pool(shares, np.ones(12), "mean"))

    assert found == pytest.approx(np.array([pool(shares, panel, "mean") for panel in panels]), abs=2e-4)


@pytest.mark.parametrize(
    ("rows", "method", "message"),
    [
        ([(1, 2, X), (2, 1, X)], "mean", "Nobody judged “Item 2”"),
        ([(X, X)], "mean", "Nobody judged"),
        ([(1, 2, X, X), (X, X, 2, 1)], "mean", "No ballot compares “Item 0” with “Item 2”"),
        ([(1, 0, X), (X, 0, 1)], "mean", "No ballot compares “Item 0” with “Item 2”"),
        ([(1, 2), (0, X)], "mean", "Every weight is zero"),
        ([(1, -2)], "mean", "from zero up"),
        ([(1, float("inf"))], "mean", "from zero up"),
        ([(1, 0, 0), (0, 1, 0), (0, 0, 1)], "median", "median of every item is zero"),
        ([(1, 2)], "mode", "not a way to pool"),
    ],
)
def test_ballots_that_decide_nothing_are_refused(rows, method, message):
    with pytest.raises(BadInput, match=message):
        points(rows, method=method)


def test_a_missing_weight_is_not_guessed():
    with pytest.raises(BadInput, match="“Item 1” has no weight"):
        aggregate(yes_no_sheet(2), [Ballot({"i0": 1})])


def test_groups_can_count_equally():
    ballots = ballots_of([(9, 1)] * 6, group="doctors") + ballots_of([(1, 9)] * 3, group="patients")

    assert aggregate(yes_no_sheet(2), groups_equal(ballots))[0].slots == [50, 50]


def test_votes_are_withheld_where_a_weight_would_identify_one():
    ballots = ballots_of([(61, 39), (72, 28)]) + ballots_of([(33, 67)], weight=3)

    item = aggregate(yes_no_sheet(2), ballots)[1].items[0]

    assert (item.points, item.votes, item.low, item.high) == (46, (), 30, 75)


def test_a_rare_weight_gets_no_resamples_and_no_median():
    ballots = ballots_of([(50 + at, 50) for at in range(10)]) + ballots_of([(10, 90)], weight=5)

    card, result = aggregate(yes_no_sheet(2), ballots)

    assert (card.evidence.resampled, result.interval, list(result.by_method)) == ((), "range", ["mean"])


def test_a_small_panel_gets_its_range_and_no_resamples():
    card, result = aggregate(yes_no_sheet(2), ballots_of([(70, 30), (50, 50), (60, 40)]))

    item = result.items[0]
    assert (result.interval, item.low, item.high, item.votes) == ("range", 50, 70, (50, 60, 70))
    assert (card.evidence.spread, card.evidence.resampled) == ({"i0": 10, "i1": 10}, ())
    assert result.without_one == 5


def test_the_interval_is_scipys_percentile_bootstrap():
    first = np.random.default_rng(1).uniform(10, 90, 30)
    sheet, ballots = yes_no_sheet(2), ballots_of([(each, 100 - each) for each in first])

    card, result = aggregate(sheet, ballots)

    expected = stats.bootstrap([first], np.mean, method="percentile", random_state=1).confidence_interval
    assert (result.items[0].low, result.items[0].high) == pytest.approx(tuple(expected), abs=0.7)
    assert aggregate(sheet, ballots, seed=1)[0].evidence.resampled != card.evidence.resampled


def test_the_card_file_stays_small():
    sheet = yes_no_sheet(100)
    card, _ = aggregate(sheet, random_ballots(sheet, 20, random.Random(0)))

    assert len(write_card(card)) < 50_000
    assert read_card(write_card(card)) == card


def test_the_bedside_share_is_that_of_scoring_the_case_on_each_resampled_card():
    rng, sheet = random.Random(4), weighing(make_card(EXAMPLE))
    card, _ = aggregate(sheet, random_ballots(sheet, 10, rng))
    rows = card.evidence.resampled[:40]
    typed = {"plan": "yes", "late": "yes", "sites": "one", "size": 200, "arms": 3}
    bands = [{"below": score_case(compile_card(card), typed).total - 1, "label": "Low"}, {"label": "High"}]
    program = compile_card(changed(card, bands=bands, evidence={"resampled": rows}))
    others = [compile_card(changed(with_points(card, row[1:], row[0]), bands=bands)) for row in rows]

    share = share_in_band(program, score_case(program, typed))

    assert 0 < share < 1
    assert share == np.mean([score_case(other, typed).band.label == "High" for other in others])
    assert share_in_band(program, score_case(program, {"plan": "yes"})) is None
    assert share_in_band(others[0], score_case(others[0], typed)) is None
