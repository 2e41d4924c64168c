import errno
import logging
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from django.db import OperationalError
from django.db.utils import DatabaseErrorWrapper
from django.urls import reverse
from waitress.adjustments import Adjustments

from accounts.refusals import is_disk_full, server_error
from checklists.members.actions import invite_member
from weighin.channels import Parser
from weighin.logs import DiscreetFormatter


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [
        (OSError(errno.ENOSPC, "No space"), 507, "disk is full"),
        (OperationalError("locked"), 503, "did not answer"),
    ],
)
def test_a_fault_of_the_machine_is_explained_and_changes_nothing(
    client_of, checklist, monkeypatch, fault, status, words
):
    def fail(*args, **kwargs):
        raise fault

    client = client_of("admin")
    monkeypatch.setattr("accounts.audit.record", fail)

    response = client.post(reverse("checklists:settings", args=[checklist.pk]), {"name": "Renamed"})

    checklist.refresh_from_db()
    assert (response.status_code, checklist.name) == (status, "Trial risk")
    assert words in response.text


def test_sqlites_own_full_disk_is_recognised():
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript("CREATE TABLE t (x); PRAGMA max_page_count = 2")
        with (
            pytest.raises(OperationalError) as raised,
            DatabaseErrorWrapper(SimpleNamespace(Database=sqlite3)),
        ):
            database.execute("INSERT INTO t VALUES (zeroblob(100000))")

    assert is_disk_full(raised.value)


def test_logs_hold_no_token_and_no_answer(client, checklist, people, monkeypatch, caplog):
    answer = "pulse " + "187"

    def fail(*args, **kwargs):
        raise KeyError(answer)

    token = invite_member(checklist_id=checklist.pk, role="viewer", note="", by=people["admin"])
    monkeypatch.setattr("checklists.members.views.render", fail)
    client.raise_request_exception = False

    with caplog.at_level(logging.WARNING):
        client.get(reverse("checklists:join", args=[token]))
        client.get(f"/welcom/{token}/")

    logged = "\n".join(map(DiscreetFormatter().format, caplog.records))
    assert "500 for GET /welcome/<str:token>/" in logged
    assert "KeyError" in logged
    assert token not in logged
    assert answer not in logged


def test_a_full_disk_is_explained_while_an_upload_is_taken_in(rf, monkeypatch):
    def fail(*args):
        raise OSError(errno.ENOSPC, "No space")

    monkeypatch.setattr("waitress.buffers.OverflowableBuffer.append", fail)
    parser = Parser(Adjustments())
    for data in (b"POST / HTTP/1.1\r\nContent-Length: 8\r\n\r\n", b"1234", b"5678"):
        assert not parser.completed
        assert parser.received(data) == len(data)
    assert (parser.completed, parser.error.code) == (True, 507)

    try:
        fail()
    except OSError:
        assert "disk is full" in server_error(rf.post("/")).text
