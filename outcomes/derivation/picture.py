"""What the page of one column shows, with the positions of its bars and intervals in percent."""

from typing import Any

import numpy as np
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from scoring.derivation.banding import trend
from scoring.derivation.cards import band_labels, title_of
from scoring.derivation.columns import Categories, Numbers, Texts
from scoring.derivation.keywords import rank_words
from scoring.derivation.notes import in_units, thin_words
from scoring.derivation.plan import Plan
from scoring.derivation.survey import Survey, banding_sample, information
from scoring.derivation.terms import Term
from scoring.derivation.woe import CONVENTION, strength, weigh
from scoring.numbers import show
from scoring.stats.intervals import Z95
from scoring.validation.document import fixed, percent

WORDS_SHOWN = 30
_TRENDS = {
    "up": _("The outcome rises with it."),
    "down": _("The outcome falls with it."),
    "peak": _("The outcome rises to a peak, then falls."),
    "valley": _("The outcome falls to a valley, then rises."),
    None: _("It has no steady trend."),
}


def picture_of(surveyed: Survey, plan: Plan, typed: QueryDict) -> dict[str, Any]:
    """`typed` is a refused form, whose entries are shown again."""
    if not surveyed.terms:
        return {}
    term = surveyed.terms[0]
    column = term.column
    shown: dict[str, Any] = {"convention": CONVENTION, "tables": [_table(each) for each in surveyed.terms]}
    if isinstance(column, Numbers):
        shown |= {
            "ordered": True,
            "is_number": True,
            "edges": typed.getlist("edge") or [*map(show, term.edges), ""],
            "special": typed.get("special", ", ".join(filter(None, column.special))),
            "trend": _TRENDS[trend(term.levels[: term.size][term.n[: term.size] > 0])],
        }
    elif isinstance(column, Categories):
        counts = column.count(slice(None), surveyed.sample.outcome)[0]
        answers = zip(column.names, counts.astype(int).tolist(), (term.band_of + 1).tolist(), strict=False)
        shown |= {"ordered": column.yes_no, "answers": [] if column.yes_no else list(answers)}
    elif isinstance(column, Texts):
        sample = banding_sample(surveyed.sample, plan)
        words = rank_words(column, *column.count(sample.rows, sample.outcome), sample.rules)[:WORDS_SHOWN]
        lists = (", ".join(each.condition.keywords) for each in surveyed.terms if each.condition)
        shown |= {
            "is_text": True,
            "keywords": typed.get("keywords", "\n".join(filter(None, lists))),
            "words": [(word, int(word.n), _mean(word.mean, term)) for word in words],
            "overall": _mean(sample.rules.mean, term),
        }
    return shown


def _mean(mean: float, term: Term) -> str:
    return percent(mean) if term.rules.variance is None else in_units(mean)


def _table(term: Term) -> dict[str, Any]:
    binary = term.rules.variance is None
    levels = term.levels
    margins = (
        weigh(term.n, term.total).margin
        if binary
        else Z95 * np.sqrt((term.rules.variance or 0) / term.n.clip(1))
    )
    # One thin band's interval must not squeeze all the others.
    reach = min((np.abs(levels) + margins).max(), 2 * np.abs(levels).max() + np.median(margins)) or 1

    def place(value: float) -> str:
        return f"{50 + 47 * np.clip(value / reach, -1, 1):.1f}%"

    def figure(value: float) -> str:
        return fixed(value, signed=True) if binary else in_units(value)

    editable = not term.is_yes_no
    splittable = (
        [len(each) > 1 for each in term.groups] if isinstance(term.column, Categories) else [True] * term.size
    )
    rows = [
        {
            "band": str(band),
            "label": label,
            "n": int(n),
            "bar": f"{100 * n / term.n.max():.1f}%",
            "mean": _mean(total / n, term) if n else "–",
            "level": figure(level),
            "interval": f"{figure(level - margin)} to {figure(level + margin)}",
            "at": place(level),
            "low": place(level - margin),
            "high": place(level + margin),
            "thin": thin,
            "can_split": editable and band < term.size and splittable[band],
            "can_merge": editable and band < term.size - 1,
        }
        for band, (label, n, total, level, margin, thin) in enumerate(
            zip(band_labels(term), term.n, term.total, levels, margins, thin_words(term), strict=True)
        )
    ]
    value = information(term)
    return {
        "title": title_of(term),
        "rows": rows,
        "information": value,
        "strength": strength(value),
        "editable": editable,
    }
