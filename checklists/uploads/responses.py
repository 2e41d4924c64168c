"""A table as a download."""

from collections.abc import Iterable

import polars as pl
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from scoring.tables import csv_chunks


def csv_response(frames: pl.DataFrame | Iterable[pl.DataFrame], name: str) -> StreamingHttpResponse:
    """Streams CSV that Excel opens correctly. `name` ends in ".csv"."""
    headers = {"Content-Disposition": content_disposition_header(True, name), "Cache-Control": "no-store"}
    return StreamingHttpResponse(
        csv_chunks(frames, excel=True), content_type="text/csv; charset=utf-8", headers=headers
    )
