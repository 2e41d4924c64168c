"""Weighin's mathematics and file formats. Nothing here needs Django.

The names below are the interface for notebooks. Each is loaded on first use, so that commands start fast.
"""

import importlib
from typing import Any

_HOMES = {
    "BadInput": "errors",
    "Ambiguous": "tables",
    "Reading": "tables",
    "Matching": "cases.matching",
    "load_card": "notebook.cards",
    "save_card": "notebook.cards",
    "score": "notebook.cases",
    "score_one": "notebook.cases",
    "aggregate": "notebook.panels",
    "consensus": "notebook.panels",
    "validate": "notebook.outcomes",
    "recalibrate": "notebook.outcomes",
    "derive": "notebook.derivation",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'scoring' has no attribute {name!r}")
    return getattr(importlib.import_module(f"scoring.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
