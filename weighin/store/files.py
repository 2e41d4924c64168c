"""The default file store."""

import os
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class WholeFiles(FileSystemStorage):
    """A file is on the disk before its row commits, and one that fills the disk leaves no part behind."""

    def _save(self, name: str, content: File) -> str:
        try:
            name = super()._save(name, content)  # type: ignore[misc]
            with Path(self.path(name)).open("r+b") as saved:
                os.fsync(saved.fileno())
        except OSError:
            self.delete(name)
            raise
        return name
