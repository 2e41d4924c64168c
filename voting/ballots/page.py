"""What a ballot's page shows, to its expert and in an admin's preview alike."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from uuid import UUID

from django.http import QueryDict

from scoring.panel.ballots import UNABLE
from scoring.panel.swings import Middle
from voting.ballots.actions import now_in_milliseconds
from voting.delphi.feedback import Figure, drawn_result, shown_comments
from voting.kinds import sheet_of
from voting.kinds.base import SUGGESTIONS, Plain, Question, Reading, Sheet
from voting.models import Ballot, ItemChange, Round


@dataclass
class Earlier:
    """What the previous round, or the panel so far, said about one question."""

    figure: Figure | None = None
    own: str = ""
    comments: list[str] = field(default_factory=list)
    change: ItemChange | None = None


@dataclass
class Entry:
    """One question with the expert's answers. Its numbers are text, which a template prints far faster."""

    number: str
    question: Question
    value: str
    unable: bool
    comment: str
    problem: str
    points: str
    # Each middle level, what was typed for it and the points that it implies.
    middles: list[tuple[Middle, str, str]]
    earlier: Earlier | None
    live: Figure | None


def changes_in(posted: QueryDict) -> dict[str, str]:
    """Where a name comes twice, as for a number and its "cannot judge" box, the later value counts."""
    return {name: next(filter(None, reversed(values)), "") for name, values in posted.lists()}


def echo(reading: Reading) -> Plain:
    """What the page updates after a save."""
    return {"progress": reading.progress, "points": reading.points, "problems": reading.problems}


def last_ballot(round_: Round, expert_id: UUID) -> Ballot | None:
    """The expert's counted ballot in the previous round, unless it came through an earlier invitation."""
    if not round_.previous_id:
        return None
    return Ballot.objects.counted().filter(round=round_.previous_id, expert=expert_id, sealed=False).first()


def last_answers(round_: Round, last: Ballot) -> dict[str, str]:
    """What the expert typed last time for the questions that are asked again unchanged."""
    sheet, before = sheet_of(round_), sheet_of(last.round)
    if sheet.one_at_a_time or sheet.choices != before.choices:
        return {}
    typed, asked = last.typed, {question.key: question for question in before.questions}
    same = [question for question in sheet.questions if asked.get(question.key) == question]
    return {name: typed[name] for question in same for name in question.answer_fields if name in typed}


def ballot_context(
    round_: Round,
    sheet: Sheet,
    typed: Mapping[str, str],
    reading: Reading,
    not_asked: frozenset[str] = frozenset(),
    last: Ballot | None = None,
    live: Mapping[str, Figure] | None = None,
    tried: bool = False,
) -> Plain:
    """`tried` means that the expert pressed Finish, so what is missing is pointed out."""
    earlier = _earlier(sheet, round_.previous_id, last) if round_.previous_id else {}
    missing = set(reading.missing) if tried else set()
    points = {key: str(number) for key, number in reading.points.items()}
    entries: list[Entry] = []
    for question in (each for each in sheet.questions if each.key not in not_asked):
        key, value = question.key, typed.get(question.field, "")
        entries.append(
            Entry(
                number=str(len(entries) + 1),
                question=question,
                value="" if value == UNABLE else value,
                unable=value == UNABLE,
                comment=typed.get(question.comment_field, ""),
                problem=reading.problems.get(key) or (str(sheet.unanswered) if key in missing else ""),
                points=points.get(key, ""),
                middles=[(m, typed.get(f"m#{m.key}", ""), points.get(m.key, "")) for m in question.middles],
                earlier=earlier.get(key),
                live=live.get(key) if live and (value or reading.is_complete) else None,
            )
        )
    return {
        "round": round_,
        "sheet": sheet,
        "reading": reading,
        "entries": entries,
        "faulty": [entry for entry in entries if entry.problem] if tried else [],
        "tried": tried,
        "not_asked": [each.label for each in sheet.questions if each.key in not_asked],
        "suggestions": typed.get(SUGGESTIONS, ""),
        "now": now_in_milliseconds(),
    }


def _earlier(sheet: Sheet, previous_id: UUID, last: Ballot | None) -> dict[str, Earlier]:
    drawn = drawn_result(previous_id)
    own = drawn.sheet.in_words(last.cast) if last and last.cast else {}
    comments = shown_comments(previous_id)
    changes = {change.key: change for change in ItemChange.objects.filter(round=previous_id)}
    # A key may now stand for something else, such as another example case.
    then = {question.key: question.detail for question in drawn.sheet.questions}
    same = {each.key for each in sheet.questions if each.key in then and then[each.key] == each.detail}
    return {key: Earlier(change=change) for key, change in changes.items()} | {
        key: Earlier(drawn.figures.get(key), own.get(key, ""), comments.get(key, []), changes.get(key))
        for key in same
    }
