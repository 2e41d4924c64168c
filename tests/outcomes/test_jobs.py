import errno
import subprocess
import sys
import time
from datetime import timedelta

import pytest
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import connection
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from outcomes.jobs import recovery
from outcomes.jobs.actions import cancel_job, queue_job
from outcomes.jobs.attempts import perform
from outcomes.models import Job, State
from tests.outcomes import chores
from tests.outcomes.support import open_page
from tests.support import ROOT, plain_environment


@pytest.fixture
def queue(checklist):
    def queue(work, **arguments):
        return queue_job(
            work, arguments, checklist_id=checklist.pk, title="A job", next_path=checklist.get_absolute_url()
        )

    return queue


def now(job):
    return Job.objects.get(pk=job.pk)


def let_leases_lapse():
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))


def stored():
    return default_storage.listdir("chores")[1] if default_storage.exists("chores") else []


def die_in(job):
    with pytest.raises(KeyboardInterrupt):
        perform(job.pk)


def test_a_job_offered_twice_is_done_once(queue):
    job = queue(chores.store_a_file)

    perform(job.pk)
    perform(job.pk)

    assert (now(job).state, now(job).attempts, len(stored())) == (State.DONE, 1, 1)


def test_a_dead_workers_job_is_retried_without_its_leftovers(queue):
    job = queue(chores.store_a_file, deaths=1)
    die_in(job)
    recovery.recover()
    assert now(job).state == State.RUNNING

    let_leases_lapse()
    recovery.recover()
    perform(job.pk)

    assert (now(job).state, now(job).attempts, len(stored())) == (State.DONE, 2, 1)


def test_a_job_that_keeps_killing_its_worker_fails_visibly(
    queue, site, checklist, django_capture_on_commit_callbacks
):
    job = queue(chores.store_a_file, deaths=99)
    for _ in range(recovery.MOST_ATTEMPTS):
        die_in(job)
        let_leases_lapse()
        with django_capture_on_commit_callbacks(execute=True):
            recovery.recover()

    assert now(job).state == State.FAILED
    assert stored() == []
    assert (
        "The worker stopped 3 times" in open_page(site, "outcomes:overview", checklist).follow("A job").text
    )


def test_an_attempt_given_up_for_dead_changes_nothing(queue, monkeypatch):
    job = queue(chores.store_a_file)

    def overtaken():
        monkeypatch.undo()
        let_leases_lapse()
        recovery.recover()

    monkeypatch.setattr(chores, "meanwhile", overtaken)
    perform(job.pk)

    assert (now(job).state, stored()) == (State.WAITING, [])


def test_a_task_that_was_taken_but_never_started_is_offered_again(queue):
    taken, untouched = queue(chores.store_a_file), queue(chores.store_a_file)
    DBTaskResult.objects.get(pk=now(taken).task_id).claim("a worker that died")

    let_leases_lapse()
    recovery.recover()

    waiting = [task.args_kwargs["args"] for task in DBTaskResult.objects.ready()]
    assert sorted(waiting) == sorted([[str(taken.pk)], [str(untouched.pk)]])


def test_cancelling_stops_a_running_job_and_it_can_be_tried_again(queue, site, admin, checklist, monkeypatch):
    job = queue(chores.store_a_file)
    with monkeypatch.context() as patch:
        patch.setattr(chores, "meanwhile", lambda: cancel_job(job=job, by=admin))
        perform(job.pk)
    assert (now(job).state, stored()) == (State.CANCELLED, [])

    page = open_page(site, "outcomes:job", checklist, job).press("Try again")

    assert (page.path, len(stored())) == (checklist.get_absolute_url(), 1)


def test_a_waiting_job_shows_progress_and_can_be_cancelled(queue, site, checklist):
    job = queue(chores.store_a_file)
    Job.objects.update(created_at=timezone.now() - timedelta(minutes=5))

    page = open_page(site, "outcomes:job", checklist, job)

    assert "Waiting for its turn" in page.text
    assert "No worker seems to be running" in page.text
    assert "This was cancelled" in page.press("Cancel").text
    assert stored() == []


def test_a_full_disk_is_named(queue, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(FileSystemStorage, "_save", full)
    job = queue(chores.store_a_file)
    perform(job.pk)

    assert now(job).state == State.FAILED
    assert "disk is full" in now(job).message


def test_a_fault_is_logged_without_its_text(queue, caplog):
    job = queue(chores.break_down, words="a patient's answer")
    perform(job.pk)

    assert now(job).state == State.FAILED
    assert "KeyError" in caplog.text
    assert "patient" not in caplog.text + now(job).message


def test_a_real_worker_takes_over_a_job_and_hands_it_back_when_its_parent_goes(
    transactional_db, queue, tmp_path
):
    job = queue(chores.never_end)
    DBTaskResult.objects.update(status="RUNNING")
    Job.objects.update(state=State.RUNNING, attempts=1, lease_until=timezone.now())
    place = connection.settings_dict
    address = (
        "postgres://{USER}:{PASSWORD}@{HOST}:{PORT}/{NAME}"
        if connection.vendor == "postgresql"
        else "sqlite:///{NAME}"
    )
    environment = plain_environment() | {
        "DATABASE_URL": address.format(**place),
        "WEIGHIN_DATA_DIR": str(tmp_path),
    }
    command = [sys.executable, "-m", "weighin", "work", "--with-parent"]

    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, cwd=ROOT) as worker:
        try:
            deadline = time.monotonic() + 120
            while (
                now(job).doing != "Waiting for ever" and worker.poll() is None and time.monotonic() < deadline
            ):
                time.sleep(0.1)
            assert now(job).attempts == 2
            worker.stdin.close()
            assert worker.wait(60) == 0
        finally:
            worker.kill()

    assert (now(job).state, now(job).attempts) == (State.WAITING, 1)
