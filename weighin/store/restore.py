"""Brings an archive back, into either database."""

import itertools
import json
import os
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.files.utils import validate_file_name
from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from scoring.errors import BadInput
from weighin.state import replace_secret_key
from weighin.store import schema
from weighin.store.archive import BATCH, FILES, FORMAT, MANIFEST, kept_models, table_entry
from weighin.store.backup import keep_copy, stored_files

_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, SuspiciousFileOperation,
    AttributeError, KeyError, TypeError, ValueError,
)  # fmt: skip


def restore_backup(path: Path, *, replace: bool, say: Callable[[str], object]) -> None:
    """Nothing changes until the whole archive has been checked. If loading then fails, no row is left."""
    manifest, files = _checked(path)
    present = schema.applied()
    schema.refuse_if_newer(present, "This database")
    if schema.is_in_use():
        # A running site would go on sealing its trail with the key that this replaces.
        raise BadInput("Another program has the database open. Stop the site and its workers first.")
    has_rows = any(model._base_manager.exists() for model in kept_models(schema.models_at(present)))
    # On the way from SQLite to PostgreSQL, the archive's own files are here already.
    if has_rows or set(stored_files()) - files:
        if not replace:
            raise BadInput("This site holds data already. Restore into an empty one, or add --replace.")
        if not present:
            schema.migrate()
        say(f"What was here is kept in {keep_copy('restore')}.")
    _drop_tables()
    executor, migrations = MigrationExecutor(connection), manifest["migrations"]
    executor.migrate([each for each in executor.loader.graph.nodes if _is_last(each, migrations, executor)])
    models = kept_models(schema.models_at(migrations))
    with zipfile.ZipFile(path) as archive:
        _put_files(archive, files)
        # Both databases check foreign keys at the commit, so the order of the tables does not matter.
        with transaction.atomic(), connection.cursor() as cursor:
            for model in models:
                _load(archive, model, manifest["tables"][table_entry(model)]["columns"])
            for statement in connection.ops.sequence_reset_sql(no_style(), models):
                cursor.execute(statement)
            _adopt_key(manifest["secret_key"], say)
    schema.migrate()
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")


def _checked(path: Path) -> tuple[dict[str, Any], set[str]]:
    """The manifest, and the names of the stored files."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] != FORMAT:
                raise BadInput(f"{path} comes from a newer release of Weighin. Upgrade first.")
            manifest["migrations"] = [(app, name) for app, name in manifest["migrations"]]
            schema.refuse_if_newer(manifest["migrations"], str(path))
            files = {name.removeprefix(FILES) for name in archive.namelist() if name.startswith(FILES)}
            files = {str(validate_file_name(name, True)) for name in files if name[-1:] not in ("", "/")}
            models = kept_models(schema.models_at(manifest["migrations"]))
            if (
                manifest["secret_key"]
                and archive.testzip() is None
                and manifest["tables"].keys() == set(map(table_entry, models))
                and all(_is_whole(archive, model, manifest["tables"][table_entry(model)]) for model in models)
            ):
                return manifest, files
    except BadInput:
        raise
    except _DAMAGE:
        pass
    raise BadInput(f"{path} is not a Weighin backup, or is damaged. Nothing was changed.")


def _is_whole(archive: zipfile.ZipFile, model: type[Model], table: dict[str, Any]) -> bool:
    columns = {field.attname for field in model._meta.concrete_fields}
    with archive.open(table_entry(model)) as entry:
        rows = sum(block.count(b"\n") for block in iter(lambda: entry.read(1 << 20), b""))
    return (rows, columns) == (table["rows"], set(table["columns"]))


def _is_last(node: schema.Migration, wanted: list[schema.Migration], executor: MigrationExecutor) -> bool:
    children = executor.loader.graph.node_map[node].children
    return node in wanted and not any(child.key in wanted for child in children)


def _drop_tables() -> None:
    """Other programs' tables in the same database stay."""
    models = schema.models_at(schema.applied()).get_models(include_auto_created=True)
    ours = {model._meta.db_table for model in models} | {"django_migrations"}
    with connection.schema_editor() as editor:
        for table in ours & set(connection.introspection.table_names()):
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})


def _put_files(archive: zipfile.ZipFile, files: set[str]) -> None:
    for name in list(stored_files()):
        default_storage.delete(name)
    for name in files:
        with archive.open(FILES + name) as entry:
            default_storage.save(name, File(entry))


def _load(archive: zipfile.ZipFile, model: type[Model], columns: list[str]) -> None:
    """Plain inserts, since saving a model would stamp new times on it."""
    database = connections["default"]
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[column] for column in columns]
    quote = database.ops.quote_name
    names = ", ".join(quote(field.column or "") for field in fields)
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"

    def values(line: bytes) -> list[Any]:
        return [
            None if value is None else field.get_db_prep_save(field.to_python(value), database)
            for field, value in zip(fields, json.loads(line), strict=True)
        ]

    with archive.open(table_entry(model)) as entry, database.cursor() as cursor:
        while batch := list(itertools.islice(entry, BATCH)):
            cursor.executemany(insert, [values(line) for line in batch])


def _adopt_key(key: str, say: Callable[[str], object]) -> None:
    if not os.environ.get("WEIGHIN_SECRET_KEY"):
        replace_secret_key(settings.DATA_DIR, key)
    elif key not in (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS):
        say(f"The trail is sealed with another key. Set WEIGHIN_SECRET_KEY to the one in {MANIFEST}.")
