"""Simulated ballots."""

import functools

import numpy as np

from scoring.card import make_card
from scoring.panel.ballots import Ballot
from scoring.panel.swings import weighing
from scoring.panel.tradeoffs import contrasts, next_question, to_ballot


def levelled_card(items, levels):
    options = [{"code": str(at), "label": f"Level {at}"} for at in range(levels)]
    kind = {"kind": "yes_no"} if levels == 2 else {"kind": "choice", "levels": options}
    made = [{"key": f"i{at}", "label": f"Item {at}", **kind} for at in range(items)]
    return make_card({"title": "Simulated", "higher_is": "worse", "items": made})


@functools.cache
def yes_no_sheet(items):
    return weighing(levelled_card(items, 2))


def ballots_of(rows, **voice):
    return [Ballot({f"i{at}": weight for at, weight in enumerate(row)}, **voice) for row in rows]


def random_ballots(sheet, experts, rng, *, unable=0.0):
    """The first expert judges everything, so that the ballots are linked."""
    return [
        Ballot(
            {s.key: None if expert and rng.random() < unable else rng.randint(1, 100) for s in sheet.swings},
            {middle.key: rng.randint(0, 100) for middle in sheet.middles if rng.random() < 0.8},
        )
        for expert in range(experts)
    ]


def simulated_levels(items, levels, rng, evenness=1):
    """One expert's true points, items × levels. At an evenness of 1, every split of 100 is equally likely."""
    steps = (
        rng.dirichlet(np.full(levels - 1, evenness), items) * rng.dirichlet(np.full(items, evenness))[:, None]
    )
    return 100 * np.cumsum(np.column_stack([np.zeros(items), steps]), axis=1)


def answer_tradeoffs(sheet, truth, rng, *, wrong=0.0, most=1000, **options):
    """The answers of an expert who holds these points, until the questions end."""
    answers, seed = [], int(rng.integers(2**32))
    while len(answers) < most and (question := next_question(sheet, answers, seed, **options)):
        lead = sum(truth[at, left] - truth[at, right] for at, left, right in contrasts(sheet, question.code))
        left = (lead > 0) == (sheet.card.higher_is == "worse")
        answers.append(
            {"question": question.code, "choice": "left" if left != (rng.random() < wrong) else "right"}
        )
    return answers


def worst_item_error(sheet, truth, answers):
    return np.abs(list(to_ballot(sheet, answers).weights.values()) - truth[:, -1]).max()
