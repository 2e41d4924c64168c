"""What a store says, read through the product and so in terms that outlast any schema."""

import hashlib
import json
from pathlib import Path

from accounts.models import AuditEvent
from checklists.models import Assessment, Scorecard
from outcomes.models import DataSet, Run
from voting.models import Ballot, Result

ARCHIVE = Path(__file__).with_name("populated.zip")
RECORDED = ARCHIVE.with_suffix(".json")


def facts():
    cards = Scorecard.objects.order_by("pk")
    found = {
        "cards": [(c.version, c.card.title, c.program.lowest, c.program.highest) for c in cards],
        "assessments": _rows(Assessment, "case__reference", "answers", "total", "score", "band", "is_void"),
        "ballots": _rows(Ballot, "expert__name", "round__number", "answers", "cast"),
        "results": _rows(Result, "flow", "figures"),
        "data sets": [data.table().frame.rows() for data in DataSet.objects.order_by("pk")],
        "runs": [run.result for run in Run.objects.order_by("pk")],
        "events": _rows(AuditEvent, "action", "seal"),
    }
    return {name: {"count": len(rows), "sha256": _digest(rows)} for name, rows in found.items()}


def _rows(model, *columns):
    return list(model.objects.order_by("pk").values_list(*columns))


def _digest(rows):
    # PostgreSQL keeps neither the order of a JSON object's keys nor the sign of a zero.
    plain = json.loads(json.dumps(rows), parse_float=lambda text: float(text) + 0)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()
