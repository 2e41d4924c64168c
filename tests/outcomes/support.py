"""Data sets, runs and jobs for tests."""

from pathlib import Path

import numpy as np
from django.core.files.base import ContentFile

from checklists.uploads.actions import start_upload
from outcomes.datasets.actions import create_data_set
from outcomes.jobs.attempts import perform
from outcomes.models import Job, State


def do_jobs():
    """What a worker would do."""
    for job in Job.objects.filter(state=State.WAITING).order_by("created_at"):
        perform(job.pk)


def make_data(checklist, by, content, name="cases.csv"):
    """A finished data set from bytes or a path."""
    if isinstance(content, Path):
        content, name = content.read_bytes(), content.name
    upload = start_upload(checklist=checklist, file=ContentFile(content, name), by=by)
    data = create_data_set(upload=upload, by=by)
    do_jobs()
    data.refresh_from_db()
    return data


def simulated_cases(count=400, seed=0, late=0.4):
    """A CSV for the example card. `late` is what starting late adds to the log-odds of failing."""
    rng = np.random.default_rng(seed)
    plan, is_late, many = rng.integers(0, 2, (3, count))
    size, arms = rng.integers(20, 500, count), rng.integers(0, 5, count)
    log_odds = 1 - 1.6 * plan + late * is_late - 0.8 * many - 0.002 * size - 0.1 * arms
    failed = (rng.random(count) < 1 / (1 + np.exp(-log_odds))).astype(int)
    rows = zip(plan, is_late, np.array(["one", "many"])[many], size, arms, failed, strict=True)
    lines = [",".join(map(str, [f"T{number}", *row])) for number, row in enumerate(rows)]
    return "\n".join(["id,plan,late,sites,size,arms,failed", *lines, ""]).encode()
