"""Log lines that say where a fault lies, and hold no tokens or answers."""

import copy
import logging
import re
import traceback
from typing import Any

from django.db import OperationalError

_SECRET = re.compile(r"[\w-]{20,}")


class DiscreetFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")

    def formatMessage(self, record: logging.LogRecord) -> str:
        request = getattr(record, "request", None)
        if request is None or not hasattr(request, "method"):
            record.message = _SECRET.sub("…", record.message)
        else:
            # The route's pattern stands for the path, which may hold a link's secret.
            route = f"/{match.route}" if (match := request.resolver_match) else "an unknown address"
            record.message = f"{getattr(record, 'status_code', '')} for {request.method} {route}"
        return super().formatMessage(record)

    def format(self, record: logging.LogRecord) -> str:
        record = copy.copy(record)
        record.exc_text = None  # Another handler's full traceback may be kept there.
        if record.levelno < logging.ERROR:
            record.exc_info = None
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        kind, error, trace = ei
        # An error's own text often quotes the value at fault. Only these two are about the machine.
        detail = f": {_SECRET.sub('…', str(error))}" if isinstance(error, OSError | OperationalError) else ""
        return "".join([*traceback.format_tb(trace), kind.__name__, detail])
