import itertools
import json

import numpy as np
import pytest

from scoring.card import make_card
from scoring.errors import BadInput
from scoring.library import open_card
from scoring.panel.ballots import Placements
from scoring.panel.cutoffs import Cutoffs, cutoffs, inversions, with_edges
from scoring.panel.examples import Example, example_cases, written_case
from scoring.panel.frozen import freeze, thaw
from scoring.program import compile_card
from tests.generated import random_card
from tests.support import EXAMPLE

BANDS = ["Low", "Middle", "High"]


def judged(totals, *rows):
    cases = [Example(str(at), (), total) for at, total in enumerate(totals)]
    return cutoffs(cases, BANDS, [Placements({str(at): band for at, band in enumerate(row)}) for row in rows])


def test_inversions_of_the_worked_example():
    wrong, distances = inversions(np.array([1.0, 2, 3, 4]), np.array([2.0, 3, 4, 1]))

    assert (wrong.sum() / 2, distances[3].tolist()) == (3, [3, 2, 1, 0])


def test_edges_lie_between_the_cases_and_disputes_are_named():
    result = judged([10, 30, 45, 60, 90], [0, 0, 1, 1, 2], [0, 0, 1, 0, 2], [0, 0, 1, 1, 2])

    assert (result.edges, result.most_disputed) == ((38, 75), ("3",))
    assert (result.inversions, result.weighted_inversions, result.pairs) == (1, 1, 9)
    assert [band.below for band in with_edges(make_card(EXAMPLE), result).bands] == [38, 75, None]
    assert thaw(Cutoffs, json.loads(json.dumps(freeze(result)))) == result


@pytest.mark.parametrize("seed", range(20))
def test_no_edges_agree_better(seed):
    rng = np.random.default_rng(seed)
    totals, rows = rng.integers(0, 8, 9), rng.integers(0, 3, (4, 9))

    result = judged(totals.tolist(), *rows.tolist())

    every = itertools.combinations_with_replacement(range(9), 2)
    assert result.agreement == max(np.mean(np.digitize(totals, edges) == rows) for edges in every)
    assert all(result.used[np.digitize(case.total, result.edges)] == case.card_band for case in result.cases)


def test_a_band_that_nobody_uses_gets_no_range():
    result = judged([1, 1.5, 2], [0, 2, 2])

    assert (result.used, result.edges) == (("Low", "High"), (1.25,))
    with pytest.raises(BadInput, match="no edge"):
        with_edges(make_card(EXAMPLE), judged([1, 2], [0, 0]))


def test_examples_span_the_range_and_add_up():
    program = compile_card(open_card("apgar"))
    points = {(i.label, level.label): level.points for i in program.card.items for level in i.levels}

    cases = example_cases(program, 11)

    assert sorted(case.total for case in cases) == list(range(11))
    assert [case.total for case in cases] != list(range(11))
    assert all(sum(points[line] for line in case.lines) == case.total for case in cases)


def test_generated_numbers_are_given_as_their_ranges():
    cases = example_cases(compile_card(open_card("news2")), 30)

    saturations = {dict(case.lines)["Oxygen saturation"] for case in cases}
    assert "91 % or less" in saturations
    assert not any(words.removesuffix(" %").isdigit() for words in saturations)


@pytest.mark.parametrize("seed", range(15))
def test_examples_are_distinct_and_within_reach_on_any_card(seed):
    program = compile_card(random_card(seed))

    cases = example_cases(program, 6, seed)

    assert len({case.lines for case in cases}) == len(cases) > 1
    assert all(program.lowest <= case.total <= program.highest for case in cases)


def test_a_written_case_keeps_its_numbers_and_must_be_complete():
    program = compile_card(make_card(EXAMPLE))
    typed = {"plan": "yes", "late": "no", "sites": "many", "size": 250, "arms": 1}

    case = written_case(program, "first", typed)

    assert (case.total, [words for _, words in case.lines]) == (82.5, ["Yes", "No", "Several", "250", "1"])
    with pytest.raises(BadInput, match="Participants"):
        written_case(program, "first", typed | {"size": ""})
