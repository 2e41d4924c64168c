"""Which groups of experts may be shown apart."""

from collections.abc import Mapping

from scoring.panel.ballots import FEWEST_UNNAMED

OTHERS = "Other experts"


def shown_as(sizes: Mapping[str, int]) -> dict[str, str]:
    """Group -> the label that it is shown under, given how many of its experts answered.

    Small groups are merged, and with the next smallest if still too few. Every expert is then under a label
    with at least three, so no subtraction from the whole panel leaves fewer.
    """
    merged = {group for group, size in sizes.items() if size < FEWEST_UNNAMED or group in ("", OTHERS)}
    rest = sorted(sizes.keys() - merged, key=lambda group: (sizes[group], group))
    if rest and 0 < sum(sizes[group] for group in merged) < FEWEST_UNNAMED:
        merged.add(rest[0])
    return {group: OTHERS if group in merged else group for group in sizes}
