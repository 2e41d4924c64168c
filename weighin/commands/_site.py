"""What the commands that open the database share."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

import django
from django.db import DatabaseError

from scoring.errors import BadInput


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


@contextmanager
def with_django(module: str) -> Iterator[ModuleType]:
    """Set Django up, and only then import a module that needs it."""
    django.setup()
    try:
        yield importlib.import_module(module)
    except DatabaseError as error:
        cause = str(error).strip().splitlines()[0]
        raise BadInput(
            f"The database cannot be used: {cause}. Check WEIGHIN_DATA_DIR and DATABASE_URL."
        ) from None
