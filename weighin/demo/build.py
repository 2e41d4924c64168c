"""Fills an empty site with the demo's checklists."""

from django.db import transaction

from accounts.models import User
from accounts.signup import create_user
from checklists.actions import create_checklist
from checklists.assessments.actions import switch_calculator
from checklists.cards.actions import edit_proposal, publish_card
from checklists.drafts.actions import replace_draft
from checklists.library.actions import adopt_card
from checklists.models import Checklist, Member, Role, Scorecard
from scoring.card import Card, changed, make_card
from scoring.library import library_card
from weighin.demo.bedside import assess_births, assess_cases
from weighin.demo.derivation import derive_leads
from weighin.demo.outcomes import simulate_outcomes
from weighin.demo.voting import open_demo_round, simulate_cutoffs, simulate_panel

TRIAL = "Clinical trial risk (simulated panel)"
LEADS = "Sales leads (simulated enquiries)"


def address_of(role: str) -> str:
    return f"{role}@demo.invalid"


@transaction.atomic
def build_demo(*, trials: int = 240) -> None:
    """Does nothing if the demo is there. Its analyses are left to the worker."""
    if User.objects.exists():
        return
    people = {
        role: create_user(
            name=f"Demo {role}", email=address_of(role), password=None, is_site_admin=role == "admin"
        )
        for role in Role.values
    }
    admin, assessor = people[Role.ADMIN], people[Role.ASSESSOR]
    apgar, students = (adopt_card(card=library_card(name), by=admin) for name in ("apgar", "student-dropout"))
    trial = create_checklist(card=_trial_items(), by=admin)
    Member.objects.bulk_create(
        Member(checklist=checklist, user=people[role], role=role)
        for checklist in (apgar, students, trial)
        for role in (Role.ASSESSOR, Role.VIEWER)
    )
    assess_births(apgar.scorecards.get(), assessor)
    switch_calculator(checklist_id=apgar.pk, on=True, by=admin)
    assess_cases(students.scorecards.get(), assessor, noun="student")

    voted = _vote_and_publish(trial, admin)
    simulate_cutoffs(trial, voted, admin)
    assess_cases(voted, assessor, noun="trial", count=trials)
    trial.refresh_from_db()
    simulate_outcomes(trial, admin, wait=False)
    open_demo_round(trial, admin)

    leads = create_checklist(card=make_card({"title": LEADS, "higher_is": "better", "items": []}), by=admin)
    derive_leads(leads, admin, wait=False)


def _vote_and_publish(trial: Checklist, admin: User) -> Scorecard:
    proposal = simulate_panel(trial, admin)
    bands = [
        {"below": 40, "label": "High risk", "advice": "Review the design before funding."},
        {"below": 65, "label": "Moderate risk", "advice": "Ask about the items that earned no points."},
        {"label": "Low risk", "advice": "Review as usual."},
    ]
    edit_proposal(scorecard=proposal, edit=lambda card: changed(card, bands=bands), by=admin)
    proposal.refresh_from_db()
    published = publish_card(scorecard=proposal, by=admin)
    replace_draft(checklist_id=trial.pk, card=published.card, by=admin)
    return published


def _trial_items() -> Card:
    phases = [{"code": str(phase), "label": f"Phase {phase}"} for phase in (1, 2, 3)]
    sizes = [{"below": 100}, {"below": 300}, {}]
    items = [
        {"key": "analysis_plan", "label": "Has a statistical analysis plan", "kind": "yes_no"},
        {
            "key": "size",
            "label": "Participants",
            "kind": "ranges",
            "whole": True,
            "valid": [1, 9999],
            "levels": sizes,
        },
        {"key": "effect", "label": "States the expected effect", "kind": "yes_no"},
        {"key": "phase", "label": "Phase", "kind": "choice", "levels": phases},
        {"key": "countries", "label": "Countries", "kind": "per_unit", "counts": [1, 5], "whole": True},
        {"key": "late", "label": "Recruitment started late", "kind": "yes_no", "lowers": True},
        {"key": "simulation", "label": "Size chosen by simulation", "kind": "yes_no"},
    ]
    about = {"summary": "An example only. Its panel, ballots, trials and outcomes are all simulated."}
    return make_card({"title": TRIAL, "higher_is": "better", "items": items, "about": about})
