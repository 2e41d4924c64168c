import itertools
import math
import random

import numpy as np
import pytest

from scoring.card import make_card
from scoring.cases.single import score_case
from scoring.errors import BadInput
from scoring.program import compile_card
from tests.generated import TEXTS, random_answers, random_card
from tests.scoring.program.by_hand import Case, exact, pick, rounded
from tests.support import EXAMPLE


def program_of(*items, **more):
    items = [{"key": f"i{n}", "label": f"Item {n}", **item} for n, item in enumerate(items)]
    return compile_card(make_card({"title": "Test", "higher_is": "worse", "items": items, **more}))


def every_case(card):
    """Complete answers that cover a generated card: its numbers have whole edges between 0 and 8."""
    choices = []
    for item in (item for item in card.items if item.is_asked):
        codes = [option.code for option in item.options if option.code != "untestable"]
        if item.kind in ("yes_no", "choice", "text"):
            choices.append([{item.key: answer} for answer in codes or TEXTS])
        else:
            steps = [0] if item.whole else [0, 0.1, 0.9] if item.kind == "per_unit" else [0, 0.5]
            numbers = [{item.key: str(n + step)} for n in range(9) for step in steps if n + step <= 8]
            choices.append(numbers + [{f"{item.key}#special": code} for code in codes])
    for parts in itertools.product(*choices):
        yield {name: value for part in parts for name, value in part.items()}


def test_results_equal_exact_arithmetic_by_hand():
    scored = 0
    for seed in range(120):
        card, rng = random_card(seed), random.Random(seed)
        program, plain = compile_card(card), card.plain()
        for _ in range(15):
            typed = random_answers(card, rng)
            result, case = score_case(program, typed), Case(plain, typed)
            if (total := case.total()) is None:
                assert (result.total, result.band, bool(result.withheld)) == (None, None, True)
                continue
            low, high = exact(program.lowest), exact(program.highest)
            assert result.total == float(rounded(total, 9)), (seed, typed)
            assert result.score == rounded(100 * (total - low) / (high - low)), (seed, typed)
            assert result.band.label == pick(plain["bands"], total)["label"]
            assert result.risk == pytest.approx(1 / (1 + math.exp(2 - 0.15 * total)))
            assert bool(result.flags) == case.holds(plain["flags"][0]["when"])
            scored += 1
    assert scored > 1000


def test_the_range_equals_trying_every_case():
    for seed in range(40):
        card, rng = random_card(seed, items=3), random.Random(seed)
        program, plain = compile_card(card), card.plain()
        cases = list(every_case(card))
        totals = [Case(plain, typed).total() for typed in cases]
        assert (program.lowest, program.highest) == pytest.approx((min(totals), max(totals))), seed

        chosen = rng.choice(cases)
        given = {name: value for name, value in chosen.items() if rng.random() < 0.5}
        partial = score_case(program, given)
        given = {name: value for name, value in given.items() if name.split("#")[0] not in partial.skipped}
        possible = [
            total for typed, total in zip(cases, totals, strict=True) if given.items() <= typed.items()
        ]
        assert (partial.low, partial.high) == pytest.approx((min(possible), max(possible))), (seed, given)


def test_blanks_never_change_a_total_or_raise_a_false_flag():
    for seed in range(100):
        card, rng = random_card(seed), random.Random(seed)
        program = compile_card(card)
        typed = random_answers(card, rng)
        whole = score_case(program, typed)
        for key in {name.split("#")[0] for name in typed}:
            part = score_case(program, {name: v for name, v in typed.items() if name.split("#")[0] != key})
            assert set(part.flags) <= set(whole.flags)
            if whole.total is not None:
                assert part.total in (None, whole.total)
                assert part.low <= whole.total <= part.high
                assert (part.total is None) == (key in part.missing), (seed, key)


def test_amounts_times_points_give_the_total():
    for seed in range(40):
        program = compile_card(random_card(seed))
        for group in program.groups:
            points = group.amounts @ np.array(program.card.slots)[group.slots]
            assert (points.min(), points.max()) == pytest.approx(group.full_reach)


def test_tenths_add_up_exactly_on_a_band_edge():
    tenths = [{"kind": "yes_no", "points": points} for points in (0.1, 0.2, 0.7)]
    program = program_of(*tenths, bands=[{"up_to": 0.3, "label": "Low"}, {"label": "High"}])

    result = score_case(program, {"i0": "yes", "i1": "yes", "i2": "no"})

    assert (result.total, result.band.label) == (0.3, "Low")


def test_a_score_on_a_half_rounds_up():
    program = program_of({"kind": "yes_no", "points": 0.29}, {"kind": "yes_no", "points": 1.71})

    assert score_case(program, {"i0": "yes", "i1": "no"}).score == 15


@pytest.mark.parametrize(
    ("answer", "key", "words"),
    [
        ({"sites": "lots"}, "sites", "one, many"),
        ({"size": "0"}, "size", "plausible range, 1 to 1000000"),
        ({"size": "<5"}, "size", "not a number"),
        ({"size": "1,234"}, "size", "1234 or 1.234"),
        ({"arms": "nan"}, "arms", "not a number"),
        ({"arms": "1e999"}, "arms", "not a number"),
    ],
)
def test_a_bad_answer_is_named_and_gives_no_total(answer, key, words):
    good = {"plan": "yes", "late": "no", "sites": "one", "size": "100", "arms": "2"}

    result = score_case(compile_card(make_card(EXAMPLE)), good | answer)

    assert (result.total, result.band, list(result.problems)) == (None, None, [key])
    assert words in result.problems[key]


def test_too_many_tied_items_are_refused():
    inputs = [{"kind": "yes_no", "scored": False}] * 40
    any_of = {"any": [{"item": f"i{n}", "is": "yes"} for n in range(40)]}

    with pytest.raises(BadInput, match="more than 300,000 ways"):
        program_of(*inputs, {"kind": "yes_no", "points": 1, "yes_if": any_of})


@pytest.mark.parametrize(("optional", "total"), [(False, None), (True, 0)])
def test_a_blank_text_gives_a_total_only_where_the_card_says_so(optional, total):
    link = {"kind": "yes_no", "points": 1, "yes_if": {"item": "i0", "has_link": True}}

    assert score_case(program_of({"kind": "text", "optional": optional}, link), {}).total == total
