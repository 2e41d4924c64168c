from outcomes.models import State
from tests.outcomes.support import open_page
from weighin.demo.bedside import assess_cases
from weighin.demo.outcomes import simulate_outcomes


def test_the_demo_has_finished_runs_and_cases_left_to_follow_up(site, checklist, scorecard, admin):
    assess_cases(scorecard, admin, count=90)

    check = simulate_outcomes(checklist, admin)

    assert [run.job.state for run in checklist.runs.all()] == [State.DONE] * 2
    assert (check.result["n"], check.result["left_out"]["serious"]) == (86, False)
    assert "(simulated)" in check.document["subtitle"]
    assert len(open_page(site, "outcomes:follow_up", checklist).soup.select(".follow-up li")) == 4
