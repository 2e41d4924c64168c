"""A simulated panel for the demo. It votes through the same actions as a real one."""

import random
from collections.abc import Callable, Mapping
from typing import Any

from django.db import transaction

from accounts.models import User
from checklists.models import Checklist, Scorecard
from voting.ballots.actions import claim_invitation, save_answers
from voting.delphi.actions import moderate_comments
from voting.delphi.items import add_item, apply_verdicts, reword_item
from voting.experts.actions import Invitee, add_experts
from voting.kinds import sheet_of
from voting.kinds.base import Question
from voting.kinds.cutoffs import CutoffCases
from voting.links import invitation_link, private_token
from voting.models import Expert, Round
from voting.rounds.actions import open_round, prepare_round, prepare_sequel
from voting.rounds.closing import close_round, propose_from_round, reveal_results

_GROUPS = {"Clinicians": 6, "Statisticians": 5, "Funders": 4}
_SIMULATED = "The experts and ballots of this round are simulated."
# Offered with the draft's own items and voted out, so that the draft ends with the items that it began with.
_WEAK_ITEM = "Has a memorable acronym"

Fields = Mapping[str, str]


@transaction.atomic
def simulate_panel(checklist: Checklist, by: User, seed: int = 0) -> Scorecard:
    """Two Delphi rounds and a swing round on the draft. Gives the proposed card, which has no bands yet."""
    rng = random.Random(seed)
    groups = [group for group, size in _GROUPS.items() for _ in range(size)]
    invitees = [Invitee(f"Simulated expert {number}", group=group) for number, group in enumerate(groups, 1)]
    experts = add_experts(checklist_id=checklist.pk, invitees=invitees, by=by)
    for expert in experts:
        conflicts = "Simulated: advises a trial sponsor." if expert is experts[1] else ""
        claim_invitation(expert=expert, device=f"simulated {expert.pk}", conflicts=conflicts)
    # One of each group drops out after the first round.
    leaving = {groups.index(group) for group in _GROUPS}
    staying = [expert for at, expert in enumerate(experts) if at not in leaving]
    first = _first_ratings(checklist, by, experts, rng)
    _second_ratings(first, by, staying, rng)
    return propose_from_round(round_=_swings(checklist, by, staying, rng), by=by)


@transaction.atomic
def simulate_cutoffs(checklist: Checklist, scorecard: Scorecard, by: User) -> None:
    """The panel sorts example cases into three bands, each expert drawing the lines a little differently."""
    rng = random.Random(1)
    rules = {
        "bands": ["Low risk", "Moderate risk", "High risk"],
        "generated": 12,
        "source": str(scorecard.pk),
    }
    round_ = _opened(checklist, "cutoffs", by, source=scorecard, rules=rules)
    sheet = sheet_of(round_)
    assert isinstance(sheet, CutoffCases)
    lowest, span = sheet.program.lowest, sheet.program.highest - sheet.program.lowest

    def placements(expert: Expert) -> Fields:
        lean = rng.gauss(0, 0.04)
        seen = [(case.total - lowest) / span + lean + rng.gauss(0, 0.08) for case in sheet.examples]
        return {q.field: str((at > 0.4) + (at > 0.65)) for q, at in zip(sheet.questions, seen, strict=True)}

    _hold(round_, by, _regulars(checklist), placements)


@transaction.atomic
def open_demo_round(checklist: Checklist, by: User) -> str:
    """Leave a swing round open with some ballots in, and give an unused invitation to it."""
    rng, regulars = random.Random(2), _regulars(checklist)
    (visitor,) = add_experts(
        checklist_id=checklist.pk, invitees=[Invitee("Demo visitor", group="Clinicians")], by=by
    )
    instructions = "The other experts in this round are simulated."
    round_ = prepare_round(checklist_id=checklist.pk, kind="swing", by=by, instructions=instructions)
    open_round(round_=round_, by=by)
    for expert in regulars[:7]:
        _vote(round_, expert, _swing_ballot(round_, rng))
    return invitation_link(visitor)


def _first_ratings(checklist: Checklist, by: User, experts: list[Expert], rng: random.Random) -> Round:
    round_ = _opened(checklist, "ratings", by)
    *clear, disputed = sheet_of(round_).questions

    def ratings(expert: Expert) -> Fields:
        fields = {each.field: _rating(rng, 7, 9) for each in clear}
        fields[disputed.field] = _rating(rng, *((7, 9) if expert.group == "Clinicians" else (2, 6)))
        remarks = {
            1: {disputed.comment_field: "Simulated comment: this is often the first sign of trouble."},
            7: {disputed.comment_field: "Simulated comment: it is hard to tell this from a protocol."},
            8: {clear[0].comment_field: "Simulated comment: the most useful item here."},
            12: {"suggestions": _WEAK_ITEM},
        }
        return fields | remarks.get(experts.index(expert), {})

    _hold(round_, by, experts, ratings)
    comments = {comment.pk: comment.text for comment in round_.comments.all()}
    moderate_comments(round_=round_, wordings=comments, shown=comments, by=by)
    label = f"{disputed.label}, as planned"
    reword_item(
        round_=round_,
        key=disputed.key,
        label=label,
        reason="Simulated: experts asked when it is judged.",
        by=by,
    )
    suggestion = round_.comments.get(key="")
    add_item(
        round_=round_,
        label=_WEAK_ITEM,
        reason="Simulated: an expert's suggestion.",
        by=by,
        suggestion=suggestion,
    )
    return round_


def _second_ratings(first: Round, by: User, experts: list[Expert], rng: random.Random) -> None:
    round_ = prepare_sequel(previous=first, by=by)
    open_round(round_=round_, by=by)
    questions = sheet_of(round_).questions

    def rating(question: Question) -> str:
        return _rating(rng, *((1, 3) if question.label == _WEAK_ITEM else (7, 9)))

    _hold(round_, by, experts, lambda expert: {each.field: rating(each) for each in questions})
    apply_verdicts(round_=round_, drop_undecided=False, by=by)


def _swings(checklist: Checklist, by: User, experts: list[Expert], rng: random.Random) -> Round:
    round_ = _opened(checklist, "swing", by)
    _hold(round_, by, experts, lambda expert: _swing_ballot(round_, rng))
    return round_


def _swing_ballot(round_: Round, rng: random.Random) -> Fields:
    """Experts roughly agree that the earlier an item stands, the more it matters."""
    questions = sheet_of(round_).questions
    views = [0.85**at * rng.lognormvariate(0, 0.3) for at in range(len(questions))]
    fields = {
        q.field: str(5 * round(20 * view / max(views))) for q, view in zip(questions, views, strict=True)
    }
    for question in questions:
        lean = rng.choice([0.6, 0.8, 1, 1.2])
        fields |= {f"m#{m.key}": str(round(100 * (m.default / 100) ** lean)) for m in question.middles}
    return fields


def _rating(rng: random.Random, low: int, high: int) -> str:
    return str(rng.randint(low, high))


def _regulars(checklist: Checklist) -> list[Expert]:
    """Those who finished the latest closed round."""
    latest = checklist.rounds.exclude(closed_at=None).latest("number")
    return list(Expert.objects.filter(ballots__in=latest.ballots.counted()).order_by("number"))


def _opened(checklist: Checklist, kind: str, by: User, **settings: Any) -> Round:
    round_ = prepare_round(checklist_id=checklist.pk, kind=kind, by=by, instructions=_SIMULATED, **settings)
    open_round(round_=round_, by=by)
    return round_


def _hold(round_: Round, by: User, experts: list[Expert], ballot: Callable[[Expert], Fields]) -> None:
    for expert in experts:
        _vote(round_, expert, ballot(expert))
    close_round(round_=round_, by=by)
    reveal_results(round_=round_, by=by)


def _vote(round_: Round, expert: Expert, fields: Fields) -> None:
    save_answers(token=private_token(expert), round_id=round_.pk, changes=fields, finish=True)
