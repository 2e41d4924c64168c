"""The folder that holds everything a site stores."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def data_dir() -> Path:
    folder = Path(os.environ.get("WEIGHIN_DATA_DIR") or user_data_path("weighin", appauthor=False))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.resolve()


def secret_key(folder: Path) -> str:
    """The folder's key, made on first use. Processes that start together all get the same one."""
    path = folder / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as fresh, suppress(FileExistsError):
            fresh.write(secrets.token_urlsafe(50))
            fresh.flush()
            os.fsync(fresh.fileno())
            path.hardlink_to(fresh.name)
    return path.read_text()


def replace_secret_key(folder: Path, key: str) -> None:
    with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as fresh:
        fresh.write(key)
        fresh.flush()
        os.fsync(fresh.fileno())
    Path(fresh.name).replace(folder / "secret-key")
