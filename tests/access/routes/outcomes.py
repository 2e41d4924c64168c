from unittest import mock

from django.core.files.base import ContentFile

from checklists.assessments.actions import save_assessment
from checklists.uploads.actions import start_upload
from outcomes.followup.actions import define_outcome
from tests.access.table import ADMINS, ASSESSORS, Route
from tests.outcomes.support import make_data, make_run, simulated_cases

_CHART = b'<svg xmlns="http://www.w3.org/2000/svg" width="10" height="10"/>'


def a_case(world):
    define_outcome(checklist_id=world.checklist.pk, by=world.people["admin"], name="Fails")
    answers = {"plan": "yes", "late": "no", "sites": "one", "size": 50, "arms": 1}
    assessment, _ = save_assessment(scorecard=world.scorecard, answers=answers, by=world.people["admin"])
    return {"case": assessment.case_id}


def an_upload(world):
    a_case(world)
    file = ContentFile(b"id,outcome\nA,1\n", name="outcomes.csv")
    return {"upload": start_upload(checklist=world.checklist, file=file, by=world.people["admin"]).pk}


def a_data_set(world):
    a_case(world)
    return {"data": make_data(world.checklist, world.people["admin"], simulated_cases(5)).pk}


def a_job(world):
    return {"job": make_data(world.checklist, world.people["admin"], simulated_cases(5)).job_id}


def a_run(world, kind="validate"):
    # Who may see a chart does not depend on what it shows, and drawing is slow.
    def blank_charts(document):
        blocks = [block for section in document["sections"] for block in section["blocks"]]
        return {block["key"]: _CHART for block in blocks if block["type"] == "chart"}

    with mock.patch("outcomes.runs.work.draw_charts", blank_charts):
        return {"run": make_run(world, kind).pk}


def a_recalibration(world):
    return a_run(world, "recalibrate")


ROUTES = [
    *(
        Route(f"outcomes:{name}", ADMINS)
        for name in ("overview", "define", "upload", "upload_outcomes", "snapshot", "erase")
    ),
    Route("outcomes:follow_up", ASSESSORS),
    Route("outcomes:record", ASSESSORS, a_case),
    Route("outcomes:erase_case", ADMINS, a_case),
    Route("outcomes:confirm_upload", ADMINS, an_upload),
    Route("outcomes:confirm_outcomes", ADMINS, an_upload),
    Route("outcomes:data", ADMINS, a_data_set),
    Route("outcomes:delete_data", ADMINS, a_data_set),
    Route("outcomes:job", ADMINS, a_job),
    Route("outcomes:report", ADMINS, a_run),
    Route("outcomes:chart", ADMINS, lambda world: a_run(world) | {"key": "roc"}),
    *(
        Route(f"outcomes:{name}", ADMINS, a_recalibration)
        for name in (
            "run",
            "repeat",
            "run_pdf",
            "run_json",
            "left_out",
            "recalibration",
            "recalibrate",
            "cutoff",
            "propose",
            "send_back",
        )
    ),
]
