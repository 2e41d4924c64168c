"""An independent reading of the card file, one case at a time and in exact fractions."""

import math
import re
from fractions import Fraction


def exact(number):
    return Fraction(str(number))


def rounded(value, places=0):
    size = Fraction(math.floor(abs(value) * 10**places + Fraction(1, 2)), 10**places)
    return size if value >= 0 else -size


def pick(levels, value):
    for level in levels:
        if "below" in level and value < exact(level["below"]):
            return level
        if "up_to" in level and value <= exact(level["up_to"]):
            return level
    return levels[-1]


class Case:
    """Every asked item must be answered."""

    def __init__(self, card, typed):
        self.card, self.typed = card, typed
        self.items = {item["key"]: item for item in card["items"]}

    def answer(self, key):
        item = self.items[key]
        if "when" in item and not self.holds(item["when"]):
            return None
        if "yes_if" in item:
            return "yes" if self.holds(item["yes_if"]) else "no"
        if item["kind"] in ("yes_no", "choice", "text"):
            return self.typed[key]
        if f"{key}#special" in self.typed:
            return self.typed[f"{key}#special"]
        value = exact(self.typed[key])
        if self.typed.get(f"{key}#unit") == "°F":
            value = (value - 32) * 5 / 9
        return rounded(value, item["decimals"]) if "decimals" in item else value

    def holds(self, test):
        if "item" not in test:
            return (any if "any" in test else all)(map(self.holds, test.get("any") or test["all"]))
        answer = self.answer(test["item"])
        if answer is None:
            return False
        if "is" in test:
            return answer in test["is"]
        if "has_link" in test:
            return bool(re.search(r"https?://|www\.", answer))
        if "keywords" in test:
            return any(re.search(rf"\b{word}\b", answer, re.IGNORECASE) for word in test["keywords"])
        if "mail_domains" in test:
            return any(found in test["mail_domains"] for found in re.findall(r"@(\w+(?:\.\w+)+)", answer))
        return not isinstance(answer, str) and (
            answer > test.get("above", -math.inf)
            and answer >= test.get("at_least", -math.inf)
            and answer < test.get("below", math.inf)
            and answer <= test.get("up_to", math.inf)
        )

    def points(self, item):
        answer = self.answer(item["key"])
        if answer is None or item["kind"] in ("text", "number") or item.get("scored") is False:
            return 0
        for level in [*item.get("special", []), *item.get("levels", [])]:
            if level.get("code") == answer:
                return exact(level["points"])
        if item["kind"] == "yes_no":
            return exact(item["points"]) * (answer == "yes")
        if item["kind"] == "ranges":
            scale = next((each for each in item.get("variants", []) if self.holds(each["when"])), item)
            return exact(pick(scale["levels"], answer)["points"])
        low, high = map(exact, item["counts"])
        held = min(max(answer, low), high)
        return exact(item["points"]) * ((held - low) / (high - low) if item.get("full_range") else held)

    def total(self):
        if any(self.answer(key) == "untestable" for key in self.items):
            return None
        total = exact(self.card.get("start", 0)) + sum(map(self.points, self.items.values()))
        if "clamp" in self.card:
            total = min(max(total, exact(self.card["clamp"][0])), exact(self.card["clamp"][1]))
        return total
