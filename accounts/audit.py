"""Writes and verifies the audit trail.

Each checklist's events form a chain: an event's seal is an HMAC, under the site's secret key, of its own
content and of the seal before it. Without the key, no event can be changed, added or taken from within a
chain unnoticed. A receipt of the latest seals, kept elsewhere, shows when a chain's end has been cut off.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC
from typing import Protocol
from uuid import UUID

from django.conf import settings
from django.db import connection, models
from django.utils.crypto import salted_hmac

from accounts.models import AuditEvent

# The scope of events that belong to no checklist.
SITE = UUID(int=0)


class Actor(Protocol):
    """Whoever acts: a user, an expert's link, an API token or the system."""

    @property
    def actor_id(self) -> str:
        """The kind of actor and an opaque id, such as "user:12"."""


@dataclass(frozen=True)
class System:
    actor_id: str = "system"


SYSTEM = System()


@dataclass(frozen=True)
class Verdict:
    events: int
    faults: list[str]
    receipt: dict[str, str]  # scope -> its latest seal


def record(
    action: str, *, target: models.Model, by: Actor, scope: UUID | None, **details: str | int | bool
) -> None:
    """Record a change in the transaction that makes it, after that has taken its other locks.

    `action` reads as a sentence once its dots and underscores are spaces: "round.closed". `scope` is the
    checklist's id. `details` hold counts, versions and ids, never a name, an answer or a vote.
    """
    if not connection.in_atomic_block:
        raise RuntimeError("An audit event belongs in the transaction of its change.")
    named = f"{target._meta.label_lower}:{target.pk}"
    event = AuditEvent(action=action, actor=by.actor_id, target=named, scope=scope or SITE, details=details)
    event.seal = _seal(event, _latest_seal(event.scope), settings.SECRET_KEY)
    event.save()


def verify(receipt: Mapping[str, str] | None = None) -> Verdict:
    """Check every chain, and that each seal of an earlier receipt is still there."""
    keys = [settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS]
    awaited = dict(receipt or {})
    latest: dict[str, str] = {}
    faults, count = [], 0
    for event in AuditEvent.objects.order_by("id").iterator(5000):
        scope = str(event.scope)
        if not any(event.seal == _seal(event, latest.get(scope, ""), key) for key in keys):
            faults.append(
                f"Event {event.pk} was changed or forged, or the one before it in trail {scope} is gone."
            )
        latest[scope] = event.seal
        if awaited.get(scope) == event.seal:
            del awaited[scope]
        count += 1
    faults += [f"Trail {scope} has lost events that the receipt lists." for scope in awaited]
    return Verdict(count, faults, latest)


def _latest_seal(scope: UUID) -> str:
    """Locks the chain until the transaction ends. Plain SQL, because every autosave comes through here."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [scope.int >> 65])
        cursor.execute(
            "SELECT seal FROM accounts_auditevent WHERE scope = %s ORDER BY id DESC LIMIT 1", [scope.hex]
        )
        row = cursor.fetchone()
    return row[0] if row else ""


def _seal(event: AuditEvent, previous: str, key: str | bytes) -> str:
    at = event.at.astimezone(UTC).isoformat()
    content = [previous, at, str(event.scope), event.action, event.actor, event.target, event.details]
    return salted_hmac("audit", json.dumps(content, sort_keys=True), key, algorithm="sha256").hexdigest()
