"""Trade-off questions: "which of these two cases is at higher risk?", each chosen to teach the most.

Nothing is kept between questions but the answers, each {"question": its code, "choice": one of `CHOICES`}.
Two cases differ in two or three swings. Swings are independent, so every case is a possible one.
"""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from scoring.errors import BadInput
from scoring.numbers import Floats
from scoring.panel.ballots import Ballot
from scoring.panel.belief import Belief, fit
from scoring.panel.swings import Middle, Swing, Weighing

CHOICES = ("left", "right", "equal")
FEWEST_SWINGS = 3
MOST_STEPS = 60
# Questions end when every level is known to this many points (one standard deviation).
PRECISE = 2.0
_MOST_CHECKS = 48
_CANDIDATES = 6000
_MOST_MOVES = 150
_CODE = re.compile(r"([0-9]{1,3})-([0-9]{1,3})-([0-9]{1,3})")

Answers: TypeAlias = Sequence[Mapping[str, str]]
# A swing's position on the card, and its level in the left case and in the right one.
Contrast: TypeAlias = tuple[int, int, int]


@dataclass(frozen=True)
class Row:
    label: str
    left: str
    right: str


@dataclass(frozen=True)
class Question:
    code: str
    rows: tuple[Row, ...]
    progress: float  # an estimate, on 0–1


def check_suitable(weighing: Weighing) -> None:
    if len(weighing.swings) < FEWEST_SWINGS:
        raise BadInput(f"Trade-offs need at least {FEWEST_SWINGS} items to weigh. Use swing weighting.")
    if (steps := sum(len(_rungs(swing)) + 1 for swing in weighing.swings)) > MOST_STEPS:
        raise BadInput(
            f"This checklist has {steps} steps between levels, and trade-offs would take too many questions "
            f"for more than {MOST_STEPS}. Use swing weighting."
        )


def check_answer(weighing: Weighing, code: str, choice: str, skip: Set[str] = frozenset()) -> None:
    if choice not in CHOICES or any(
        weighing.swings[at].key in skip for at, _, _ in contrasts(weighing, code)
    ):
        raise BadInput("That is not an answer to this question.")


def contrasts(weighing: Weighing, code: str) -> list[Contrast]:
    """What a question's code stands for. Levels count from the swing's low end, leaving out special ones."""
    parts = [_CODE.fullmatch(part) for part in code.split(".", 3)]
    found = [(int(part[1]), int(part[2]), int(part[3])) for part in parts if part]
    swings = weighing.swings
    if not (
        len({at for at, _, _ in found}) == len(parts) <= 3
        and {np.sign(left - right) for _, left, right in found} == {-1, 1}
        and all(at < len(swings) and max(levels) < len(_rungs(swings[at])) + 2 for at, *levels in found)
    ):
        raise BadInput("That is not a question of this round.")
    return found


def next_question(
    weighing: Weighing, answers: Answers, seed: int, skip: Set[str] = frozenset(), *, precise: float = PRECISE
) -> Question | None:
    """The question expected to teach most, or None once the points are precise enough."""
    check_suitable(weighing)
    ladder = _Ladder(weighing, skip)
    if len(ladder.steps) < 2:
        return None
    belief = ladder.belief(answers)
    left = _doubt(belief, ladder.levels)
    most = 20 + 3 * sum(ladder.steps)
    # Until each step has been tried a few times, the belief understates its doubt about the largest items.
    fewest = sum(ladder.steps) + min(2 * sum(ladder.steps), _MOST_CHECKS)
    if len(answers) >= most or (left <= precise and len(answers) >= fewest):
        return None
    rng = np.random.default_rng([seed % 2**64, len(answers)])
    asked = {answer["question"] for answer in answers}
    for found in ladder.best_first(belief, rng):
        codes = [_code(found), _code([(at, right, left) for at, left, right in found])]
        if asked.isdisjoint(codes):
            code = codes[rng.integers(2)]
            # Each answer takes roughly the same share off the doubt that is left.
            to_come = max(
                1,
                fewest - len(answers),
                1.6 * sum(ladder.steps) * np.log(left / max(precise, 0.1)),
            )
            progress = len(answers) / min(most, len(answers) + to_come)
            return Question(code, _rows(weighing, code), round(float(progress), 2))
    return None


def to_ballot(weighing: Weighing, answers: Answers, skip: Set[str] = frozenset()) -> Ballot:
    """The expert's expected points. Special answers, whose order is not given, are left unplaced."""
    ladder = _Ladder(weighing, skip)
    weights: dict[str, float | None] = dict.fromkeys(swing.key for swing in weighing.swings)
    middles: dict[str, float] = {}
    if len(ladder.steps) < 2:
        return Ballot(weights, recused=True)
    steps = ladder.belief(answers).mean.clip(min=1e-3)
    for at, first in ladder.first.items():
        swing = weighing.swings[at]
        heights = np.cumsum(steps[first : first + len(_rungs(swing)) + 1]).tolist()
        weights[swing.key] = round(heights[-1], 3)
        middles |= {
            m.key: round(100 * h / heights[-1], 3) for m, h in zip(_rungs(swing), heights, strict=False)
        }
    return Ballot(weights, middles, recused=None in weights.values())


class _Ladder:
    """The steps between neighbouring levels of the swings that one expert is asked about."""

    def __init__(self, weighing: Weighing, skip: Set[str]) -> None:
        self.weighing = weighing
        sizes = {
            at: len(_rungs(swing)) + 1 for at, swing in enumerate(weighing.swings) if swing.key not in skip
        }
        self.steps = list(sizes.values())
        self.first = dict(zip(sizes, itertools.accumulate([0, *self.steps]), strict=False))
        self.moves = [
            (at, high, low)
            for at, size in sizes.items()
            for low, high in itertools.combinations(range(size + 1), 2)
        ]
        self.levels = self.sums([[move] for move in self.moves if move[2] == 0])

    def sums(self, questions: Sequence[Sequence[Contrast]]) -> Floats:
        """Questions × steps: the steps that add up to the left case's points less the right one's."""
        rows = np.zeros((len(questions), sum(self.steps)))
        for row, question in zip(rows, questions, strict=True):
            for at, left, right in question:
                row[self.first[at] + min(left, right) : self.first[at] + max(left, right)] = (
                    1 if left > right else -1
                )
        return rows

    def belief(self, answers: Answers) -> Belief:
        given = [(contrasts(self.weighing, answer["question"]), answer["choice"]) for answer in answers]
        # A recusal that came later takes the answers about that item with it.
        given = [(found, choice) for found, choice in given if all(at in self.first for at, _, _ in found)]
        riskier = 1 if self.weighing.card.higher_is == "worse" else -1
        signs = np.array([{"left": riskier, "right": -riskier, "equal": 0}[choice] for _, choice in given])
        rows = self.sums([found for found, _ in given])
        return fit(self.steps, (rows * signs[:, None])[signs != 0], rows[signs == 0])

    def best_first(self, belief: Belief, rng: np.random.Generator) -> Iterator[list[Contrast]]:
        """Comparisons of one move against one or two, by the expected fall in the variance of the levels."""
        moves = [self.moves[at] for at in rng.permutation(len(self.moves))[:_MOST_MOVES]]
        # The last move is none at all, which makes a comparison of one against one.
        none = len(moves)
        rows, swing = (
            self.sums([*([move] for move in moves), []]),
            np.array([*(move[0] for move in moves), -1]),
        )
        if none**3 <= _CANDIDATES:
            one, two, three = np.indices((none, none, none + 1)).reshape(3, -1)
        else:
            one, two, three = rng.integers(none, size=(3, _CANDIDATES))
            three[: _CANDIDATES // 4] = none
        apart = (swing[one] != swing[two]) & (swing[one] != swing[three]) & (swing[two] != swing[three])
        one, two, three = one[apart], two[apart], three[apart]

        def square(products: Floats) -> Floats:
            own = products.diagonal()
            crossed = products[two, three] - products[one, two] - products[one, three]
            return own[one] + own[two] + own[three] + 2 * crossed

        mean, moved = rows @ belief.mean, rows @ belief.covariance
        reach = moved @ self.levels.T
        gains = belief.gains(mean[one] - mean[two] - mean[three], square(moved @ rows.T)) * square(
            reach @ reach.T
        )
        # Two lines are easier to judge than three, so they win when nearly as useful.
        for at in np.argsort(-gains * np.where(three == none, 1.1, 1)):
            against = [moves[move] for move in (two[at], three[at]) if move != none]
            yield sorted([moves[one[at]], *((own, low, high) for own, high, low in against)])


def _rungs(swing: Swing) -> list[Middle]:
    return [middle for middle in swing.middles if not middle.special]


def _doubt(belief: Belief, levels: Floats) -> float:
    return float(np.sqrt(np.max(np.einsum("ij,ij->i", levels @ belief.covariance, levels))))


def _code(found: Sequence[Contrast]) -> str:
    return ".".join("-".join(map(str, contrast)) for contrast in found)


def _rows(weighing: Weighing, code: str) -> tuple[Row, ...]:
    rows = []
    for at, left, right in contrasts(weighing, code):
        swing = weighing.swings[at]
        words = [swing.low, *(middle.label for middle in _rungs(swing)), swing.high]
        rows.append(Row(swing.label, words[left], words[right]))
    return tuple(rows)
