import pytest

from accounts import audit
from tests.weighin.races import RACES


@pytest.mark.parametrize("race", RACES, ids=lambda race: race.__name__)
def test_a_race_leaves_one_consistent_result(race, live_server, people):
    race(live_server.url, people["admin"])

    assert not audit.verify().faults
