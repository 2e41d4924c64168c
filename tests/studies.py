"""Cases with outcomes for tests of validation and recalibration: simulated ones, and shared ones."""

import functools
import json
import random

import numpy as np

from scoring.card import make_card
from scoring.cases.single import read_case
from scoring.cases.table import read_cases, read_outcome
from scoring.program import compile_card
from scoring.stats.logistic import expit
from scoring.tables import read_table
from scoring.validation.study import Settings, Study
from tests.generated import random_answers
from tests.support import TIMI, shared

QUICK = Settings(outcome="Event", boosting=False)

ALVARADO = {
    "title": "Alvarado",
    "higher_is": "worse",
    "items": [
        *({"key": key, "label": key, "kind": "yes_no", "points": 2 if key.startswith("Lower") else 1}
          for key in ("MigratoryPain", "AppetiteLoss", "Nausea", "LowerAbdominalPainRight",
                      "ReboundTenderness")),
        *({"key": key, "label": key, "kind": "ranges", "levels": [{**edge, "points": 0}, {"points": points}]}
          for key, edge, points in (
              ("BodyTemp", {"below": 37.3}, 1), ("WBCCount", {"up_to": 10}, 2),
              ("NeutrophilPerc", {"up_to": 75}, 1))),
    ],
}  # fmt: skip


def yes_no_card(points, **more):
    items = [
        {"key": f"x{at}", "label": f"Item {at}", "kind": "yes_no", "points": float(each)}
        for at, each in enumerate(points)
    ]
    return make_card({"title": "Simulated", "higher_is": "worse", "items": items, **more})


def study_of(x, y, **more):
    answers = {f"x{at}": column.astype(np.int16) for at, column in enumerate(np.asarray(x).T)}
    return Study(answers, np.asarray(y, dtype=float), **more)


def simulate(log_odds, cases, seed=0, intercept=-2.0):
    """Yes/no answers, and outcomes that follow these true log-odds."""
    rng = np.random.default_rng(seed)
    x = (rng.random((cases, len(log_odds))) < 0.35).astype(float)
    return x, (rng.random(cases) < expit(intercept + x @ log_odds)).astype(float)


def random_cases(card, seed, blanks=0.0, cases=250):
    """Answers to any card, as the evaluator holds them."""
    program, rng = compile_card(card), random.Random(seed)
    rows = [read_case(program, random_answers(card, rng, blanks=blanks))[0] for _ in range(cases)]
    return {name: np.stack([row[name] for row in rows]) for name in program.fields}


def read_study(card, table, outcome, event=None):
    return Study(read_cases(compile_card(card), table).answers, read_outcome(table, outcome, event).values)


@functools.cache
def shared_table(name):
    return read_table(shared(f"outcomes/{name}.csv"))


@functools.cache
def gusto():
    card = make_card(TIMI)
    return card, read_study(card, shared_table("gusto"), "day30")


def oracles(name):
    blocks = json.loads(shared("outcomes/oracles.json").read_text())[name]
    return {key: block.get("values") for key, block in blocks.items()}


def words_of(document):
    return json.dumps(document, ensure_ascii=False, allow_nan=False)
