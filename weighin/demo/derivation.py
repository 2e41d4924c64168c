"""A lead-scoring card, learnt from simulated enquiries."""

import math
import random

import polars as pl
from django.core.files.base import ContentFile

from accounts.models import User
from checklists.models import Checklist
from checklists.uploads.actions import start_upload
from outcomes.datasets.actions import create_data_set
from outcomes.derivation.actions import build_card, choose_method, choose_outcome
from outcomes.derivation.state import plan_of
from outcomes.jobs.attempts import perform
from outcomes.models import Run

_OPENINGS = ("Hello.", "Good morning.", "Dear team,", "Hi there,")
_PLAIN = (
    "We are a small firm.", "I saw your site.", "We have offices in two cities.", "Please reply by mail.",
    "A colleague mentioned you.", "We are growing this year.", "Thank you for your time.",
)  # fmt: skip
# A sentence, how often it occurs, and what it adds to the log-odds of a sale.
_TELLING = (
    ("Send us a quote.", 0.2, 1.6), ("We have a budget.", 0.15, 1.6), ("We do SEO.", 0.15, -2.5),
    ("Do you have an internship?", 0.12, -2.5), ("See https://{}.example now.", 0.15, -1.5),
)  # fmt: skip


def derive_leads(checklist: Checklist, by: User, seed: int = 0, *, wait: bool = True) -> Run:
    """Upload the enquiries and build a card from them. Without `wait`, the run is left to a worker."""
    file = ContentFile(_enquiries(random.Random(seed)).write_csv().encode(), "simulated-enquiries.csv")
    data = create_data_set(upload=start_upload(checklist=checklist, file=file, by=by), by=by)
    outcome = {
        "outcome": "Sale",
        "event": "yes",
        "outcome_label": "Becomes a sale (simulated)",
        "wanted": True,
    }
    choose_outcome(data=data, by=by, method="integer", **outcome)
    choose_method(data=data, by=by, items=5)
    plan = plan_of(data)
    assert plan
    run = build_card(data=data, plan=plan, by=by)
    if wait:
        perform(run.job_id)
    return Run.objects.get(pk=run.pk)


def _enquiries(rng: random.Random, count: int = 900) -> pl.DataFrame:
    rows = []
    for number in range(1, count + 1):
        telling = [
            (words.format(number), effect) for words, share, effect in _TELLING if rng.random() < share
        ]
        sentences = [*rng.sample(_PLAIN, 2), *(words for words, _ in telling)]
        rng.shuffle(sentences)
        staff, source = round(rng.lognormvariate(3, 1.2)) + 1, rng.choice(["Advert", "Referral", "Search"])
        log_odds = (
            -2.3 + sum(effect for _, effect in telling) + 0.45 * math.log(staff) + (source == "Referral")
        )
        rows.append(
            {
                "Enquiry": f"E{number}",
                "Message": " ".join([rng.choice(_OPENINGS), *sentences]),
                "Staff": staff if rng.random() > 0.1 else None,
                "Source": source,
                "Hour": rng.randint(7, 21),
                "Sale": "yes" if rng.random() < 1 / (1 + math.exp(-log_odds)) else "no",
            }
        )
    return pl.DataFrame(rows)
