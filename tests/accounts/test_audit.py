import pytest
from django.apps import apps
from django.db import connection, transaction

from accounts import audit
from accounts.models import AuditEvent


def tamper(statement, *values):
    with connection.cursor() as cursor:
        cursor.execute(statement, values)


@pytest.fixture
def events(checklist, scorecard):
    return list(AuditEvent.objects.filter(scope=checklist.pk).order_by("id"))


def test_an_untouched_trail_verifies(events, weighin):
    assert [event.action for event in events] == ["checklist.created", "card.proposed", "card.published"]
    assert f"All {AuditEvent.objects.count()} events are intact" in weighin("verify-trail").out


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE accounts_auditevent SET actor = 'user:999' WHERE id = %s",
        "UPDATE accounts_auditevent SET details = '{}' WHERE id = %s",
        "UPDATE accounts_auditevent SET at = '2020-01-01 00:00:00' WHERE id = %s",
        "DELETE FROM accounts_auditevent WHERE id = %s",
    ],
)
def test_tampering_within_a_chain_is_found(events, weighin, statement):
    tamper(statement, events[1].pk)

    result = weighin("verify-trail")

    assert result.status == 1
    assert "changed or forged" in result.err


def test_a_receipt_shows_that_the_end_was_cut_off(events, weighin, tmp_path):
    receipt = tmp_path / "receipt.json"
    assert weighin("verify-trail", "--receipt", receipt).status == 0
    tamper("DELETE FROM accounts_auditevent WHERE id = %s", events[-1].pk)

    assert "has lost events" in weighin("verify-trail", "--receipt", receipt).err


def test_the_trail_outlives_a_change_of_key(events, settings):
    old, settings.SECRET_KEY = settings.SECRET_KEY, "another key"
    assert audit.verify().faults

    settings.SECRET_KEY_FALLBACKS = [old]
    assert not audit.verify().faults


def test_events_cannot_be_changed_through_the_models(events):
    for attempt in (events[0].save, events[0].delete, AuditEvent.objects.all().delete):
        with pytest.raises(TypeError):
            attempt()


def test_an_event_is_undone_with_its_change(events, checklist, people):
    with transaction.atomic():
        audit.record("thing.done", target=checklist, by=people["admin"], scope=checklist.pk)
        transaction.set_rollback(True)

    assert not AuditEvent.objects.filter(action="thing.done").exists()


def test_foreign_keys_point_one_way():
    order = ["weighin", "outcomes", "voting", "checklists", "accounts"]
    keys = [
        (model._meta.app_label, field.related_model._meta.app_label)
        for model in apps.get_models()
        for field in (*model._meta.fields, *model._meta.many_to_many)
        if field.is_relation and model._meta.app_label in order
    ]

    assert len(keys) > 20
    assert [(own, other) for own, other in keys if order.index(other) < order.index(own)] == []
