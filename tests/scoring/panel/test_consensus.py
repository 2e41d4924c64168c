import csv
import dataclasses
import json
import random

import numpy as np
import pytest
from scipy import stats

from scoring.errors import BadInput
from scoring.panel.ballots import Ratings, groups_equal
from scoring.panel.concordance import kendalls_w
from scoring.panel.consensus import Consensus, consensus
from scoring.panel.frozen import freeze, thaw
from scoring.panel.groups import shown_as
from scoring.panel.points import aggregate
from scoring.panel.rules import Rule, quantile, rand
from scoring.panel.stability import dropouts, stability
from tests.panels import ballots_of, yes_no_sheet
from tests.support import shared

ITEM = {"a": "Item A"}


def rated(*answers, **voice):
    return [Ratings({"a": answer}, **voice) for answer in answers]


def item(ratings, **rule):
    return consensus(ITEM, ratings, Rule(**rule)).items[0]


def counts(ratings):
    return np.bincount(ratings, minlength=10)[1:].tolist()


def shared_rows(name):
    return list(csv.DictReader(shared(f"panels/{name}").read_text(encoding="utf-8").splitlines()))


@pytest.fixture
def oracles():
    return json.loads(shared("panels/oracles.json").read_text())


def test_kendalls_w_is_rs(oracles):
    expected = oracles["kendall_anxiety"]["tie_corrected"]

    found = kendalls_w(np.array(oracles["kendall_anxiety"]["raters"], dtype=float))

    assert (found.w, found.chi2, found.p) == pytest.approx((expected["W"], expected["chi2"], expected["p"]))
    assert kendalls_w(np.ones((3, 4))) is None


@pytest.mark.parametrize("items", [3, 4, 5, 100, 1000])
def test_the_test_of_w_is_friedmans(items):
    ratings = np.random.default_rng(items).integers(1, 10, (6, items)).astype(float)

    found = kendalls_w(ratings)

    assert (found.chi2, found.p) == pytest.approx(tuple(stats.friedmanchisquare(*ratings.T)))


@pytest.mark.parametrize(("round_", "w"), [("1", 0.420), ("2", 0.608)])
def test_the_replicats_rounds_converge(round_, w):
    rows = [row for row in shared_rows("replicats_idea_ratings.csv") if row["round"] == round_]
    best = [float(row["best"]) for row in sorted(rows, key=lambda row: (row["expert"], row["claim"]))]

    assert round(kendalls_w(np.reshape(best, (25, 25))).w, 3) == w


@pytest.mark.parametrize("kind", [7, 6, 2])
def test_ipras_matches_the_oracles(oracles, kind):
    for case in oracles["ipras"]:
        found, expected = item(rated(*case["ratings"]), kind="rand", quantile=kind), case[f"t{kind}"]

        assert (found.median, found.ipr, found.ipras, found.disagreement) == tuple(
            expected[name] for name in ("median", "IPR", "IPRAS", "disagree")
        )
        assert found.verdict == ("undecided" if expected["disagree"] else "in")


@pytest.mark.parametrize(("kind", "method"), [(7, "linear"), (6, "weibull"), (2, "averaged_inverted_cdf")])
def test_quantiles_are_numpys(kind, method):
    rng = np.random.default_rng(kind)
    for size in range(1, 30):
        ratings = rng.integers(1, 10, size)
        for percent in (25, 30, 50, 70):
            assert quantile(counts(ratings), percent, kind) == pytest.approx(
                np.percentile(ratings, percent, method=method)
            )


def test_the_unisante_items_pass_as_published():
    by_item = {}
    for row in shared_rows("unisante_delphi_ratings.csv"):
        if row["rating"]:
            by_item.setdefault((row["round"], row["item"]), []).append(int(row["rating"]))

    def passing(**rule):
        return sum(item(rated(*ratings), **rule).verdict == "in" for ratings in by_item.values())

    assert (passing(oppose_limit=15), passing(kind="rand")) == (25, 31)
    assert sum(rand(counts(ratings)).disagreement for ratings in by_item.values()) == 1


@pytest.mark.parametrize(
    ("answers", "rule", "verdict"),
    [
        ([7] * 7 + [5] * 3, {}, "in"),
        ([3] * 7 + [5] * 3, {}, "out"),
        ([7] * 29 + [5] * 21, {"threshold": 58}, "in"),  # 29 / 50 × 100 falls short in floating point
        ([7, 7, 5], {"threshold": 66.7}, "undecided"),
        ([7] * 7 + [1] * 3, {}, "in"),
        ([7] * 17 + [1] * 3, {"oppose_limit": 15}, "undecided"),
        ([7] * 18 + [1] * 3, {"oppose_limit": 15}, "in"),
        ([7, 7, 7, "X", "X"], {}, "in"),
        ([7, 7, 7, "X", "X"], {"count_unable": True}, "undecided"),
        (["X", "X", "X"], {"count_unable": True, "out_at_most": 50}, "undecided"),
        ([7, 7, 5, 5], {"out_at_most": 50}, "out"),
        ([6, 6, 7, 7], {"kind": "rand"}, "undecided"),
        ([3, 3, 4, 4], {"kind": "rand"}, "undecided"),
        ([3, 3, 3, 4], {"kind": "rand"}, "out"),
        ([2, 2, 2], {"scale": 5, "agree": (4, 5)}, "out"),
    ],
)
def test_verdicts_on_their_edges(answers, rule, verdict):
    assert item(rated(*answers), **rule).verdict == verdict


@pytest.mark.parametrize(
    "rule",
    [{"scale": 7}, {"scale": 7, "agree": (5, 7), "kind": "rand"}, {"threshold": 0.7}, {"threshold": 101},
     {"oppose": (1, 7)}, {"agree": (1, 9)}, {"out_at_most": 70}, {"quantile": 1}],
)  # fmt: skip
def test_a_rule_that_makes_no_sense_is_refused(rule):
    with pytest.raises(BadInput):
        Rule(**rule)


def test_groups_can_each_have_to_agree_or_count_equally():
    ratings = rated(*[9] * 12, group="doctors") + rated(9, 5, 5, group="patients")

    assert item(ratings).verdict == "in"
    assert item(ratings, every_group=True).verdict == "undecided"
    assert item(groups_equal(ratings)).share == 2 / 3
    assert [(group.label, group.n, group.median) for group in item(ratings).groups] == [
        ("doctors", 12, 9), ("patients", 3, 5),
    ]  # fmt: skip


def test_no_subtraction_of_groups_leaves_fewer_than_three():
    rng = random.Random(0)
    for _ in range(300):
        sizes = {name: rng.randint(1, 6) for name in rng.sample(["", "a", "b", "c", "d"], rng.randint(1, 5))}
        labels = shown_as(sizes)
        shown = [sum(sizes[g] for g in sizes if labels[g] == label) for label in set(labels.values())]

        assert len(shown) == 1 or min(shown) >= 3


def test_a_group_is_merged_for_an_item_that_few_of_it_answered():
    ratings = rated(9, 9, 9, group="a") + rated(1, 1, None, group="b")

    assert item(ratings).groups == ()
    assert item(rated(9, 1, None)).withheld
    assert item(rated(9, 1, None)).counts == (0,) * 9


def test_a_share_does_not_show_how_a_heavy_expert_voted():
    found = consensus(ITEM, rated(9, 5) + rated(9, weight=8), Rule())

    assert (found.items[0].verdict, found.items[0].share, found.alternatives) == ("in", 2 / 3, ())


@pytest.mark.parametrize("rule", [Rule(), Rule(kind="rand"), Rule(every_group=True, oppose_limit=15)])
def test_leaving_one_out_is_counted_as_by_brute_force(rule):
    rng, items = random.Random(2), {str(at): str(at) for at in range(25)}
    ratings = [
        Ratings(
            {key: rng.choice([2, 5, 7, 7, 8, 8, 9, "X"]) for key in items},
            group=group,
            weight=rng.choice([1, 2]),
        )
        for group in "aaaaabbbbb"
    ]

    def verdicts(panel):
        return np.array([each.verdict for each in consensus(items, panel, rule).items])

    flips = np.any(
        [verdicts(ratings[:at] + ratings[at + 1 :]) != verdicts(ratings) for at in range(10)], axis=0
    )
    result = consensus(items, ratings, rule)
    assert result.without_one == flips.sum() > 0
    assert thaw(Consensus, json.loads(json.dumps(freeze(result), allow_nan=False))) == result


def test_stability_is_apart_from_agreement():
    split, moved = (consensus(ITEM, rated(*row), Rule()) for row in ([1, 1, 9, 9], [1, 5, 9, 9]))

    assert (stability(split, split).stop, stability(split, split).stable) == (True, 1)
    assert "undecided" in stability(split, split).advice
    assert (stability(split, moved).stop, stability(split, moved).items[0].change) == (False, 0.25)


def test_weights_are_stable_within_two_points():
    first, near, far = (aggregate(yes_no_sheet(2), ballots_of([(n, 100 - n)]))[1] for n in (50, 52, 53))

    assert (stability(first, near).stop, stability(first, far).stop) == (True, False)


def test_dropouts_are_compared_only_in_numbers():
    stayed = rated(7, 8, 9, 8, 7, 9, 8, 8)

    assert dropouts(stayed, rated(1, 2, 2)).differed
    assert dropouts(stayed, rated(7, 8, 9)).differed is False
    assert dataclasses.astuple(dropouts(stayed, rated(1, 2)))[:4] == (8, 2, None, None)
