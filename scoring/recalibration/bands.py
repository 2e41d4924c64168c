"""Bands for new points: edges at the risks where the old edges stood."""

import math

import numpy as np

from scoring.card import Band
from scoring.numbers import Floats
from scoring.validation.accuracy import fitted_link
from scoring.validation.cohort import Cohort
from scoring.validation.study import Result


def matching_bands(cohort: Cohort, totals: Floats, link: Floats) -> list[Band]:
    """`totals` are the cases' new ones, and `link` their intercept and slope on the sample's own scale."""
    bands = cohort.card.bands
    old = fitted_link(cohort)
    position = cohort.program.at(cohort.by_total.x)["band"] if bands else np.zeros(0)
    edges = []
    for index, band in enumerate(bands[:-1]):
        if old and old["slope"] * cohort.sign > 0 and old["slope_p"] < 0.05 and link[1]:
            log_odds = old["sample_intercept"] + old["slope"] * _between_totals(cohort, band)
            edge = (log_odds - link[0]) / link[1]
        else:
            # The old total says nothing about risk, so the bands keep their shares of the cases.
            edge = np.quantile(totals, cohort.by_total.n[position <= index].sum() / len(totals))
        edges.append(math.ceil(edge))
    # Every band keeps at least one whole total between 0 and 100.
    for index, edge in enumerate(edges):
        edges[index] = min(max(edge, edges[index - 1] + 1 if index else 1), 101 - len(edges) + index)
    return [
        Band(label=band.label, advice=band.advice, below=edge)
        for band, edge in zip(bands, [*edges, None], strict=False)
    ]


def _between_totals(cohort: Cohort, band: Band) -> float:
    """Where an edge really lies: “up to 3” cuts at 3.5 among whole totals, and at 3.25 among halves."""
    edge, totals = float(band.edge or 0), cohort.by_total.x
    inside = totals < edge if band.below is not None else totals <= edge
    hundredths = np.round(100 * np.diff(totals), 6)
    if (hundredths % 1 == 0).all() and inside.any() and not inside.all():
        step = np.gcd.reduce(hundredths.astype(np.int64)) / 100
        steps = round((edge - totals[0]) / step, 6)
        last = math.ceil(steps) - 1 if band.below is not None else math.floor(steps)
        return totals[0] + (last + 0.5) * step
    return edge


def band_moves(cohort: Cohort, new: Cohort) -> Result | None:
    """How many cases go from each old band to each new one."""
    if not (bands := new.card.bands):
        return None
    before, after = (each.program.at(each.totals)["band"].astype(np.intp) for each in (cohort, new))
    worse = 1 if cohort.card.higher_is == "worse" else -1
    return {
        "edges": [band.edge for band in bands[:-1]],
        "moved": int((before != after).sum()),
        "to_milder": int((worse * after < worse * before).sum()),
        "table": np.bincount(before * len(bands) + after, minlength=len(bands) ** 2).reshape(len(bands), -1),
    }
