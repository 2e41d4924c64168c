"""Which items belong: each item's verdict and distribution, and how firm the verdicts are."""

import dataclasses
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from scoring.errors import BadInput
from scoring.numbers import show
from scoring.panel.ballots import (
    FEWEST_UNNAMED,
    MOST_DISPUTED,
    UNABLE,
    Ratings,
    expert_weights,
    weights_identify,
)
from scoring.panel.concordance import Concordance, kendalls_w
from scoring.panel.groups import OTHERS, shown_as
from scoring.panel.rules import QUANTILE_TYPES, Rule, Verdict, quantile, rand

_SKIPPED = -1
_THRESHOLDS = (50, 60, 70, 75, 80, 90)


@dataclass(frozen=True)
class GroupCounts:
    label: str
    n: int
    unable: int
    counts: tuple[int, ...]
    median: float | None


@dataclass(frozen=True)
class ItemConsensus:
    key: str
    label: str
    n: int = 0  # the denominator of the shares, in heads
    unable: int = 0
    median: float | None = None
    q1: float | None = None
    q3: float | None = None
    share: float | None = None
    low_share: float | None = None
    verdict: Verdict = "undecided"
    ipr: float | None = None
    ipras: float | None = None
    disagreement: bool | None = None
    counts: tuple[int, ...] = ()  # how many gave 1, 2, …
    groups: tuple[GroupCounts, ...] = ()
    withheld: bool = False  # too few answered it for their answers to stay unnamed


@dataclass(frozen=True)
class Alternative:
    """What another rule would have given."""

    label: str
    accepted: int
    changed: tuple[str, ...]


@dataclass(frozen=True)
class Consensus:
    rule: Rule
    experts: int
    items: tuple[ItemConsensus, ...]
    concordance: Concordance | None
    alternatives: tuple[Alternative, ...]
    without_one: int  # how many verdicts would change if some one expert were left out
    most_disputed: tuple[str, ...]


def consensus(
    items: Mapping[str, str], ratings: Sequence[Ratings], rule: Rule, *, named: bool = False
) -> Consensus:
    """The verdicts on `items` (key -> label). Experts' weights count in share rules; RAND/UCLA counts heads.

    Unless the ratings are `named`, an item that fewer than three answered is withheld.
    """
    codes = _codes(items, ratings, rule.scale)
    answered = (codes != _SKIPPED).any(axis=1)
    codes, ratings = codes[answered], [each for each, kept in zip(ratings, answered, strict=True) if kept]
    weights = _whole_weights(ratings)
    voices = sorted({(each.group, weight) for each, weight in zip(ratings, weights, strict=True)})
    position = {voice: at for at, voice in enumerate(voices)}
    voice_of = np.array(
        [position[each.group, w] for each, w in zip(ratings, weights, strict=True)], dtype=int
    )
    columns = [_Answers(column, voice_of, voices, rule.scale, named) for column in codes.T]
    results = tuple(
        answers.result(key, label, rule) for answers, (key, label) in zip(columns, items.items(), strict=True)
    )
    alternatives = []
    # Verdicts at many thresholds would bracket a weighted share that is not shown.
    telling = not named and weights_identify(expert_weights(ratings))
    for label, other in (
        () if telling else _other_rules(rule, grouped=any(result.groups for result in results))
    ):
        verdicts = [answers.verdict(other) for answers in columns]
        changed = (was.label for was, now in zip(results, verdicts, strict=True) if was.verdict != now)
        alternatives.append(Alternative(label, verdicts.count("in"), tuple(changed)))
    disputed = sorted((result for result in results if _variance(result)), key=_variance, reverse=True)
    return Consensus(
        rule, len(ratings), results, kendalls_w(np.where(codes > 0, codes, np.nan)), tuple(alternatives),
        sum(answers.hangs_on_one(rule) for answers in columns),
        tuple(result.key for result in disputed[:MOST_DISPUTED]),
    )  # fmt: skip


class _Answers:
    """One item's answers, counted under the label of each group that may be shown."""

    def __init__(
        self,
        codes: NDArray[np.int_],
        voice_of: NDArray[np.int_],
        voices: list[tuple[str, int]],
        scale: int,
        named: bool,
    ) -> None:
        given = codes != _SKIPPED
        cells, sizes = np.unique(voice_of[given] * (scale + 1) + codes[given], return_counts=True)
        answers = [
            (*voices[cell // (scale + 1)], cell % (scale + 1), size)
            for cell, size in zip(cells.tolist(), sizes.tolist(), strict=True)
        ]
        by_group: Counter[str] = Counter()
        for group, _, _, size in answers:
            by_group[group] += size
        self.withheld = not named and 0 < by_group.total() < FEWEST_UNNAMED
        labels = shown_as(by_group)
        # By label, with None for the whole panel: "cannot judge", then each rating.
        self.heads: dict[str | None, list[int]] = {
            label: [0] * (scale + 1) for label in (None, *labels.values())
        }
        self.weighted = {label: [0] * (scale + 1) for label in self.heads}
        self.heaviest: dict[tuple[str, int], int] = {}
        for group, weight, code, size in [] if self.withheld else answers:
            for label in (None, labels[group]):
                self.heads[label][code] += size
                self.weighted[label][code] += size * weight
            self.heaviest[labels[group], code] = max(weight, self.heaviest.get((labels[group], code), 0))
        weights = np.repeat([float(answer[1]) for answer in answers], sizes)
        self.shown = self.heads if not named and weights_identify(weights) else self.weighted

    def verdict(self, rule: Rule) -> Verdict:
        return _agreed({rule.verdict(counts) for counts in self._judged(rule).values()})

    def hangs_on_one(self, rule: Rule) -> bool:
        judged = self._judged(rule)
        verdicts = {label: rule.verdict(counts) for label, counts in judged.items()}
        tally = Counter(verdicts.values())
        for (label, code), weight in self.heaviest.items():
            own = label if label in judged else None
            counts = judged[own].copy()
            counts[code] -= 1 if rule.kind == "rand" else weight
            if (verdict := rule.verdict(counts)) != verdicts[own]:
                others = tally - Counter([verdicts[own]])
                if _agreed({verdict, *others}) != _agreed(set(tally)):
                    return True
        return False

    def result(self, key: str, label: str, rule: Rule) -> ItemConsensus:
        unable, *counts = heads = self.heads[None]
        result = ItemConsensus(
            key, label, rule.tallies(heads)[2], unable, counts=tuple(counts), withheld=self.withheld
        )
        agree, oppose, total = rule.tallies((self.heads if rule.kind == "rand" else self.shown)[None])
        if total:
            result = dataclasses.replace(result, share=agree / total, low_share=oppose / total)
        if not any(counts):
            return result
        ipr, ipras, disagreement = rand(counts, rule.quantile)[1:] if rule.scale == 9 else (None, None, None)
        q1, q3 = (quantile(counts, percent, rule.quantile) for percent in (25, 75))
        return dataclasses.replace(
            result, median=quantile(counts, 50), q1=q1, q3=q3, verdict=self.verdict(rule),
            ipr=ipr, ipras=ipras, disagreement=disagreement, groups=self._groups(rule),
        )  # fmt: skip

    def _judged(self, rule: Rule) -> dict[str | None, list[int]]:
        """The counts that must each pass the rule. A group of which nobody rated the item has no say."""
        counts = self.heads if rule.kind == "rand" else self.weighted
        groups = {label: own for label, own in counts.items() if label is not None and any(own[1:])}
        return dict(groups.items()) if rule.every_group and groups else {None: counts[None]}

    def _groups(self, rule: Rule) -> tuple[GroupCounts, ...]:
        labels = sorted(filter(None, self.heads), key=lambda label: (label == OTHERS, label))
        return tuple(
            GroupCounts(
                label,
                rule.tallies(own)[2],
                own[0],
                tuple(own[1:]),
                quantile(own[1:], 50) if any(own[1:]) else None,
            )
            for label in labels
            if len(labels) > 1 and (own := self.heads[label])
        )


def _agreed(verdicts: set[Verdict]) -> Verdict:
    return next(iter(verdicts)) if len(verdicts) == 1 else "undecided"


def _codes(items: Mapping[str, str], ratings: Sequence[Ratings], scale: int) -> NDArray[np.int_]:
    """Experts × items: the rating, 0 for "cannot judge", or `_SKIPPED`."""
    known = {None: _SKIPPED, UNABLE: 0} | {rating: rating for rating in range(1, scale + 1)}
    try:
        rows = [[known[each.answers.get(key)] for key in items] for each in ratings]
    except KeyError as error:
        raise BadInput(f"“{error.args[0]}” is not a rating on a scale of 1–{scale}.") from None
    return np.array(rows, dtype=int).reshape(len(ratings), len(items))


def _whole_weights(ratings: Sequence[Ratings]) -> list[int]:
    """Whole numbers in proportion to the experts' weights, so that three thirds make exactly one."""
    weights = expert_weights(ratings).tolist()
    exact = {weight: Fraction(weight).limit_denominator(10**6) for weight in set(weights)}
    common = math.lcm(*(fraction.denominator for fraction in exact.values()))
    whole = {weight: int(fraction * common) for weight, fraction in exact.items()}
    return [whole[weight] for weight in weights]


def _other_rules(rule: Rule, *, grouped: bool) -> Iterator[tuple[str, Rule]]:
    replace = dataclasses.replace
    if rule.kind == "rand":
        for kind in QUANTILE_TYPES:
            if kind != rule.quantile:
                yield f"Type {kind} quantiles", replace(rule, quantile=kind)
        yield "The 70/15 rule", replace(rule, kind="share", threshold=70, oppose_limit=15, out_at_most=None)
    else:
        for threshold in _THRESHOLDS:
            if threshold != rule.threshold and threshold > (rule.out_at_most or 0):
                yield f"A threshold of {show(threshold)}%", replace(rule, threshold=threshold)
        counted = "left out of" if rule.count_unable else "counted in"
        yield f"“Cannot judge” {counted} the denominator", replace(rule, count_unable=not rule.count_unable)
        if (rule.scale, *rule.agree) == (9, 7, 9):
            yield "The RAND/UCLA rule", replace(rule, kind="rand")
    if grouped:
        label = "The panel as a whole" if rule.every_group else "Agreement needed in every group"
        yield label, replace(rule, every_group=not rule.every_group)


def _variance(result: ItemConsensus) -> float:
    size = sum(result.counts)
    first, second = (sum(n * rating**power for rating, n in enumerate(result.counts)) for power in (1, 2))
    return (size * second - first**2) / size**2 if size else 0
