"""Bringing the database up to this release, and never touching one from a later release."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.apps.registry import Apps
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from scoring.errors import BadInput

Migration = tuple[str, str]

_MIGRATING = 0x5745494748494E


def applied() -> list[Migration]:
    return sorted(MigrationLoader(connection).applied_migrations)


def is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def refuse_if_newer(migrations: Iterable[Migration], what: str) -> None:
    loader = MigrationLoader(None)
    known = set(loader.disk_migrations) | {
        old for new in loader.replacements.values() for old in new.replaces
    }
    if unknown := sorted(set(migrations) - known):
        raise BadInput(
            f"{what} comes from a newer release of Weighin (it has {'.'.join(unknown[0])}). Upgrade first."
        )


def is_in_use() -> bool:
    """Whether another process, such as `serve` or a worker, has the database open."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND usename = current_user"
                " AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
            )
            return bool(cursor.fetchone())
        try:
            # SQLite leaves write-ahead logging only for the sole connection.
            cursor.execute("PRAGMA journal_mode=DELETE")
        except OperationalError:
            return True
        cursor.execute("PRAGMA journal_mode=WAL")
        return False


def models_at(migrations: Iterable[Migration]) -> Apps:
    """The models as they were after these migrations."""
    loader = MigrationLoader(None)
    return loader.project_state([each for each in migrations if each in loader.graph.nodes]).apps


def migrate() -> None:
    call_command("migrate", verbosity=0, skip_checks=True)
    call_command("createcachetable", verbosity=0)


@contextmanager
def alone() -> Iterator[None]:
    """Of several processes that start together on one PostgreSQL database, let one migrate at a time."""
    if connection.vendor != "postgresql":
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATING])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATING])
