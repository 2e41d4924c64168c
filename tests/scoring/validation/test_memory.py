import numpy as np
import pytest

from scoring.card import Evidence, changed, make_card, read_card, write_card
from scoring.errors import BadInput
from scoring.validation.memory import recognise, remember
from scoring.validation.study import Study
from tests.studies import simulate, study_of, yes_no_card

MEASURED = make_card(
    {
        "title": "Measured",
        "higher_is": "worse",
        "items": [{"key": "value", "label": "Value", "kind": "per_unit", "points": 1, "counts": [0, 9]}],
    }
)
VALUES = np.random.default_rng(0).uniform(0, 9, 50_000).round(5)
FEW_ITEMS = yes_no_card([1, 2, 3, 4])
X, Y = simulate(np.ones(4), 6000)


def having_seen(card, study):
    return read_card(write_card(changed(card, evidence=Evidence(seen=remember(card, study)))))


def measured(rows):
    return Study({"value": VALUES[rows]}, np.zeros(len(VALUES))[rows])


def plain(rows, ids=None):
    return study_of(X[rows], Y[rows], ids=None if ids is None else np.array([f"C{each}" for each in ids]))


@pytest.mark.parametrize(
    ("rows", "answer", "cases"),
    [
        (np.arange(2000)[::-1], "yes", 2000),
        (np.random.default_rng(1).permutation(20_000), "yes", 2000),
        (np.arange(1500, 3500), "yes", 500),
        (np.arange(300), "yes", 300),
        (np.arange(2000, 4000), "no", None),
        (np.arange(2000, 50_000), "no", None),
    ],
    ids=["reordered", "grown and shuffled", "overlapping", "a part", "fresh", "fresh and large"],
)
def test_distinctive_cases_are_recognised(rows, answer, cases):
    found = recognise(having_seen(MEASURED, measured(np.arange(2000))), measured(rows))

    assert (found.answer, found.cases) == (answer, cases and pytest.approx(cases, rel=0.25))


@pytest.mark.parametrize(
    ("rows", "answer"),
    [
        (np.arange(2000)[::-1], "yes"),
        (np.arange(5000), "yes"),
        (np.arange(5000)[::-1], "yes"),
        (np.random.default_rng(1).permutation(5000), "possibly"),
        (np.arange(2000, 4000), "no"),
    ],
    ids=["reordered", "grown", "grown at the top", "grown and shuffled", "fresh"],
)
def test_cases_that_all_look_alike_are_never_wrongly_called_new_or_seen(rows, answer):
    assert recognise(having_seen(FEW_ITEMS, plain(np.arange(2000))), plain(rows)).answer == answer


def test_references_settle_it_even_after_the_items_change():
    first, grown, fresh = np.arange(1000), np.random.default_rng(1).permutation(5000), np.arange(1000, 6000)
    card = having_seen(FEW_ITEMS, plain(first, first))
    shorter = changed(card, items=card.items[:3])

    for each in (card, shorter):
        assert [recognise(each, plain(rows, rows)).answer for rows in (grown, fresh)] == ["yes", "no"]
    assert recognise(shorter, plain(fresh)).answer == "possibly"


def test_two_files_that_number_different_people_alike_do_not_match():
    ids = np.arange(2000).astype(str)
    first, second = (Study({"value": VALUES[at : at + 2000]}, np.zeros(2000), ids=ids) for at in (0, 2000))

    assert recognise(having_seen(MEASURED, first), second).answer == "no"
    card = having_seen(FEW_ITEMS, plain(np.arange(2000), ids))
    assert recognise(card, plain(np.arange(2000, 4000), ids)).answer == "no"


def test_a_few_cases_are_recognised_in_a_file_that_has_grown_a_hundredfold():
    card = having_seen(MEASURED, measured(np.arange(200)))

    assert recognise(card, measured(np.arange(20_000))).answer == "yes"


def test_the_record_is_small_and_holds_nothing_of_the_outcomes():
    (seen,) = remember(MEASURED, measured(slice(None)))

    assert len(seen.model_dump_json()) < 2000
    assert (seen,) == remember(MEASURED, Study({"value": VALUES}, np.ones(len(VALUES))))


def test_a_damaged_record_is_refused():
    (seen,) = remember(MEASURED, measured(np.arange(50)))
    card = changed(MEASURED, evidence=Evidence(seen=(seen.model_copy(update={"answers": "AAAA"}),)))

    with pytest.raises(BadInput, match="damaged"):
        recognise(card, measured(np.arange(50)))
