import random

import pytest
from django.urls import reverse

from scoring.cases.table import read_cases
from scoring.tables import read_table
from tests.checklists.assessments.cases import as_sent
from tests.generated import random_answers, random_card


@pytest.mark.parametrize("seed", range(4))
def test_any_card_goes_through_every_page_and_its_export_scores_back(seed, client_of, checklist, publish):
    scorecard, client, rng = publish(random_card(seed)), client_of("admin"), random.Random(seed)

    def url(route, *arguments):
        return reverse(f"checklists:{route}", args=[checklist.pk, *arguments])

    for blanks in (0, 0, 0, 0.3):
        answers = random_answers(scorecard.card, rng, blanks=blanks)
        assert client.post(url("assess"), as_sent(answers, allow_incomplete="on")).status_code in (302, 422)
    saved = list(checklist.assessments.order_by("assessed_at"))
    for route in ("assessment", "amend", "assessment_fhir"):
        assert client.get(url(route, saved[-1].pk)).status_code == 200
    for route in ("assessments", "worklist", "totals"):
        assert client.get(url(route)).status_code == 200

    exported = read_table(b"".join(client.get(url("export_assessments")).streaming_content), name="export")
    again = read_cases(scorecard.program, exported)
    assert [total if done else None for total, done in zip(again.totals, again.complete, strict=True)] == [
        each.total for each in saved
    ]
