import numpy as np
import pytest
from scipy.special import ndtr

from scoring.card import changed, make_card
from scoring.errors import BadInput
from scoring.panel import belief
from scoring.panel.ballots import check_ballot
from scoring.panel.swings import weighing
from scoring.panel.tradeoffs import check_answer, check_suitable, contrasts, next_question, to_ballot
from tests.panels import answer_tradeoffs, levelled_card, worst_item_error, yes_no_sheet
from tests.support import TIMI

TRUTH = np.array([[0, 5, 30], [0, 20, 25], [0, 8, 20], [0, 10, 15], [0, 2, 10]])


@pytest.fixture(scope="module")
def sheet():
    return weighing(levelled_card(5, 3))


def test_the_fit_is_close_to_the_posterior_found_by_sampling():
    rng = np.random.default_rng(0)
    greater, equal = np.array([[1.0, -1, 0, 0], [0, 1, -1, 0], [-1, 1, 1, 0]]), np.array([[0.0, 0, 1, -1]])
    draws = 100 * rng.dirichlet(np.ones(4), 200_000)
    chance = np.prod(
        belief.SLIP + (1 - 2 * belief.SLIP) * ndtr(draws @ greater.T / (25 * belief.NOISE)), axis=1
    )
    chance *= belief.SLIP + np.exp(-((draws @ equal[0] / (25 * belief.ABOUT_EQUAL)) ** 2) / 2)

    found = belief.fit([1] * 4, greater, equal)

    doubt = np.sqrt(np.cov(draws.T, aweights=chance).diagonal())
    assert (np.abs(found.mean - chance @ draws / chance.sum()) < doubt / 3).all()
    assert np.sqrt(found.covariance.diagonal()) == pytest.approx(doubt, rel=0.3)


@pytest.mark.parametrize("higher_is", ["worse", "better"])
def test_questions_find_the_experts_points_and_stop(higher_is):
    sheet = weighing(changed(levelled_card(5, 3), higher_is=higher_is))

    answers = answer_tradeoffs(sheet, TRUTH, np.random.default_rng(1))

    ballot = to_ballot(sheet, answers)
    check_ballot(sheet, ballot)
    middles = np.array(list(ballot.middles.values())) * list(ballot.weights.values()) / 100
    assert 10 <= len({answer["question"] for answer in answers}) == len(answers) < 35
    assert worst_item_error(sheet, TRUTH, answers) < 4
    assert middles == pytest.approx(TRUTH[:, 1], abs=4)


def test_yes_no_items_get_sizes_from_one_against_two():
    sheet, truth = yes_no_sheet(6), np.column_stack([np.zeros(6), [31, 24, 18, 14, 9, 4]])

    answers = answer_tradeoffs(sheet, truth, np.random.default_rng(2))

    assert {len(contrasts(sheet, answer["question"])) for answer in answers} == {2, 3}
    assert worst_item_error(sheet, truth, answers) < 4


def test_one_slip_does_not_poison_the_rest(sheet):
    answers = answer_tradeoffs(sheet, TRUTH, np.random.default_rng(3), most=30, precise=0)
    slips = [{**answer, "choice": "left" if answer["choice"] == "right" else "right"} for answer in answers]

    errors = [
        worst_item_error(sheet, TRUTH, [*answers[:at], slips[at], *answers[at + 1 :]]) for at in range(30)
    ]

    assert np.median(errors) < 3
    assert max(errors) < 8


def test_undo_gives_the_same_question_again(sheet):
    first = next_question(sheet, [], 5)
    answers = [{"question": first.code, "choice": "left"}]

    assert next_question(sheet, answers, 5).progress > first.progress == 0
    assert next_question(sheet, answers[:-1], 5) == first


@pytest.mark.parametrize("choice", ["left", "equal"])
def test_an_expert_who_always_taps_the_same_still_finishes(choice):
    sheet, answers = yes_no_sheet(4), []
    while question := next_question(sheet, answers, 0):
        answers.append({"question": question.code, "choice": choice})

    assert sum(to_ballot(sheet, answers).weights.values()) == pytest.approx(100, abs=0.5)


def test_about_equal_pulls_two_items_together():
    answers = [
        {"question": "0-1-0.1-0-1.2-0-1", "choice": "left"},
        {"question": "0-1-0.3-0-1", "choice": "equal"},
    ]

    before, after = (to_ballot(yes_no_sheet(4), answers[:count]).weights for count in (1, 2))

    assert 0 < after["i0"] - after["i3"] < 0.6 * (before["i0"] - before["i3"])


def test_cases_are_made_of_possible_answers_and_leave_out_a_recusal():
    sheet, skip = weighing(make_card(TIMI)), frozenset({"pulse"})
    words = {
        swing.label: {swing.low, swing.high, *(m.label for m in swing.middles)} for swing in sheet.swings
    }
    answers = []
    for _ in range(8):
        question = next_question(sheet, answers, 0, skip)
        check_answer(sheet, question.code, "left", skip)
        answers.append({"question": question.code, "choice": "left"})

        assert all(
            row.left != row.right and {row.left, row.right} <= words[row.label] for row in question.rows
        )
    assert [key for key, weight in to_ballot(sheet, answers, skip).weights.items() if weight is None] == [
        "pulse"
    ]


@pytest.mark.parametrize(
    "code", ["", "0-1-0", "0-1-0.1-1-0", "0-1-0.0-0-1", "0-3-0.1-0-1", "9-1-0.1-0-1", "0-1-0.1-0-1.x"]
)
def test_a_question_that_could_not_be_asked_is_refused(sheet, code):
    with pytest.raises(BadInput):
        check_answer(sheet, code, "left")


@pytest.mark.parametrize("items", [2, 61])
def test_cards_that_do_not_suit_trade_offs_are_refused(items):
    with pytest.raises(BadInput, match="Use swing weighting"):
        check_suitable(yes_no_sheet(items))
