"""Simulated tables for deriving cards."""

import numpy as np
import polars as pl

from scoring.cases.table import read_cases
from scoring.derivation.plan import make_plan
from scoring.derivation.run import derive, fit_card
from scoring.program import compile_card
from scoring.stats.logistic import expit
from scoring.tables import read_table


def happens(rng, log_odds):
    return (rng.random(len(log_odds)) < expit(log_odds)).astype(int)


def table_of(**columns):
    return read_table(pl.DataFrame(columns))


def card_from(table, **plan):
    return fit_card(table, make_plan({"outcome": "y", **plan}))


def derived(table, **plan):
    return derive(table, make_plan({"outcome": "y", **plan}))


def totals(card, table):
    return read_cases(compile_card(card), table).totals


def patients(count=600, seed=0):
    """`frail` goes with age, so it looks harmful alone, but beside age it protects."""
    rng = np.random.default_rng(seed)
    age, ward = rng.integers(20, 90, count), rng.choice(["A", "B", "C", "D"], count)
    frail, smoker = happens(rng, (age - 55) / 7), rng.integers(0, 2, count)
    y = happens(rng, (age - 55) / 9 - 1.6 * frail + smoker + 1.0 * (ward == "C"))
    return pl.DataFrame(
        {"ref": [f"P{n}" for n in range(count)], "age": age, "ward": ward, "frail": frail, "smoker": smoker}
        | {"site": ["one"] * count, "discharged": np.where(y, "died", "home"), "y": y}
    )


def projects(count=400, seed=0, embedded=15_000, wild=0.04):
    rng = np.random.default_rng(seed)
    size, kind = rng.uniform(1, 60, count).round(1), rng.choice(["web", "embedded", "data"], count)
    new = rng.integers(0, 2, count)
    y = 20_000 + 1500 * size + embedded * (kind == "embedded") + 8000 * new + rng.normal(0, 4000, count)
    y = np.where(rng.random(count) < wild, 30 * y, y).round()
    return pl.DataFrame({"size": size, "kind": kind, "new": new, "noise": rng.normal(size=count), "y": y})


def enquiries(count=700, seed=0):
    """A sale is likelier after "quote" or "budget", and less likely after "SEO" or a link."""
    rng = np.random.default_rng(seed)
    filler = [f"word{chr(97 + a)}{chr(97 + b)}" for a in range(10) for b in range(10)]
    quote, budget, seo, link = rng.random((4, count)) < 0.2
    texts = [
        " ".join(rng.choice(filler, 6))
        + ", Quote?" * q
        + " budget." * b
        + " (SEO)" * s
        + f" https://{rng.integers(1000)}.{rng.choice(filler)}" * k
        for q, b, s, k in zip(quote.tolist(), budget.tolist(), seo.tolist(), link.tolist(), strict=True)
    ]
    y = happens(rng, -0.5 + 2.2 * (quote | budget) - 2.5 * seo - 2 * link)
    return pl.DataFrame({"message": [None, *texts[1:]], "y": y})
