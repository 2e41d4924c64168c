import pytest

from scoring.card import changed, make_card
from scoring.recalibration.cautions import cautions_for
from tests.studies import yes_no_card
from tests.support import EXAMPLE

CARE = {"origin": "recalibration", "guided_care": True}


def bands(*edges):
    return [*({"below": edge, "label": "ABC"[at]} for at, edge in enumerate(edges)), {"label": "The rest"}]


def test_figures_in_a_band_must_be_accepted_once_they_may_be_out_of_date():
    quoting = [
        {"below": 2, "label": "1% die"},
        {"below": 4, "label": "Moderate", "advice": "Score again in 5 minutes."},
        {"label": "Severe", "advice": "At 4 or 5, consider critical care."},
    ]
    old = yes_no_card([3, 2], higher_is="worse", bands=quoting)
    link = {"outcome": "Death", "intercept": -4, "slope": 0.5}

    (reweighed,) = cautions_for(old, yes_no_card([60, 40], higher_is="worse", bands=quoting))
    (linked,) = cautions_for(old, changed(old, risk=link))

    assert "of “1% die” and “Severe” quotes" in reweighed
    assert "of “1% die” quotes" in linked
    assert cautions_for(old, changed(old, title="Renamed")) == []
    assert cautions_for(old, yes_no_card([60, 40], higher_is="worse", bands=bands(40))) == []


def test_lower_points_need_accepting_only_under_current_care():
    old, new = yes_no_card([5, 3, 2]), yes_no_card([50, 20, 30])

    (caution,) = cautions_for(old, changed(new, evidence=CARE))

    assert "“Item 1” would count for less" in caution
    assert cautions_for(old, new) == cautions_for(None, changed(new, evidence=CARE)) == []
    assert cautions_for(old, yes_no_card([50, 30, 20], evidence=CARE)) == []
    assert "“Item 2”" in cautions_for(old, yes_no_card([60, 40], evidence=CARE))[0]


@pytest.mark.parametrize(
    ("higher_is", "edges", "relaxed"),
    [
        ("worse", (30, 60), False),
        ("worse", (30, 61), True),
        ("worse", (20, 50), False),
        ("worse", (10, 30, 60), False),
        ("worse", (30,), True),
        ("better", (30, 61), False),
        ("better", (29, 60), True),
    ],
)
@pytest.mark.parametrize("new_points", [False, True])
def test_relaxed_bands_need_accepting(higher_is, edges, relaxed, new_points):
    old = yes_no_card(
        [6, 4] if new_points else [60, 40],
        higher_is=higher_is,
        bands=bands(*(3, 7) if new_points else (30, 60)),
    )
    evidence = CARE | {"matching_edges": (30, 60) * new_points}

    new = yes_no_card([60, 40], higher_is=higher_is, bands=bands(*edges), evidence=evidence)

    assert ["milder band" in each for each in cautions_for(old, new)] == [True] * relaxed


def test_levels_that_change_order_need_accepting():
    old = make_card(EXAMPLE)
    new = changed(
        old, items=old.items_with([40, -10, 0, 20, 0, 20, 15, 2.5]), evidence={"origin": "recalibration"}
    )

    assert cautions_for(old, new) == ["Some answers to “Participants” now stand in another order of risk."]
