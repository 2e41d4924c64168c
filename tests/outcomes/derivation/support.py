"""Data sets part of the way to a card."""

from outcomes.derivation import actions
from outcomes.derivation.state import plan_of
from tests.outcomes.support import do_jobs, make_data


def prepared(checklist, by, frame, method="integer", **choices):
    data = make_data(checklist, by, frame.write_csv().encode())
    actions.choose_outcome(data=data, by=by, outcome="y", method=method)
    actions.choose_method(data=data, by=by, method=method, **choices)
    data.refresh_from_db()
    return data


def built(data, by):
    run = actions.build_card(data=data, plan=plan_of(data), by=by)
    do_jobs()
    return type(run).objects.get(pk=run.pk)
