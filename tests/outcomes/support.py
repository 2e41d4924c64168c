"""Data sets, runs and jobs for tests."""

from pathlib import Path
from urllib.parse import urljoin

import numpy as np
from bs4 import BeautifulSoup
from django.core.files.base import ContentFile
from django.urls import reverse

from checklists.uploads.actions import start_upload
from outcomes.analysis.actions import start_recalibration, start_validation
from outcomes.analysis.setup import Setup
from outcomes.datasets.actions import create_data_set
from outcomes.followup.actions import define_outcome
from outcomes.jobs.actions import cancel_job
from outcomes.jobs.attempts import perform
from outcomes.models import Job, Run, State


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


def make_run(world, kind="validate"):
    """A finished run of the example card on simulated cases, one of which is left out."""
    admin = world.people["admin"]
    definition = define_outcome(checklist_id=world.checklist.pk, by=admin, name="Fails")
    data = make_data(world.checklist, admin, simulated_cases(80) + b"GAP,,0,one,50,1,1\n")
    setup = Setup.under(definition, data, outcome_column="failed", reference_column="id", boosting=False)
    run = start_validation(data=data, scorecard=world.scorecard, setup=setup, by=admin)
    if kind == "recalibrate":
        cancel_job(job=run.job, by=admin)
        run = start_recalibration(run=run, method="link", by=admin)
    do_jobs()
    return Run.objects.get(pk=run.pk)


class Page:
    """A page as a browser without scripts would use it. Jobs are done before each redirect is followed."""

    def __init__(self, client, response):
        while response.status_code == 302:
            do_jobs()
            response = client.get(response["Location"])
        self.client, self.response, self.path = client, response, response.wsgi_request.get_full_path()
        self.soup = BeautifulSoup(response.content, "html.parser")
        self.text = " ".join(self.soup.main.get_text(" ").split())

    @property
    def run(self):
        return Run.objects.get(pk=self.response.wsgi_request.resolver_match.kwargs["run"])

    def follow(self, words):
        link = next(each for each in self.soup.main("a") if words in each.text)
        return Page(self.client, self.client.get(urljoin(self.path, link["href"])))

    def download(self, words):
        link = next(each for each in self.soup.main("a") if words in each.text)
        return b"".join(self.client.get(link["href"]).streaming_content)

    def control(self, label):
        """The name of the field with this label."""
        return self.soup.find(id=next(e["for"] for e in self.soup("label") if label in e.text))["name"]

    def press(self, words, fields=None, **more):
        button = next(each for each in self.soup.main("button") if words in each.text)
        form, sent = button.find_parent("form"), {}
        for field in form(["input", "select", "textarea"], attrs={"name": True}):
            if field.name == "select":
                sent[field["name"]] = (field.find("option", selected=True) or field.option)["value"]
            elif field.get("type") not in ("radio", "checkbox", "file"):
                sent[field["name"]] = field.get("value", field.text)
            elif field.has_attr("checked"):
                sent.setdefault(field["name"], []).append(field.get("value", "on"))
        sent |= {button["name"]: button.get("value", "")} if button.has_attr("name") else {}
        sent = {name: value for name, value in (sent | (fields or {}) | more).items() if value is not None}
        return Page(self.client, self.client.post(form.get("action") or self.path, sent))


def open_page(client, route, *arguments):
    return Page(client, client.get(reverse(route, args=[each.pk for each in arguments])))


def set_up_page(client, checklist, content, name="cases.csv"):
    """Upload a data set, as far as the page that sets up its check."""
    page = open_page(client, "outcomes:upload", checklist)
    return page.press("Upload", file=ContentFile(content, name)).press("Yes, continue")
