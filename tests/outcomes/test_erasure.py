import io

import polars as pl
import pytest
from django.core.files.storage import FileSystemStorage

from accounts.models import AuditEvent
from accounts.refusals import Refused
from checklists.assessments.actions import amend_assessment, save_assessment
from checklists.models import Case, Scorecard
from outcomes.analysis import kinds
from outcomes.datasets.actions import snapshot_assessments
from outcomes.erasure.actions import erase_everywhere
from outcomes.followup.actions import record_outcomes
from outcomes.jobs.actions import retry_job
from outcomes.jobs.attempts import perform
from outcomes.models import Definition, Job, Outcome, Run, State
from outcomes.runs.actions import repeat_run
from tests.outcomes.support import do_jobs, make_data, make_run, open_page

ANSWERS = {"plan": "yes", "late": "no", "sites": "one", "size": 50, "arms": 1}


def stored_cells(settings):
    """Every cell of every stored table."""
    tables = [pl.read_parquet(path) for path in settings.MEDIA_ROOT.rglob("*.parquet")]
    return {cell for table in tables for column in table for cell in column}


def test_erasing_a_case_reaches_data_sets_and_runs(world, site, admin, settings):
    checklist, run = world.checklist, make_run(world)
    made, _ = save_assessment(scorecard=world.scorecard, answers=ANSWERS, reference="mistyped", by=admin)
    save_assessment(scorecard=world.scorecard, answers=ANSWERS, reference="stays", by=admin)
    copy = snapshot_assessments(checklist_id=checklist.pk, by=admin)
    case = amend_assessment(assessment=made, answers=ANSWERS, reference="gap", reason="A slip", by=admin).case
    record_outcomes(checklist_id=checklist.pk, outcomes={"gap": 1, "stays": 0}, by=admin)
    unlabelled = make_data(checklist, admin, b"who,x\n Gap ,1\nother,2\n")
    make_data(checklist, admin, b"a,b\n1,2\n", "nameless.csv")
    trail = list(AuditEvent.objects.values())

    page = open_page(site, "outcomes:erase_case", checklist, case)
    assert "required" in page.press("Erase this case").text
    page = page.press("Erase this case", {str(unlabelled.pk): "who"}, sure="on")

    cells, after = stored_cells(settings), Run.objects.get(pk=run.pk)
    assert not {"GAP", " Gap ", "mistyped", made.pk.hex, "“Has an analysis plan” is blank"} & cells
    assert {"stays", "other", "T0"} <= cells
    assert "“nameless.csv” has no column of case references" in page.text
    assert [
        data.rows for data in checklist.data_sets.filter(pk__in=[run.data_id, copy.pk]).order_by("rows")
    ] == [1, 80]
    assert not Case.objects.filter(key="gap").exists()
    assert (Outcome.objects.count(), *Definition.objects.values_list("known", "events").get()) == (1, 1, 0)
    assert (after.is_repeatable, after.result) == (False, run.result)
    assert "can no longer be repeated" in open_page(site, "outcomes:run", checklist, run).text
    with pytest.raises(Refused, match="cannot be repeated"):
        repeat_run(run=run, by=admin)
    assert Scorecard.objects.get().text == world.scorecard.text
    assert list(AuditEvent.objects.values())[: len(trail)] == trail
    assert AuditEvent.objects.filter(action="data_set.rows_erased").count() == 3
    assert "gap" not in str(
        [*AuditEvent.objects.values("details"), *Job.objects.values("arguments", "message")]
    )


def test_a_run_under_way_starts_again_without_the_erased_case(world, admin, monkeypatch):
    repeat = repeat_run(run=make_run(world), by=admin)
    validate = kinds.validate

    def erase_meanwhile(*arguments):
        monkeypatch.setattr(kinds, "validate", validate)
        perform(erase_everywhere(checklist_id=world.checklist.pk, reference="T0", by=admin).pk)
        return validate(*arguments)

    monkeypatch.setattr(kinds, "validate", erase_meanwhile)
    do_jobs()
    do_jobs()

    done = Run.objects.get(pk=repeat.pk)
    assert (done.result["n"], done.is_repeatable, done.repeats.is_repeatable) == (79, True, False)


def test_an_old_file_that_could_not_be_removed_goes_on_the_next_attempt(world, admin, settings, monkeypatch):
    make_run(world)
    job = erase_everywhere(checklist_id=world.checklist.pk, reference="T0", by=admin)
    with monkeypatch.context() as patch:
        patch.setattr(
            FileSystemStorage, "delete", lambda *_: io.FileIO(settings.MEDIA_ROOT / "absent" / "file")
        )
        do_jobs()
    assert Job.objects.get(pk=job.pk).state == State.FAILED

    retry_job(job=job, by=admin)
    do_jobs()

    assert "T0" not in stored_cells(settings)
    assert "T1" in stored_cells(settings)


def test_deleting_a_data_set_keeps_its_reports(world, site, settings):
    run = make_run(world)

    open_page(site, "outcomes:delete_data", world.checklist, run.data).press("Delete this data set")

    report = open_page(site, "outcomes:run", world.checklist, run)
    assert stored_cells(settings) == set()
    assert "can no longer be repeated" in report.text
    assert "has been deleted" in open_page(site, "outcomes:data", world.checklist, run.data).text
