"""Panel, data and result, item by item."""

from collections.abc import Mapping

import numpy as np

from scoring.card import Card, changed
from scoring.card.model import keys_read
from scoring.card.wording import slot_labels
from scoring.numbers import Floats, show
from scoring.recalibration.priors import Anchor
from scoring.recalibration.reweighing import Fitted
from scoring.stats.intervals import around, holm, two_sided
from scoring.validation.design import Design
from scoring.validation.document import between, count, counted
from scoring.validation.study import Result

# A smaller gap, in points out of 100, is not worth a panel's time.
_WORTH_ASKING = 2


def item_rows(
    card: Card, design: Design, anchor: Anchor | None, fitted: Fitted, decisions: Mapping[str, str]
) -> list[Result]:
    """Every figure is the item's swing, scaled so that all swings add up to 100.

    That is its points on the new card, unless answers that tied have parted. Points would then make every
    other item seem to have fallen. Below zero, the item runs against the card.
    """
    start, whole = design.points if anchor is None else anchor.points, design.sign * fitted.whole
    swings = np.array(
        [[term.swing @ points[term.slots] for term in design.terms] for points in (start, whole)]
    )
    panel_scale, result_scale = (float(each or 100) / 100 for each in np.abs(swings).sum(axis=1))
    panels = _resampled_panels(card, design) if np.array_equal(start, design.points) else None
    per_point = fitted.log_odds_per_point * result_scale
    rows, p_values = [], []
    for term, effect, (before, after) in zip(design.terms, design.effects, swings.T.tolist(), strict=True):
        swing, key = design.swing_of(term), term.item.key
        panel, result = before / panel_scale, after / result_scale
        known = bool(np.isfinite(effect.se))
        data, se = effect.value / per_point, effect.se / per_point
        p_values.append(two_sided(data - panel, se) if known and abs(data - panel) >= _WORTH_ASKING else 1)
        rows.append(
            {
                "key": key,
                "label": term.item.label,
                "panel": panel,
                "panel_ci": None
                if panels is None
                else np.quantile(panels[:, term.slots] @ term.swing / panel_scale, [0.025, 0.975]),
                "data": data if known else None,
                "data_ci": around(data, se) if known else None,
                "separated": effect.separated,
                "tied": np.count_nonzero(term.swing) > 2,
                "result": result,
                "result_ci": around(
                    float(swing @ fitted.coef) / per_point,
                    float(swing @ fitted.covariance @ swing) ** 0.5 / per_point,
                ),
                "reversed": bool(term.directed and result < 0) or decisions.get(key) in ("zero", "drop"),
                "decision": decisions.get(key),
            }
        )
    for row, p in zip(rows, holm(p_values), strict=True):
        row["disagrees"] = bool(p < 0.05 or row["reversed"])
        row["sentence"] = _sentence(row, int(design.n.sum()))
    return rows


def moved_toward_data(rows: list[Result]) -> float | None:
    """The share of the way from the card to the data that the result went."""
    free = [row for row in rows if row["data"] is not None and row["decision"] in (None, "accept")]
    offered, taken = (np.array([row[name] - row["panel"] for row in free]) for name in ("data", "result"))
    return float(np.clip(taken @ offered / (offered @ offered), 0, 1)) if offered.any() else None


def _resampled_panels(card: Card, design: Design) -> Floats | None:
    rows = card.evidence.resampled
    if (
        not rows
        or {len(row) for row in rows} != {1 + len(design.points)}
        or card.slots != design.program.card.slots
    ):
        return None
    return design.sign * np.array(rows)[:, 1:]


def _sentence(row: Result, cases: int) -> str:
    card = f"The card gave it {count(row['panel'])} points out of 100."
    if row["data"] is None:
        return f"{card} These {counted(cases, 'case')} cannot show what it is worth."
    words = (
        f"{card} In {counted(cases, 'case')}, and given the other items, it was worth {count(row['data'])} "
        f"(95% interval {between(row['data_ci'], 0)})."
    )
    return words + " Below zero means that it ran the other way." * (row["data"] < 0)


def level_rows(old: Card, new: Card) -> list[Result]:
    """Every number of points on the two cards."""
    rows = []
    for item in (item for item in old.items if item.is_scored):
        later = new.by_key.get(item.key)
        after = later.slots if later and later.is_scored else [None] * len(item.slots)
        labels = slot_labels(item, old.by_key)
        for position, (label, was, now) in enumerate(zip(labels, item.slots, after, strict=True)):
            row = {
                "item": item.label,
                "answer": label,
                "before": show(was or 0),
                "after": "Dropped" if now is None else show(now),
            }
            if item.kind == "per_unit" and position == 0 and later and now is not None:
                row |= {"answer": "Per unit", "before": label, "after": slot_labels(later, new.by_key)[0]}
            rows.append(row)
    return rows


def without(card: Card, keys: set[str]) -> Card:
    """The card without these items. One that another item or a red flag reads stays, with no points."""
    kept = [item for item in card.items if item.key not in keys]
    conditions = [flag.when for flag in card.flags]
    while True:
        read = set(keys_read([*conditions, *(each for item in kept for each in item.conditions)]))
        wanted = [item for item in card.items if item.key in read or item.key not in keys]
        if len(wanted) == len(kept):
            return changed(card, items=kept)
        kept = wanted
