"""What a kind of run is. The kind "AREA.NAME" is `NAME`, in capitals, in `outcomes/AREA/kinds.py`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import polars as pl
from django.utils.module_loading import import_string

from outcomes.models import Run
from scoring.card import Card

Progress = Callable[[float, str], None]


@dataclass(frozen=True)
class Output:
    """The same inputs must give the same output."""

    result: dict[str, Any]
    # A report document. With one, the run has charts and a PDF.
    document: Any = None
    cards: dict[str, Card] = field(default_factory=dict)
    # What lists show: "text", and optionally the "tone" and "label" of a chip.
    summary: dict[str, Any] = field(default_factory=dict)
    # The rows that were not used: "line" (in the data set's file) and "reason".
    left_out: pl.DataFrame | None = None


@dataclass(frozen=True)
class Kind:
    name: str
    compute: Callable[[Run, Progress], Output]
    # The name of the route, taking `checklist` and `run`, that shows a finished run.
    route: str
    # That of the route, taking `checklist` and `data`, on which its settings are chosen.
    set_up_route: str = "outcomes:data"


def kind_named(name: str) -> Kind:
    area, _, kind = name.partition(".")
    return import_string(f"outcomes.{area}.kinds.{kind.upper()}")
