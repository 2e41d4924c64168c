"""What each amendment of an assessment changed, and a case's totals over time."""

import itertools
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from checklists.assessments.results import answer_text, total_text
from checklists.assessments.rows import Row, moment
from checklists.models import Amendment, Assessment, Case
from scoring.program import Program

MOST_PLOTTED = 12


class Change(NamedTuple):
    what: str
    before: str
    after: str


class Dot(NamedTuple):
    x: str
    y: str
    row: Row


def changes_of(assessment: Assessment) -> list[tuple[Amendment, list[Change]]]:
    """Each amendment, oldest first, with the values that it replaced."""
    if assessment.revision == 1:
        return []
    program = assessment.scorecard.program
    amendments = list(assessment.amendments.select_related("by", "earlier_case").order_by("pk"))
    states = [_in_words(program, a.earlier, a.earlier_case, a.earlier_assessed_at) for a in amendments]
    states.append(_in_words(program, vars(assessment), assessment.case, assessment.assessed_at))
    return [
        (
            amendment,
            [Change(what, old, new) for (what, old), (_w, new) in zip(*pair, strict=True) if old != new],
        )
        for amendment, pair in zip(amendments, itertools.pairwise(states), strict=True)
    ]


def _in_words(
    program: Program, values: dict[str, Any], case: Case | None, at: datetime
) -> list[tuple[str, str]]:
    return [
        (_("Case"), case.reference if case else _("(erased)")),
        (_("Occasion"), values["occasion"]),
        (_("Time"), moment(at)),
        *((item.label, answer_text(item, values["answers"])) for item in program.card.items),
        (_("Total"), total_text(program, values["total"])),
        (_("Band"), values["band"]),
        (_("Red flags"), "; ".join(values["flags"])),
        (_("Override"), values["override_band"]),
    ]


def timeline(rows: Sequence[Row]) -> dict[str, Any]:
    """Rows, newest first, as the variables of `timeline.html`. Only one card's totals are plotted."""
    scored = [row for row in rows if not row.assessment.is_void and row.assessment.score is not None]
    plotted = [row for row in scored if row.version == scored[0].version][:MOST_PLOTTED][::-1]
    dots = [
        Dot(f"{100 * (at + 0.5) / len(plotted):.1f}%", f"{90 - 0.72 * (row.assessment.score or 0):.1f}%", row)
        for at, row in enumerate(plotted)
    ]
    return {"rows": rows[::-1], "dots": dots, "steps": list(itertools.pairwise(dots))}
