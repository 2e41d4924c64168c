"""Choosing a cut-off. It works on stored counts by total, so a page can call it as the user types."""

import math
from typing import Any

import numpy as np

from scoring.card import Card, changed
from scoring.errors import BadInput
from scoring.numbers import show
from scoring.stats.intervals import wilson
from scoring.stats.patterns import Patterns, equal_parts
from scoring.validation import document as doc
from scoring.validation.sampling import Sampling

RULES = ("cost", "capacity", "recall", "precision", "total")
_MOST_TOTALS = 1000


def counts_by_total(counts: Patterns, sign: int, sampling: Sampling) -> dict[str, Any]:
    """Events and non-events at each total, starting with the total at which the event is likeliest."""
    totals, events, n = (each[::-sign] for each in (counts.x, counts.events, counts.n))
    if len(totals) > _MOST_TOTALS:
        # Each group keeps its last total, so the counts at every cut-off on offer stay exact.
        group = equal_parts(n, _MOST_TOTALS)
        totals = totals[np.r_[np.diff(group) > 0, True]]
        events, n = np.bincount(group, events), np.bincount(group, n)
    return {
        "side": "at_least" if sign > 0 else "up_to",
        "totals": totals.tolist(),
        "events": events.round(3).tolist(),
        "others": (n - events).round(3).tolist(),
        "event_weight": float(sampling.event_weight),
        "other_weight": float(sampling.other_weight),
        "corrected": sampling.corrected,
        "known": sampling.known,
    }


def choose_cutoff(counts: dict[str, Any], rule: str, value: float, *, miss_cost: float = 1) -> dict[str, Any]:
    """The cut-off that a rule picks, with what it would do.

    cost       the cheapest, where a miss costs `value` false alarms
    capacity   the most cases flagged, up to this share
    recall     the fewest cases flagged that catch this share of the events
    precision  the most events caught while this share of the flagged cases are events
    total      this very total

    Under the other rules, `miss_cost` prices the result.
    """
    _check(counts, rule, value)
    miss_cost = value if rule == "cost" else miss_cost
    caught, alarms = np.cumsum(counts["events"]), np.cumsum(counts["others"])
    tp, fp = caught * counts["event_weight"], alarms * counts["other_weight"]
    fn, tn = tp[-1] - tp, fp[-1] - fp
    size = tp[-1] + fp[-1]
    table = {
        "tp": tp, "fp": fp, "fn": fn, "tn": tn,
        "flagged": (tp + fp) / size,
        "precision": tp / (tp + fp),
        "accuracy": (tp + tn) / size,
        "cost": (miss_cost * fn + fp) / size,
        "recall": tp / tp[-1],
        "specificity": tn / fp[-1],
    }  # fmt: skip
    at = _position(counts, table, rule, value)
    found: dict[str, Any] = {name: float(column[at]) for name, column in table.items()}
    precision = Sampling(counts["event_weight"], counts["other_weight"], known=counts["known"])
    if not counts["known"]:
        found |= dict.fromkeys(("flagged", "precision", "accuracy", "cost"))
    return found | {
        "total": counts["totals"][at],
        "side": counts["side"],
        "miss_cost": miss_cost,
        "everyone": at == len(tp) - 1,
        "corrected": counts["corrected"],
        "recall_ci": [float(end) for end in wilson(caught[at], caught[-1])],
        "specificity_ci": [float(end) for end in wilson(alarms[-1] - alarms[at], alarms[-1])],
        "precision_ci": precision.rate(caught[at], caught[at] + alarms[at])["rate_ci"],
    }


def _check(counts: dict[str, Any], rule: str, value: float) -> None:
    if rule not in RULES:
        raise BadInput(f"A cut-off is chosen by {', '.join(RULES[:-1])} or {RULES[-1]}.")
    if not math.isfinite(value) or (rule == "cost" and value <= 0):
        raise BadInput("Give a number. The cost of a miss, in false alarms, must be above zero.")
    if rule in ("capacity", "recall", "precision") and not 0 < value <= 1:
        raise BadInput(f"The {rule} must be above 0% and at most 100%.")
    if rule in ("cost", "capacity", "precision") and not counts["known"]:
        raise BadInput(
            f"These cases were sampled by outcome, so choosing by {rule} needs the population's rate. "
            "Give that rate, or choose by recall."
        )


def _position(counts: dict[str, Any], table: dict[str, Any], rule: str, value: float) -> int:
    match rule:
        case "cost":
            at = int(np.round(table["cost"], 12).argmin())
            if table["cost"][at] > value * table["tp"][-1] / (table["tp"][-1] + table["fp"][-1]):
                raise BadInput("At that cost of a miss it is cheapest to flag nobody. Try a higher cost.")
            return at
        case "recall":
            return int((table["recall"] >= value - 1e-12).argmax())
        case "capacity":
            within = table["flagged"] <= value + 1e-12
            refusal = f"Even the strictest cut-off flags {doc.percent(table['flagged'][0])} of cases."
        case "precision":
            within = table["precision"] >= value - 1e-12
            within &= table["tp"] == table["tp"][within].max(initial=0)
            refusal = f"No cut-off is that precise. The best reaches {doc.percent(table['precision'].max())}."
        case _:
            sign = 1 if counts["side"] == "at_least" else -1
            within = sign * np.array(counts["totals"]) >= sign * value
            refusal = f"No case has a total beyond {show(counts['totals'][0])}, so that would flag nobody."
    if not within.any():
        raise BadInput(refusal)
    return int(np.flatnonzero(within)[0 if rule == "precision" else -1])


def with_cutoff(
    card: Card, choice: dict[str, Any], flagged: str = "High risk", rest: str = "Low risk"
) -> Card:
    """The card with two bands that meet at the cut-off."""
    if choice["everyone"]:
        raise BadInput("This cut-off flags every case, so it cannot divide two bands. Choose a stricter one.")
    if choice["side"] == "at_least":
        return changed(card, bands=[{"below": choice["total"], "label": rest}, {"label": flagged}])
    return changed(card, bands=[{"up_to": choice["total"], "label": flagged}, {"label": rest}])


def cutoff_words(choice: dict[str, Any]) -> str:
    return f"{show(choice['total'])} or {'more' if choice['side'] == 'at_least' else 'less'}"


def cutoff_blocks(choice: dict[str, Any]) -> list[doc.Block]:
    def share(name: str, meaning: str, method: str) -> dict[str, str] | None:
        if choice[name] is None:
            return None
        interval = doc.between_percents(choice.get(f"{name}_ci"))
        method += " The interval is Wilson's." if interval else ""
        return doc.figure(name.capitalize(), doc.percent(choice[name]), meaning, method, interval)

    flags = "" if choice["flagged"] is None else f"flags {doc.percent(choice['flagged'])} of cases and "
    cost = None
    if choice["cost"] is not None:
        cost = doc.figure(
            "Cost per 100 cases",
            doc.fixed(100 * choice["cost"], 1),
            f"In false alarms, with a miss costing {show(choice['miss_cost'], 2)} of them.",
            "(Cost of a miss × misses + false alarms) ÷ cases × 100.",
        )
    return [
        doc.text(
            f"A total of {cutoff_words(choice)} {flags}catches {doc.percent(choice['recall'])} of the events."
        ),
        doc.table(
            "What the cut-off would have done",
            ["Case", "Had the event", "Did not"],
            [
                ["Flagged", doc.count(choice["tp"]), doc.count(choice["fp"])],
                ["Not flagged", doc.count(choice["fn"]), doc.count(choice["tn"])],
            ],
            ("The counts are scaled to the population's event rate. " * choice["corrected"])
            + "A cut-off picked on these cases will do a little worse on new ones.",
        ),
        doc.figures(
            share(
                "recall",
                "The share of the events that are flagged. Also called sensitivity.",
                "Events flagged ÷ all events.",
            ),
            share(
                "precision",
                "The share of flagged cases that have the event.",
                "Events flagged ÷ all cases flagged.",
            ),
            share(
                "specificity",
                "The share of cases without the event that are left alone.",
                "Non-events not flagged ÷ all non-events.",
            ),
            share(
                "accuracy",
                "The share of all cases put on the right side. It misleads when events are rare.",
                "Cases on the right side ÷ all cases.",
            ),
            cost,
        ),
    ]
