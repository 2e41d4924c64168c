"""Merging and splitting bands by hand. Each edit gives the column's new choices."""

from typing import Any

import numpy as np

from scoring.derivation.banding import best_cut
from scoring.derivation.columns import Numbers
from scoring.derivation.terms import Sample, Term
from scoring.errors import BadInput


def merged(term: Term, band: int) -> dict[str, Any]:
    """This band and the next as one."""
    if not 0 <= band < term.size - 1:
        raise BadInput("That band has no next one to merge with.")
    if isinstance(term.column, Numbers):
        return {"edges": term.edges[:band] + term.edges[band + 1 :]}
    groups = term.groups
    return {"groups": [*groups[:band], sorted(groups[band] + groups[band + 1]), *groups[band + 2 :]]}


def split(term: Term, band: int, sample: Sample) -> dict[str, Any]:
    """This band in two, cut where the outcomes differ most."""
    if not 0 <= band < term.size:
        raise BadInput("There is no such band.")
    column, inside = term.column, term.bands(slice(None)) == band
    if isinstance(column, Numbers):
        fine = Numbers.of(column.name, column.values[inside])
        cut = best_cut(*fine.count(slice(None), sample.outcome[inside]), fine.liking, sample.rules)
        if cut:
            return {"edges": sorted([*term.edges, float(fine.edges[cut - 1])])}
    else:
        cells = np.flatnonzero(term.band_of[: column.size] == band)
        n, total = (each[cells] for each in column.count(slice(None), sample.outcome))
        order = np.argsort(sample.rules.level(n, total), kind="stable")
        if cut := best_cut(n[order], total[order], None, sample.rules):
            groups = term.groups
            halves = [[groups[band][at] for at in sorted(half)] for half in (order[:cut], order[cut:])]
            return {"groups": [*groups[:band], *halves, *groups[band + 1 :]]}
    raise BadInput("All the cases in that band have the same value, so it cannot be split.")
