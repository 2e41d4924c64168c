"""Seeded random cards that use every feature of the card file, and answers that sit on their edges."""

import random

from scoring.card import make_card
from scoring.errors import BadInput
from scoring.program import compile_card

TEXTS = [
    "hello there",
    "FREE money, now!",
    "see www.example.org",
    "ask a@example.com.",
    "freedom from b@example.com.au",
    "free money at https://example.org, says a@example.com",
    "free money: www.example.org",
    "free money: a@example.com",
    "www.example.org or a@example.com",
]


def random_card(seed, *, items=6, text=True, conditions=True):
    """A card that compiles. `text` allows text items, and `conditions` items that depend on others."""
    rng = random.Random(seed)
    while True:
        made = []
        for position in range(items):
            made.append(_item(rng, f"i{position}", made if conditions else [], text and conditions))
        card = {"title": f"Generated {seed}", "higher_is": "worse", "start": _points(rng), "items": made}
        card["flags"] = [{"when": _condition(rng, made), "label": "Look now"}]
        rng.shuffle(made)
        try:
            program = compile_card(make_card(card))
        except BadInput:
            continue
        low, high = program.lowest, program.highest
        if rng.random() < 0.3 and high - low > 4:
            card["clamp"] = [round(low + 1, 3), round(high - 1.5, 3)]
        edge = round((low + high) / 2)
        card["bands"] = [
            {"below": edge - 1, "label": "Low"},
            {"up_to": edge + 0.5, "label": "Middle"},
            {"label": "High"},
        ]
        card["risk"] = {"outcome": "Event", "intercept": -2, "slope": 0.15}
        return make_card(card)


def random_answers(card, rng, *, blanks=0.0):
    """Typed answers by field name. Numbers fall on, just beside and between the cards' edges."""
    answers = {}
    for item in card.items:
        if not item.is_asked or rng.random() < blanks:
            continue
        if item.kind == "text":
            answers[item.key] = rng.choice(TEXTS)
        elif item.kind in ("yes_no", "choice"):
            answers[item.key] = rng.choice(item.options).code
        elif item.special and rng.random() < 0.2:
            answers[f"{item.key}#special"] = rng.choice(item.special).code
        else:
            value = rng.randint(0, 8) + (
                0 if item.whole else rng.choice([0, 0, 0.5, 0.05, -0.05, 0.01, -0.01])
            )
            value = min(max(value, 0), 8)
            if item.other_units and rng.random() < 0.5:
                answers[f"{item.key}#unit"], value = "°F", value * 9 / 5 + 32
            answers[item.key] = f"{value:.4f}".rstrip("0").rstrip(".")
    return answers


def _points(rng):
    return rng.choice([0, 1, 2, 3, 5, -1, -2, 1.5, 0.1, 0.2, -0.7])


def _ranges(rng):
    edges = sorted(rng.sample(range(1, 8), rng.randint(1, 3)))
    levels = [{rng.choice(["below", "up_to"]): edge, "points": _points(rng)} for edge in edges]
    return [*levels, {"points": _points(rng)}]


def _condition(rng, earlier, depth=0):
    if depth < 2 and rng.random() < 0.3:
        return {rng.choice(["any", "all"]): [_condition(rng, earlier, depth + 1) for _ in range(2)]}
    item = rng.choice(earlier)
    if item["kind"] == "text":
        test = rng.choice(
            [{"has_link": True}, {"keywords": ["free money"]}, {"mail_domains": ["example.com"]}]
        )
    elif item["kind"] == "yes_no":
        test = {"is": rng.choice(["yes", "no"])}
    elif item["kind"] == "choice":
        test = {"is": rng.sample(["a", "b", "c"], rng.randint(1, 2))}
    else:
        test = {rng.choice(["above", "at_least", "below", "up_to"]): rng.randint(1, 7)}
    return {"item": item["key"], **test}


def _item(rng, key, earlier, text):
    kind = rng.choice(
        ["yes_no", "yes_no", "choice", "ranges", "ranges", "per_unit", "number", *["text"] * text]
    )
    item = {"key": key, "label": f"Item {key}", "kind": kind}
    if earlier and rng.random() < 0.25:
        item["when"] = _condition(rng, earlier)
    if kind == "yes_no":
        item |= {"points": _points(rng)} if rng.random() < 0.85 else {"scored": False}
        if earlier and rng.random() < 0.4:
            return item | {"yes_if": _condition(rng, earlier)}
    elif kind == "choice":
        item["levels"] = [{"code": code, "label": f"Level {code}", "points": _points(rng)} for code in "abc"]
    elif kind == "text":
        return item
    else:
        item["valid"] = [0, 8]
        other = {"unit": "°F", "offset": -32, "times": 5, "over": 9}
        exact = [{"whole": True}, {"decimals": 1}, {"decimals": 1, "unit": "°C", "other_units": [other]}]
        item |= rng.choice(exact if kind == "per_unit" else [*exact, {}])
    if kind == "ranges":
        item["levels"] = _ranges(rng)
        if earlier and rng.random() < 0.3:
            item["variants"] = [{"when": _condition(rng, earlier), "levels": _ranges(rng)}]
    if kind == "per_unit":
        item |= {"points": _points(rng), "counts": [rng.randint(0, 2), 5], "full_range": rng.random() < 0.5}
    if rng.random() < 0.15:
        item["special"] = [{"code": "untestable", "label": "Not assessable", "withholds": True}]
    elif rng.random() < 0.15 and kind != "number" and item.get("scored", True):
        item["special"] = [{"code": "unknown", "label": "Unknown", "points": _points(rng)}]
    return item
