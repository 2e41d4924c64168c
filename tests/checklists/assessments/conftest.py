import pytest

from checklists.assessments.actions import save_assessment
from tests.checklists.assessments.cases import ANSWERS


@pytest.fixture
def save(scorecard, people):
    def save(who="assessor", **given):
        return save_assessment(**{"scorecard": scorecard, "answers": ANSWERS, "by": people[who]} | given)[0]

    return save
