"""The words of a text column that separate the outcomes best, gathered into keyword items."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scoring.derivation.banding import Rules
from scoring.derivation.columns import Texts
from scoring.numbers import Floats
from scoring.stats.patterns import sum_by

LEAST_CASES = 5
MOST_WORDS = 12
GROUPS_EACH_WAY = 3
SHORTLIST = 40


@dataclass(frozen=True, slots=True)
class Word:
    at: int  # its place in the column's vocabulary
    text: str
    n: float
    mean: float
    raises: bool
    clear: bool  # it stands out from chance, allowing for the number of words tried


def rank_words(column: Texts, n: Floats, total: Floats, rules: Rules) -> list[Word]:
    """The most telling words, the best first. `n` and `total` are per distinct text."""
    size = len(column.vocabulary)
    word_n = sum_by(column.word, n[column.holder], size)
    word_total = sum_by(column.word, total[column.holder], size)
    common = np.flatnonzero(np.minimum(word_n, n.sum() - word_n) >= LEAST_CASES)
    gains = _gain(word_n[common], word_total[common], n, total, rules)
    # Of words that always come together, the longest is likeliest to carry the meaning.
    lengths = np.array([len(column.vocabulary[at]) for at in common.tolist()])
    best = np.lexsort((-lengths, -gains.round(9)))[: 2 * SHORTLIST]
    means = word_total / np.maximum(word_n, 1)
    return [
        Word(
            at,
            column.vocabulary[at],
            word_n[at],
            means[at],
            means[at] > rules.mean,
            gain > chance_gain(len(common)),
        )
        for at, gain in zip(common[best].tolist(), gains[best].tolist(), strict=True)
    ]


def chance_gain(tries: int) -> float:
    """A log-likelihood gain that the best of this many useless words reaches about one time in twenty."""
    return float(np.log(max(tries, 1)) + 1.5)


def group_words(
    column: Texts, n: Floats, total: Floats, rules: Rules
) -> list[tuple[tuple[str, ...], NDArray[np.bool_]]]:
    """Lists of words for "has any of", each with the texts that have one. The most telling comes first."""
    ranked = [word for word in rank_words(column, n, total, rules) if word.clear]
    groups = []
    for raises in (True, False):
        left = {w.text: column.holding(w.at) for w in [w for w in ranked if w.raises == raises][:SHORTLIST]}
        for _ in range(GROUPS_EACH_WAY):
            words: list[str] = []
            has, gain = np.zeros(len(n), bool), 0.0
            while left and len(words) < MOST_WORDS:
                fresh = [texts[~has[texts]] for texts in left.values()]
                more_n, more_total = np.array([(n[texts].sum(), total[texts].sum()) for texts in fresh]).T
                gains = _gain(n[has].sum() + more_n, total[has].sum() + more_total, n, total, rules)
                if gains.max() < gain + 2:
                    break
                words.append(list(left)[gains.argmax()])
                has[left.pop(words[-1])] = True
                gain = gains.max()
            if words:
                groups.append((gain, tuple(words), has))
    return [(words, has) for _, words, has in sorted(groups, key=lambda group: -group[0])]


def _gain(part_n: Floats, part_total: Floats, n: Floats, total: Floats, rules: Rules) -> Floats:
    rest = rules.fit(n.sum() - part_n, total.sum() - part_total)
    return np.where(
        part_n < n.sum(), rules.fit(part_n, part_total) + rest - rules.fit(n.sum(), total.sum()), 0
    )
