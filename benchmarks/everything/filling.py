"""Rows that are too many to make one at a time, written in the form that the actions give them."""

import json
import random
from datetime import timedelta
from uuid import UUID

from django.db import connection, transaction
from django.utils import timezone

from accounts.models import User
from benchmarks.everything.inputs import drawn
from checklists.assessments.actions import scored_fields
from checklists.assessments.tallies import recount
from checklists.models import Assessment, Case, Scorecard
from outcomes.models import Definition, Outcome
from voting.kinds import sheet_of
from voting.models import Ballot, Round


@transaction.atomic
def fill_assessments(counts: dict[Scorecard, int], assessors: list[User]) -> None:
    """Two to a case, with random ids, over 400 days. Nine cases in ten have an outcome."""
    rng, began, number = random.Random(), timezone.now() - timedelta(days=400), 0
    step, at = timedelta(days=400) / sum(counts.values()), connection.ops.adapt_datetimefield_value

    def key() -> str:
        return UUID(int=rng.getrandbits(128), version=4).hex

    with connection.cursor() as cursor:
        for scorecard, count in counts.items():
            seeded, checklist, card = random.Random(count), scorecard.checklist_id.hex, scorecard.pk.hex
            pool = [scored_fields(scorecard, drawn(scorecard.card, seeded)) for _ in range(min(count, 300))]
            results = [(json.dumps(r["answers"]), r["total"], r["score"], r["band"], r["risk"]) for r in pool]
            cases = [(number + 2 * each, key()) for each in range(count // 2)]
            number += count
            cursor.executemany(
                f"INSERT INTO {Case._meta.db_table} (id, checklist_id, reference, key)"
                " VALUES (%s, %s, %s, %s)",
                ((case, checklist, f"MRN-{n:07}", f"mrn-{n:07}") for n, case in cases),
            )
            cursor.executemany(
                f"INSERT INTO {Assessment._meta.db_table} (id, checklist_id, scorecard_id, case_id,"
                " assessor_id, is_latest, assessed_at, saved_at, answers, total, score, band, risk,"
                " fingerprint, occasion, flags, override_band, override_reason, is_void, revision)"
                f" VALUES ({'%s, ' * 13}'', '', '[]', '', '', false, 1)",
                (
                    (key(), checklist, card, case, assessors[n // 2 % len(assessors)].pk, is_latest)
                    + (at(began + step * (n + is_latest)),) * 2
                    + seeded.choice(results)
                    for n, case in cases
                    for is_latest in (False, True)
                ),
            )
            cursor.executemany(
                f"INSERT INTO {Outcome._meta.db_table} (case_id, value, recorded_at, earlier)"
                " VALUES (%s, %s, CURRENT_TIMESTAMP, '[]')",
                ((case, float(seeded.random() < 0.2)) for n, case in cases if n % 20),
            )
    recount(scorecard.checklist_id)
    Definition.objects.update(known=Outcome.objects.count(), events=Outcome.objects.filter(value=1).count())


@transaction.atomic
def fill_ballots(round_: Round, lowest: int, highest: int) -> None:
    """Every expert finishes, with one comment."""
    sheet, now, rng = sheet_of(round_), timezone.now(), random.Random(round_.number)
    for key in round_.ballots.values_list("id", flat=True):
        typed = {question.field: str(rng.randint(lowest, highest)) for question in sheet.questions}
        typed[sheet.questions[0].field] = str(highest)
        remarks = [[rng.choice(sheet.questions).key, "A simulated comment."]]
        Ballot.objects.filter(pk=key).update(
            answers={name: [text, int(1000 * now.timestamp())] for name, text in typed.items()},
            cast=sheet.read(typed, (), 0).cast | {"remarks": remarks},
            started_at=now,
            finished_at=now,
        )
