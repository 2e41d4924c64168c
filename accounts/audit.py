"""Writes the audit trail."""

from dataclasses import dataclass
from typing import Protocol
from uuid import UUID

from django.db import connection, models

from accounts.models import AuditEvent


class Actor(Protocol):
    """Whoever acts: a user, an expert's link, an API token or the system."""

    @property
    def actor_id(self) -> str:
        """The kind of actor and an opaque id, such as "user:12"."""


@dataclass(frozen=True)
class System:
    actor_id: str = "system"


SYSTEM = System()


def record(
    action: str, *, target: models.Model, by: Actor, scope: UUID | None, **details: str | int | bool
) -> None:
    """Record a change in the transaction that makes it.

    `action` reads as a sentence once its dots and underscores are spaces: "round.closed". `scope` is the
    checklist's id. `details` hold counts, versions and ids, never a name, an answer or a vote.
    """
    if not connection.in_atomic_block:
        raise RuntimeError("An audit event belongs in the transaction of its change.")
    named = f"{target._meta.label_lower}:{target.pk}"
    AuditEvent.objects.create(action=action, actor=by.actor_id, target=named, scope=scope, details=details)
