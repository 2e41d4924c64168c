"""Writes one consistent archive while the site runs."""

import base64
import itertools
import json
import os
import secrets
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone
from django.utils.duration import duration_iso_string

from accounts.refusals import is_disk_full
from scoring.errors import BadInput
from weighin.store import schema
from weighin.store.archive import BATCH, FILES, FORMAT, MANIFEST, kept_models, table_entry

_ATTEMPTS = 10


class _FileGone(Exception):
    """The site deleted a file that the snapshot may still refer to."""


def write_backup(path: Path) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    if not (migrations := schema.applied()):
        raise BadInput("Nothing is stored yet. Check WEIGHIN_DATA_DIR and DATABASE_URL.")
    schema.refuse_if_newer(migrations, "This database")
    _check_destination(path)
    handle, partial = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.", suffix=".partial")
    try:
        with os.fdopen(handle, "wb") as output:
            _write_until_whole(output, migrations)
            output.flush()
            os.fsync(output.fileno())
        Path(partial).replace(path)
    except OSError as error:
        if not is_disk_full(error):
            raise
        raise BadInput(
            f"The disk of {path.parent} is full. No backup was written, and none was lost."
        ) from None
    finally:
        Path(partial).unlink(missing_ok=True)


def keep_copy(reason: str) -> Path:
    """A backup in the data folder, taken before a step that rewrites the store."""
    folder = settings.DATA_DIR / "backups"
    folder.mkdir(exist_ok=True)
    path = folder / f"{timezone.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}-before-{reason}.zip"
    write_backup(path)
    return path


def stored_files(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in files)
    for name in folders:
        yield from stored_files(f"{folder}{name}/")


def _check_destination(path: Path) -> None:
    if not path.parent.is_dir():
        raise BadInput(f"There is no folder {path.parent}.")
    if path.resolve().is_relative_to(Path(settings.MEDIA_ROOT).resolve()):
        raise BadInput(f"{path} lies among the files that are backed up. Choose another folder.")
    if path.exists() and not (path.is_file() and (not path.stat().st_size or _is_backup(path))):
        raise BadInput(f"{path} exists and is not an earlier backup. Choose another name.")


def _is_backup(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, MANIFEST).exists()


def _write_until_whole(output: IO[bytes], migrations: list[schema.Migration]) -> None:
    for _ in range(_ATTEMPTS):
        with (
            suppress(_FileGone),
            zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            return _write(archive, migrations)
        output.seek(0)
        output.truncate()
    raise BadInput("Stored files kept changing while they were copied. Try again at a quieter time.")


def _write(archive: zipfile.ZipFile, migrations: list[schema.Migration]) -> None:
    models = kept_models(schema.models_at(migrations))
    # A stored file never changes, is written before its row and is deleted after it. So those that the
    # snapshot refers to are whole by then, and are listed just before it or just after.
    names = set(stored_files())
    with _snapshot():
        # Uploads sort last and are the likeliest to go, so they are copied first.
        for name in sorted(names.union(stored_files()), reverse=True):
            _add_file(archive, name)
        tables = {table_entry(model): _add_table(archive, model) for model in models}
    manifest = {
        "format": FORMAT,
        "made": timezone.now().isoformat(),
        "secret_key": settings.SECRET_KEY,
        "migrations": migrations,
        "tables": tables,
    }
    archive.writestr(MANIFEST, json.dumps(manifest))


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every read within sees the database at one moment, and no writer waits for it."""
    connection.ensure_connection()
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            cursor.execute("SELECT 1")
            yield
        return
    # Django's own transactions take SQLite's write lock.
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")
        try:
            cursor.execute("SELECT count(*) FROM django_migrations")
            yield
        finally:
            cursor.execute("ROLLBACK")


def _add_file(archive: zipfile.ZipFile, name: str) -> None:
    try:
        source = default_storage.open(name)
    except FileNotFoundError:
        raise _FileGone from None
    with source, archive.open(FILES + name, "w", force_zip64=True) as entry:
        shutil.copyfileobj(source, entry)


def _add_table(archive: zipfile.ZipFile, model: type[Model]) -> dict[str, Any]:
    columns = [field.attname for field in model._meta.concrete_fields]
    rows = model._base_manager.order_by("pk").values_list(*columns).iterator(BATCH)
    encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
    count = 0
    with archive.open(table_entry(model), "w", force_zip64=True) as entry:
        while batch := list(itertools.islice(rows, BATCH)):
            entry.write("".join(f"{encode(row)}\n" for row in batch).encode())
            count += len(batch)
    return {"columns": columns, "rows": count}


def _as_text(value: Any) -> str:
    """The spelling that the field's `to_python` reads back."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return duration_iso_string(value) if isinstance(value, timedelta) else str(value)
