import random
from collections import Counter
from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from accounts.models import AuditEvent
from accounts.refusals import Refused
from checklists.access import Delegate
from checklists.assessments import actions
from checklists.assessments.queries import Counts, counts, visible_assessments
from checklists.assessments.tallies import recount
from checklists.models import Amendment, Assessment, Case, Checklist, Role, Tally
from tests.checklists.assessments.cases import ANSWERS
from tests.support import EXAMPLE


def test_an_assessment_keeps_its_answers_card_and_result_through_a_new_version(save, scorecard, publish):
    before = save(reference="B 12")
    publish(EXAMPLE | {"start": 0})
    late = save(reference="b  12")

    for assessment in Assessment.objects.all():
        assert (assessment.answers, assessment.scorecard) == (ANSWERS, scorecard)
        assert (assessment.total, assessment.band) == (82.5, "Low risk")
    assert before.case == late.case


def test_sending_twice_saves_once_and_other_content_is_refused(save):
    sent = uuid4()

    assert save(assessment_id=sent) == save(assessment_id=sent)
    with pytest.raises(actions.IdTaken):
        save(assessment_id=sent, answers=ANSWERS | {"plan": "no"})
    with pytest.raises(actions.IdTaken):
        save("admin", assessment_id=sent)
    assert Assessment.objects.count() == Case.objects.count() == 1
    assert AuditEvent.objects.filter(action="assessment.saved").count() == 1


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"answers": ANSWERS | {"size": "0"}}, "Participants: 0 is outside"),
        ({"answers": ANSWERS | {"size": ""}}, "Still to answer: Participants"),
        ({"answers": {}, "allow_incomplete": True}, "Nothing is answered"),
        ({"reference": "x" * 101}, "100 characters"),
        ({"occasion": "a\0b"}, "cannot be stored"),
        ({"own_estimate": 12}, "between 0% and 100%"),
        ({"assessed_at": timezone.now() + timedelta(days=1)}, "future"),
    ],
)
def test_what_cannot_be_saved_leaves_nothing_behind(save, given, message):
    with pytest.raises(Refused, match=message):
        save(**given)
    assert not Case.objects.exists()


def test_an_incomplete_assessment_has_no_total_but_may_have_a_certain_band(save):
    assessment = save(answers={"plan": "yes"}, allow_incomplete=True)

    assert (assessment.total, assessment.risk, assessment.band) == (None, None, "Low risk")


def test_an_amendment_needs_a_reason_and_keeps_the_earlier_values(save, people):
    first, by = save(), people["assessor"]
    with pytest.raises(Refused, match="reason"):
        actions.amend_assessment(assessment=first, answers=ANSWERS | {"plan": "no"}, reason=" ", by=by)

    amended = actions.amend_assessment(
        assessment=first, answers=ANSWERS | {"plan": "no"}, reason="Slip", by=by
    )

    earlier = amended.amendments.get().earlier
    assert (amended.total, earlier["total"], earlier["answers"]) == (42.5, 82.5, ANSWERS)
    with pytest.raises(Refused, match="changed after you opened"):
        actions.void_assessment(assessment=first, reason="Stale page", by=by)


def test_an_override_stands_beside_the_result_until_the_band_changes(save, people):
    by = people["assessor"]
    overridden = actions.override_band(assessment=save(), band="High risk", reason="Funder left", by=by)
    assert (overridden.band, overridden.override_band) == ("Low risk", "High risk")

    worse = ANSWERS | {"plan": "no", "sites": "one"}
    amended = actions.amend_assessment(assessment=overridden, answers=worse, reason="Slip", by=by)

    assert (amended.band, amended.override_band) == ("High risk", "")
    assert amended.amendments.last().earlier["override_reason"] == "Funder left"


def test_roles_limit_what_is_seen_and_changed(save, checklist, people):
    own, others = save(), save("admin")
    Checklist.objects.update(own_cases_only=True)
    checklist.refresh_from_db()
    token = Delegate("token:1", people["admin"], checklist.pk, Role.ASSESSOR)

    seen = {who: set(visible_assessments(checklist, by)) for who, by in (people | {"token": token}).items()}

    assert (seen["admin"], seen["assessor"], seen["token"]) == ({own, others}, {own}, {others})
    assert seen["viewer"] == seen["outsider"] == set()
    with pytest.raises(PermissionDenied):
        actions.void_assessment(assessment=others, reason="Not mine", by=people["assessor"])
    with pytest.raises(PermissionDenied):
        save("viewer")
    with pytest.raises(PermissionDenied):
        actions.erase_case(case=own.case, by=people["assessor"])


def test_erasing_a_case_leaves_no_personal_value_and_keeps_the_trail(save, checklist, people):
    by = people["admin"]
    erased = actions.override_band(assessment=save(reference="Secret"), band="High risk", reason="Why", by=by)
    moved = save(reference="Secret")
    actions.amend_assessment(assessment=moved, answers=ANSWERS, reference="Other", reason="Mix-up", by=by)
    events = AuditEvent.objects.count()

    assert actions.erase_case(case=erased.case, by=by) == 1

    stored = [list(model.objects.values()) for model in (Case, Assessment, Amendment, AuditEvent)]
    assert "secret" not in str(stored).lower()
    assert "Why" not in str(stored)
    assert AuditEvent.objects.count() == events + 1
    assert counts(checklist) == Counts(assessments=1, cases=1)


def test_the_tallies_equal_a_fresh_count_after_any_changes(save, checklist, people):
    rng, by = random.Random(3), people["admin"]
    for _ in range(45):
        answers = ANSWERS | {"plan": rng.choice(["yes", "no", ""])}
        given = {"answers": answers, "reference": rng.choice("ABCDE"), "allow_incomplete": True}
        given["assessed_at"] = timezone.now() - timedelta(hours=rng.randrange(1000))
        standing, step = list(Assessment.objects.filter(is_void=False).order_by("saved_at")), rng.random()
        if step < 0.6 or not standing:
            save(**given)
        elif step < 0.8:
            actions.amend_assessment(assessment=rng.choice(standing), reason="Slip", by=by, **given)
        elif step < 0.95:
            actions.void_assessment(assessment=rng.choice(standing), reason="Twice", by=by)
        else:
            actions.erase_case(case=rng.choice(standing).case, by=by)

    standing = list(Assessment.objects.filter(is_void=False).order_by("assessed_at"))
    latest = {each.case_id: each for each in standing}.values()
    made, cases = Counter(each.total for each in standing), Counter(each.total for each in latest)
    for _ in ("as kept", "as rebuilt"):
        assert set(Assessment.objects.filter(is_latest=True)) == set(latest)
        assert set(Tally.objects.values_list("total", "assessments", "cases")) == {
            (total, made[total], cases[total]) for total in made
        }
        recount(checklist.pk)
