"""Checking and correcting a card on outcomes in a notebook."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from scoring.cases.table import Cases, Matching, read_outcome
from scoring.library import mark_if_adapted
from scoring.notebook.cards import CardSource
from scoring.notebook.cases import cases_of, no_event_of
from scoring.recalibration import run as recalibration
from scoring.tables import Reading
from scoring.validation import run as validation
from scoring.validation.study import Recalibration, Report, Settings, Study, outcome_name


def validate(
    card: CardSource,
    data: Any,
    outcome: str,
    *,
    event: Any = None,
    no_event: Sequence[Any] = (),
    subgroups: Sequence[str] = (),
    date: str | None = None,
    matching: Matching | None = None,
    reading: Reading | None = None,
    **settings: Any,
) -> Report:
    """How well the card predicts the column `outcome`. `.result` is what `weighin validate --json` prints.

    Further keywords are `label`, and those of `Settings`, such as `wanted`, `population_rate` and `seed`.
    """
    cases = cases_of(card, data, matching, reading)
    table = cases.table
    study = replace(
        _study(cases, outcome, event, no_event),
        groups={table.column(name): table.texts(name).to_numpy() for name in subgroups},
        time=table.moments(date).to_numpy() if date else None,
    )
    return validation.validate(cases.program.card, study, _settings(cases, outcome, event, **settings))


def recalibrate(
    card: CardSource,
    data: Any,
    outcome: str,
    *,
    method: str = "anchored",
    decisions: Mapping[str, str] | None = None,
    event: Any = None,
    no_event: Sequence[Any] = (),
    matching: Matching | None = None,
    reading: Reading | None = None,
    **settings: Any,
) -> Recalibration:
    """`.card` is the method's card, and `.result["verdict"]` says whether to take it. See `validate`."""
    cases = cases_of(card, data, matching, reading)
    study, chosen = _study(cases, outcome, event, no_event), _settings(cases, outcome, event, **settings)
    done = recalibration.recalibrate(cases.program.card, study, chosen, method, dict(decisions or {}))
    return replace(
        done, card=mark_if_adapted(done.card), link_card=done.link_card and mark_if_adapted(done.link_card)
    )


def _study(cases: Cases, outcome: str, event: Any, no_event: Sequence[Any]) -> Study:
    if cases.program.card.estimate:
        values = cases.table.numbers(outcome)
    else:
        values = read_outcome(
            cases.table, outcome, event, no_event_of(cases.table, outcome, event, no_event)
        ).values
    return Study(cases.answers, values, {"An answer cannot be read": cases.refused_by_reader})


def _settings(cases: Cases, outcome: str, event: Any, label: str = "", **settings: Any) -> Settings:
    named = outcome_name(cases.program.card, outcome, event, wanted=settings.get("wanted", False))
    return Settings(outcome=label or named, **settings)
