"""The backup's format, which is the same for both databases.

A zip file holds `manifest.json`, the rows of each table as JSON lines under `tables/`, and the stored files
under `files/`. The manifest lists the migrations that made those tables, so a later release can rebuild them
as they were and migrate from there.
"""

from django.apps.registry import Apps
from django.db.models import Model

FORMAT = "weighin-backup/1"
MANIFEST = "manifest.json"
FILES = "files/"
BATCH = 5000

# Django rebuilds the first two, and nobody should stay signed in across a restore.
_LEFT_OUT = ("auth", "contenttypes", "sessions")


def kept_models(apps: Apps) -> list[type[Model]]:
    models = apps.get_models(include_auto_created=True)
    return [model for model in models if model._meta.app_label not in _LEFT_OUT and not model._meta.proxy]


def table_entry(model: type[Model]) -> str:
    return f"tables/{model._meta.label_lower}.jsonl"
