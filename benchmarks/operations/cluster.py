"""Two web processes and two workers on one PostgreSQL database and one file store.

Each has a data folder of its own, so they share nothing but the documented settings. Every step begins in one
process and ends in another, and the first that fails stops the run. It takes about two minutes, since a
killed worker's lease must run out.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.conf import settings
from django.db.models import Count
from django.urls import reverse
from django_tasks_db.models import DBTaskResult

from accounts import audit, guessing
from accounts.signup import create_user
from benchmarks.harness import WEIGHIN
from benchmarks.operations.stage import Stage, on_both_databases, show, site
from benchmarks.operations.traffic import Traffic
from checklists.members.actions import change_role
from checklists.models import Member
from outcomes.models import UNFINISHED, DataSet, Job, Run, State
from tests.outcomes.support import simulated_cases
from tests.sites import Browser, wait_for
from tests.support import PASSWORD
from voting.experts.actions import revoke_invitation
from voting.links import invitation_token


def main() -> None:
    stage = Stage(experts=30)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:

        def env(name: str) -> dict[str, str]:
            shared = {
                "WEIGHIN_SECRET_KEY": settings.SECRET_KEY,
                "WEIGHIN_FILES_DIR": str(settings.MEDIA_ROOT),
            }
            return shared | {"WEIGHIN_DATA_DIR": f"{folder}/{name}"}

        one, other = (stack.enter_context(site("--no-worker", **env(name))).url for name in ("one", "other"))
        doomed = stack.enter_context(_worker(env("doomed")))
        data = _uploads(stage, one, other)
        run = stage.analyse(data)
        wait_for(Job.objects.filter(pk=run.job_id, state=State.RUNNING).exists)
        doomed.kill()
        for name in ("second", "third"):
            stack.enter_context(_worker(env(name)))
        for step in (_saves, _sessions, _links, _throttles):
            step(stage, one, other)
            show(f"{step.__name__[1:]} cross processes", 1, at_least=1)
        _jobs(stage, data, run, other)
    show("faults in the trail", len(audit.verify().faults), at_most=0)


@contextmanager
def _worker(env: dict[str, str]) -> Iterator[subprocess.Popen]:
    """It leaves when its standard input closes, as it does with the block."""
    with subprocess.Popen(
        [*WEIGHIN, "work", "--with-parent"], stdin=subprocess.PIPE, env=os.environ | env
    ) as it:
        yield it


def _uploads(stage: Stage, one: str, other: str) -> DataSet:
    browser = Browser(one, stage.admin)
    preview = browser.upload(reverse("outcomes:upload", args=[stage.checklist.pk]), simulated_cases(50_000))
    assert browser.at(other).post(preview.location, {"confirm": "1"}).status == 302
    data = wait_for(DataSet.objects.filter(job__state=State.DONE).first)
    show("rows uploaded, confirmed and read in three processes", data.table().frame.height, at_least=50_000)
    return data


def _saves(stage: Stage, one: str, other: str) -> None:
    traffic = Traffic(stage)
    for url, enough in ((one, 10), (other, 20), (one, 30)):
        with traffic.flowing(url):
            wait_for(lambda enough=enough: len(traffic.assessments) >= enough)
    assert (traffic.lost(), traffic.torn(), traffic.refused.total()) == (0, 0, 0)


def _sessions(stage: Stage, one: str, other: str) -> None:
    user = create_user(name="Viewer", email="viewer@example.org", password=PASSWORD)
    Member.objects.create(checklist=stage.checklist, user=user, role="viewer")
    browser, home = Browser(one), stage.checklist.get_absolute_url()
    browser.post(reverse("account_login"), {"login": user.email, "password": PASSWORD})
    assert browser.at(other).get(home).status == 200
    change_role(checklist_id=stage.checklist.pk, user_id=user.pk, role=None, by=stage.admin)
    assert [browser.at(url).get(home).status for url in (one, other)] == [404, 404]


def _links(stage: Stage, one: str, other: str) -> None:
    stage.panel.invite([""])
    expert, browser = stage.panel.experts[-1], Browser(one)
    invitation = reverse("voting:invitation", args=[expert.pk, invitation_token(expert)])
    private = browser.post(invitation, {"consent": "on"}).location
    assert browser.at(other).get(private).status == 302
    assert not Browser(other).post(invitation, {"consent": "on"}).location
    revoke_invitation(expert=expert, by=stage.admin)
    assert [browser.at(url).get(private).status for url in (one, other)] == [404, 404]


def _throttles(stage: Stage, one: str, other: str) -> None:
    def sign_in(url: str, password: str) -> int:
        return (
            Browser(url)
            .post(reverse("account_login"), {"login": "viewer@example.org", "password": password})
            .status
        )

    assert sign_in(other, PASSWORD) == 302
    for _ in range(5):
        sign_in(one, "a wrong password")
    assert sign_in(other, PASSWORD) != 302
    for number in range(guessing.MOST_MISSES):
        Browser(one).get(reverse("voting:home", args=[f"wrong{number}"]))
    assert Browser(other).get(reverse("voting:home", args=["wrong"])).status == 429


def _jobs(stage: Stage, data: DataSet, orphan: Run, url: str) -> None:
    runs = [stage.analyse(data, seed) for seed in range(2, 6)]
    wait_for(lambda: not Job.objects.filter(pk__in=[run.job_id for run in runs], state__in=UNFINISHED))
    workers = {
        worker
        for task in DBTaskResult.objects.finished().order_by("-enqueued_at")[:4]
        for worker in task.worker_ids
    }
    wait_for(lambda: not Job.objects.filter(state__in=UNFINISHED), 180)
    attempts = dict(Job.objects.filter(state=State.DONE).values_list("attempts").annotate(Count("pk")))
    assert attempts == {1: 5, 2: 1}, attempts
    browser = Browser(url, stage.admin)
    for run in (orphan, *runs):
        assert browser.get(reverse("outcomes:run_json", args=[stage.checklist.pk, run.pk])).status == 200
    show("workers that shared four jobs, each done once", len(workers), at_least=2)
    show(
        "attempts at the killed worker's job, now done", Job.objects.get(pk=orphan.job_id).attempts, at_most=2
    )


if __name__ == "__main__":
    on_both_databases(main, sqlite=False)
