"""No page's query count grows with the data. The stores and requests are those of `benchmarks.everything`."""

from django.db import connection, transaction

from benchmarks.everything.inputs import Size
from benchmarks.everything.pages import VISITS, routes
from benchmarks.everything.store import Store
from benchmarks.everything.visits import PAGE


def query_counts(size):
    counts, arguments, queries = {}, routes(), []

    def count(execute, sql, *rest):
        queries.append(sql)
        return execute(sql, *rest)

    with transaction.atomic(), connection.execute_wrapper(count):
        store = Store(size, boosting=False)
        store.fill()
        for visit in (visit for visit in VISITS if visit.kind == PAGE):
            send = visit.ready(store, "checklist" in arguments.get(visit.route, ()))
            queries.clear()
            send()
            counts[visit.name] = len(queries)
        transaction.set_rollback(True)
    return counts


def test_every_route_has_a_request():
    assert routes().keys() - {visit.route for visit in VISITS} == set()


def test_no_page_asks_more_of_a_larger_store(db, monkeypatch):
    # Drawing is slow, and makes no query.
    monkeypatch.setattr("outcomes.runs.work.draw_charts", lambda document: {"roc": b"<svg/>"})

    few = query_counts(Size(checklists=2, items=10, experts=4, assessments=100))
    many = query_counts(Size(checklists=20, items=14, experts=9, assessments=400))

    assert {name: (few[name], count) for name, count in many.items() if count > few[name]} == {}
