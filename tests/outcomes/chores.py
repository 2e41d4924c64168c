"""Work for the tests of jobs. A worker in another process imports it too."""

import threading

from outcomes.models import Job


def meanwhile():
    """Tests replace this with what happens in the middle of a job."""


def store_a_file(attempt, deaths=0):
    attempt.store("chores", "file.txt", b"content")
    if Job.objects.get(pk=attempt.job_id).attempts <= deaths:
        # Nothing catches this, so it leaves the job as a killed process would.
        raise KeyboardInterrupt
    meanwhile()
    with attempt.finishing():
        pass


def break_down(attempt, words):
    raise KeyError(words)


def never_end(attempt):
    attempt.progress(0.5, "Waiting for ever")
    threading.Event().wait()
