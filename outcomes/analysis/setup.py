"""Everything that the analyst settles about a data set. A run stores it, and the next one starts from it."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, Self

from django.utils import timezone
from django.utils.translation import gettext as _

from outcomes.datasets import snapshot
from outcomes.models import Counted, DataSet, Definition, Source
from scoring.program import Program
from scoring.validation.study import Settings


@dataclass(frozen=True)
class Setup:
    """Plain data. A column's name is empty where there is none."""

    outcome_column: str
    event: str | None = None
    no_event: list[str] = field(default_factory=list)
    # The fields of a `Matching`, and those of a `Reading` that can still change.
    matching: dict[str, Any] = field(default_factory=dict)
    reading: dict[str, Any] = field(default_factory=dict)

    outcome: str = "The outcome"
    wanted: bool = False
    guided_care: bool = False
    sampled: bool = False
    population_rate: float | None = None

    # Only the rows with one of these values in this column, or all but those.
    filter_column: str = ""
    filter_values: list[str] = field(default_factory=list)
    filter_excludes: bool = False
    reference_column: str = ""
    counted: str = Counted.FIRST.value
    date_column: str = ""
    in_time_order: bool = False
    # Dates, as 2026-03-31.
    first_day: str = ""
    last_day: str = ""
    last_day_due: str = ""

    group_columns: list[str] = field(default_factory=list)
    rival_column: str = ""
    rival_versions: list[int] = field(default_factory=list)
    boosting: bool = True

    method: str = "anchored"
    decisions: dict[str, str] = field(default_factory=dict)

    @classmethod
    def under(cls, definition: Definition, data: DataSet, **chosen: Any) -> Self:
        """The analyst's choices, with what follows from the outcome's definition."""
        # Outside cases had census dates of their own, so only a number of days applies to them.
        has_horizon = definition.horizon_days or (
            definition.horizon_date and data.source == Source.ASSESSMENTS
        )
        due = definition.last_day_due(timezone.localdate(data.created_at))
        chosen.setdefault("guided_care", definition.guided_care)
        return cls(
            outcome=str(definition),
            wanted=definition.wanted,
            counted=str(definition.counted),
            last_day_due=due.isoformat() if has_horizon and chosen.get("date_column") else "",
            **chosen,
        )

    @classmethod
    def of_assessments(cls, definition: Definition, data: DataSet, program: Program, **chosen: Any) -> Self:
        known = {
            "outcome_column": snapshot.OUTCOME,
            "reference_column": snapshot.REFERENCE,
            "date_column": snapshot.ASSESSED_AT,
            "matching": {
                "columns": {name: name if name in data.columns else None for name in program.fields}
            },
        }
        return cls.under(definition, data, **chosen | known)

    def plain(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def for_analysis(self, seed: int) -> Settings:
        return Settings(
            outcome=self.outcome,
            wanted=self.wanted,
            sampled=self.sampled,
            population_rate=self.population_rate,
            under_current_care=self.guided_care,
            seed=seed,
            boosting=self.boosting,
        )

    def rules(self) -> list[str]:
        """Which rows count and how they are read, in sentences."""
        words = {
            "outcome": shown(self.outcome_column),
            "event": self.event,
            "column": shown(self.filter_column),
            "values": ", ".join(value or _("blank") for value in self.filter_values),
            "first": self.first_day,
            "last": self.last_day,
            "due": self.last_day_due,
            "missing": ", ".join(self.reading.get("missing", ())),
        }
        repeats, first = bool(self.reference_column), self.counted == Counted.FIRST
        sentences = [
            (self.event, _("The event is “%(event)s” in the column “%(outcome)s”.")),
            (not self.event, _("The outcome is in the column “%(outcome)s”.")),
            (
                self.filter_column and not self.filter_excludes,
                _("Only rows where “%(column)s” is one of %(values)s count."),
            ),
            (
                self.filter_column and self.filter_excludes,
                _("Rows where “%(column)s” is one of %(values)s are set aside."),
            ),
            (self.first_day, _("Cases assessed before %(first)s are set aside.")),
            (self.last_day, _("Cases assessed after %(last)s are set aside.")),
            (repeats and first, _("Of a case’s assessments, only the first counts.")),
            (repeats and not first, _("Of a case’s assessments, only the latest counts.")),
            (self.last_day_due, _("Cases assessed after %(due)s are not yet due.")),
            (self.in_time_order, _("The rows are taken to be in time order.")),
            (words["missing"], _("These codes mean “no answer”: %(missing)s.")),
        ]
        return [sentence % words for applies, sentence in sentences if applies]


def shown(column: str) -> str:
    """A column's name without the mark that keeps the site's own columns apart from items."""
    return column.removeprefix("#")
