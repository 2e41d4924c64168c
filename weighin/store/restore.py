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
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from scoring.errors import BadInput
from weighin.state import replace_secret_key
from weighin.store import schema
from weighin.store.archive import BATCH, FORMAT, MANIFEST, kept_models, table_entry
from weighin.store.backup import keep_copy, stored_files


def restore_backup(path: Path, *, replace: bool, say: Callable[[str], object]) -> None:
    manifest = _checked_manifest(path)
    migrations = [(app, name) for app, name in manifest["migrations"]]
    schema.refuse_if_newer(migrations, str(path))
    present = schema.applied()
    schema.refuse_if_newer(present, "This database")
    if any(model._base_manager.exists() for model in kept_models(schema.models_at(present))) or any(
        stored_files()
    ):
        if not replace:
            raise BadInput("This site holds data already. Restore into an empty one, or add --replace.")
        say(f"What was here is kept in {keep_copy('restore')}.")
    _empty(present)
    executor = MigrationExecutor(connection)
    executor.migrate([each for each in executor.loader.graph.nodes if _is_last(each, migrations, executor)])
    models = kept_models(schema.models_at(migrations))
    with zipfile.ZipFile(path) as archive:
        for name in (name for name in archive.namelist() if name.startswith("files/")):
            with archive.open(name) as entry:
                default_storage.save(name.removeprefix("files/"), File(entry))
        _adopt_key(manifest["secret_key"], say)
        # Both databases check foreign keys at the commit, so the order of the tables does not matter.
        with transaction.atomic(), connection.cursor() as cursor:
            for model in models:
                _load(archive, model, manifest["tables"][table_entry(model)]["columns"])
            for statement in connection.ops.sequence_reset_sql(no_style(), models):
                cursor.execute(statement)
    schema.migrate()


def _checked_manifest(path: Path) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            whole = archive.testzip() is None and manifest["tables"].keys() <= set(archive.namelist())
            kind = manifest["format"]
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError):
        whole = False
    if not whole:
        raise BadInput(f"{path} is not a Weighin backup, or is damaged. Nothing was changed.")
    if kind != FORMAT:
        raise BadInput(f"{path} comes from a newer release of Weighin. Upgrade first.")
    return manifest


def _is_last(node: schema.Migration, wanted: list[schema.Migration], executor: MigrationExecutor) -> bool:
    children = executor.loader.graph.node_map[node].children
    return node in wanted and not any(child.key in wanted for child in children)


def _empty(present: list[schema.Migration]) -> None:
    """Drop Weighin's own tables and files. Other tables in the same database stay."""
    ours = {model._meta.db_table for model in schema.models_at(present).get_models(include_auto_created=True)}
    with connection.schema_editor() as editor:
        for table in (ours | {"django_migrations"}) & set(connection.introspection.table_names()):
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    for name in list(stored_files()):
        default_storage.delete(name)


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
