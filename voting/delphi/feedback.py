"""Results drawn question by question, for the results page, the room and the next round's ballot.

A result or a batch never changes, so each is drawn once in a process.
"""

import functools
from collections import defaultdict
from dataclasses import dataclass
from uuid import UUID

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from voting.kinds import sheet_of
from voting.kinds.base import Plain, Sheet
from voting.models import Batch, Result, Round

# More than an expert would read. The chair chooses which by moderating.
MOST_COMMENTS_SHOWN = 30


@dataclass(frozen=True)
class Figure:
    key: str
    label: str
    # For an example case, its answers.
    lines: list[list[str]]
    html: SafeString
    row: Plain


@dataclass(frozen=True)
class Drawn:
    result: Result
    sheet: Sheet
    figures: dict[str, Figure]
    context: Plain

    @property
    def disputed(self) -> list[Figure]:
        return [self.figures[key] for key in (self.result.figures or {}).get("most_disputed", ())]

    @functools.cached_property
    def report(self) -> SafeString:
        """Everything that the result says, for admins."""
        context = {"result": self.result, "found": self.result.figures, "drawn": self, "sheet": self.sheet}
        return self.sheet.templates["results"].render(self.context | context)

    @functools.cached_property
    def listing(self) -> SafeString:
        """The votes alone, for experts."""
        return render_to_string("voting/results/figures.html", {"figures": self.figures.values()})


@functools.lru_cache(maxsize=32)
def drawn_result(round_id: UUID) -> Drawn:
    result = Result.objects.select_related("round").get(pk=round_id)
    sheet = sheet_of(result.round)
    context = sheet.context(result.figures) if result.figures else {}
    return Drawn(
        result, sheet, _draw(sheet, result.figures, result.veiled) if result.figures else {}, context
    )


def live_figures(round_: Round) -> dict[str, Figure]:
    """A real-time round's latest feedback."""
    key = round_.batches.order_by("-id").values_list("key", flat=True).first()
    return _drawn_batch(key) if key else {}


def shown_comments(round_id: UUID) -> dict[str, list[str]]:
    comments = Round(pk=round_id).comments.filter(shown=True).exclude(key="").order_by("id")
    by_key: dict[str, list[str]] = defaultdict(list)
    for key, text, edited in comments.values_list("key", "text", "edited"):
        by_key[key].append(edited or text)
    return {key: texts[:MOST_COMMENTS_SHOWN] for key, texts in by_key.items()}


@functools.lru_cache(maxsize=16)
def _drawn_batch(key: UUID) -> dict[str, Figure]:
    batch = Batch.objects.select_related("round").get(key=key)
    return _draw(sheet_of(batch.round), batch.figures, [])


def _draw(sheet: Sheet, figures: Plain, veiled: list[str]) -> dict[str, Figure]:
    template = sheet.templates["figure"]
    context = sheet.context(figures) | {"found": figures, "sheet": sheet}
    labels = {question.key: question.label for question in sheet.questions}
    return {
        row["key"]: Figure(
            row["key"],
            row.get("label") or labels[row["key"]],
            row.get("lines", []),
            template.render(context | {"row": row, "veiled": row["key"] in veiled}),
            row,
        )
        for row in figures[sheet.rows]
    }
