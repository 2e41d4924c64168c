"""Files and tables as downloads."""

from collections.abc import Iterable

import polars as pl
from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from scoring.card import Card
from scoring.formats import FORMATS, export_card
from scoring.tables import csv_chunks


def attachment(name: str) -> dict[str, str]:
    """The header that has a browser save a response under this name."""
    return {"Content-Disposition": content_disposition_header(as_attachment=True, filename=name) or ""}


def card_response(card: Card, format: str) -> HttpResponse:
    """The card exported to one of `FORMATS`."""
    chosen = FORMATS[format]
    headers = attachment(chosen.file_name(card))
    return HttpResponse(export_card(card, format), chosen.media_type, headers=headers)


def csv_response(frames: pl.DataFrame | Iterable[pl.DataFrame], name: str) -> StreamingHttpResponse:
    """Streams CSV that Excel opens correctly. `name` ends in ".csv"."""
    headers = attachment(name) | {"Cache-Control": "no-store"}
    return StreamingHttpResponse(
        csv_chunks(frames, excel=True), content_type="text/csv; charset=utf-8", headers=headers
    )
