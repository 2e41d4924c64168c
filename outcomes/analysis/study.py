"""A table and its set-up become the arrays that the statistics take."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from checklists.models import Scorecard
from outcomes.analysis.rows import BY_DESIGN, set_aside
from outcomes.analysis.setup import Setup, shown
from outcomes.datasets import snapshot
from outcomes.datasets.events import outcome_values
from outcomes.models import Run, Source
from scoring.card import Card, Numeric
from scoring.cases.columns import read_columns
from scoring.cases.matching import Matching, match_columns, require_columns, still_fitting, unmatched
from scoring.numbers import Floats
from scoring.program import Program
from scoring.tables import Table, read_table
from scoring.validation.study import Rival, Study, rival_card


def as_set_up(table: Table, reading: dict[str, Any]) -> Table:
    """The table with other missing codes, decimal mark or order of dates."""
    return read_table(table, reading=replace(table.reading, **reading))


def bare_study(program: Program, table: Table, setup: Setup, outcome: Floats) -> Study:
    """Enough to tell which rows can be used."""
    matching = match_columns(program, table, Matching(**setup.matching))
    require_columns(program, table, matching)
    moments = table.moments(setup.date_column) if setup.date_column else None
    in_order = np.arange(len(table)) if setup.in_time_order else None
    return Study(
        read_columns(program, table, matching).answers,
        outcome,
        left_out=set_aside(table, setup, moments),
        by_design=BY_DESIGN,
        time=in_order if moments is None else moments.to_numpy(),
    )


def study_of(run: Run, program: Program) -> tuple[Study, NDArray[np.int64]]:
    """The run's study, and each row's line in its file."""
    setup = Setup(**run.settings)
    table = as_set_up(run.data.table(), setup.reading)
    earlier = run.checklist.scorecards.filter(version__in=setup.rival_versions).order_by("-version")
    # Assessments carry their units, but an uploaded column is taken to be in those of the card being checked.
    is_own = run.data.source == Source.ASSESSMENTS
    comparable = [each for each in earlier if is_own or _same_units(each.card, program.card)]
    rivals = [rival for each in comparable if (rival := _earlier_version(each, table, setup))]
    if is_own:
        rivals += _clinicians(table, setup, program.card)
    if setup.rival_column:
        rivals.append(Rival(shown(setup.rival_column), table.numbers(setup.rival_column)))
    is_number = bool(program.card.estimate)
    outcome = outcome_values(table, setup.outcome_column, setup.event, setup.no_event, is_number=is_number)
    study = replace(
        bare_study(program, table, setup, outcome),
        groups={
            shown(name): table.texts(name).fill_null(_("Not given")).to_numpy()
            for name in setup.group_columns
        },
        rivals=rivals,
        ids=table.texts(setup.reference_column).to_numpy() if setup.reference_column else None,
    )
    return study, table.lines


def _same_units(one: Card, other: Card) -> bool:
    units = {item.key: item.unit for item in one.items if isinstance(item, Numeric)}
    return all(
        units.get(item.key, item.unit) == item.unit for item in other.items if isinstance(item, Numeric)
    )


def _earlier_version(scorecard: Scorecard, table: Table, setup: Setup) -> Rival | None:
    """None if the table lacks a column that it needs."""
    program = scorecard.program
    given = still_fitting(program, table, Matching(**setup.matching))
    if unmatched(program, matching := match_columns(program, table, given)):
        return None
    return rival_card(
        str(scorecard), program.card, read_columns(program, table, matching).answers, setup.wanted
    )


def _clinicians(table: Table, setup: Setup, card: Card) -> Iterator[Rival]:
    if not np.isnan(own := table.numbers(snapshot.OWN_ESTIMATE)).all():
        name = _("Clinicians’ own estimates")
        yield Rival(name, own) if card.estimate else Rival(name, 1 - own if setup.wanted else own, "risk")
    before, after = table.numbers(snapshot.BAND_SHOWN), table.numbers(snapshot.BAND_CHOSEN)
    if not card.estimate and not np.array_equal(before, after, equal_nan=True):
        # Bands are coarser than totals, so the overrides are fairly judged only beside the bands as shown.
        sign = -1 if setup.wanted else 1
        yield Rival(_("Bands as shown"), sign * before)
        yield Rival(_("Bands after clinicians’ overrides"), sign * after)
