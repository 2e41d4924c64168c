from checklists.assessments.actions import save_assessment, switch_calculator
from tests.access.table import ADMINS, ANYONE, ASSESSORS, MEMBERS, Route


def saved(world):
    answers = {"plan": "yes", "late": "no", "sites": "one", "size": "50", "arms": "0"}
    return save_assessment(scorecard=world.scorecard, answers=answers, by=world.people["admin"])[0]


def assessment(world):
    return {"assessment": saved(world).pk}


def token(world):
    switch_calculator(checklist_id=world.checklist.pk, on=True, by=world.people["admin"])
    world.checklist.refresh_from_db()
    return {"token": world.checklist.public_token}


ROUTES = [
    Route("checklists:assess", ASSESSORS),
    Route("checklists:live", ASSESSORS, lambda world: {"card": world.scorecard.pk}),
    Route("checklists:assessments", MEMBERS),
    Route("checklists:worklist", ASSESSORS),
    Route("checklists:totals", MEMBERS),
    Route("checklists:export_assessments", ADMINS),
    Route("checklists:assessment", ASSESSORS, assessment),
    Route("checklists:amend", ASSESSORS, assessment),
    Route("checklists:override", ASSESSORS, assessment),
    Route("checklists:void", ASSESSORS, assessment),
    Route("checklists:assessment_fhir", ASSESSORS, assessment),
    Route("checklists:case", ASSESSORS, lambda world: {"case": saved(world).case_id}),
    Route("checklists:calculator", ADMINS),
    Route("checklists:public", ANYONE, token),
    Route("checklists:public_live", ANYONE, lambda world: token(world) | {"card": world.scorecard.pk}),
]
