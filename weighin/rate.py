"""Stops one runaway browser or script from taking a web process from everyone else."""

import threading
import time
from collections import Counter
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.utils.translation import gettext as _

# Newcomers in a room have no cookies yet, so the largest panel must fit within one allowance.
REQUESTS_A_MINUTE = 6000


class RateLimit:
    """Counts by address and cookies, so a room behind one address is many browsers.

    Each process counts for itself, since what it guards is its own time. The API counts by token instead.
    """

    def __init__(self, application: WSGIApplication) -> None:
        self.application, self.lock = application, threading.Lock()
        self.minute = 0
        self.counts: Counter[int] = Counter()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        browser = hash(
            (environ["REMOTE_ADDR"], environ.get("HTTP_COOKIE"), environ.get("HTTP_AUTHORIZATION"))
        )
        minute, second = divmod(int(time.monotonic()), 60)
        with self.lock:
            if minute != self.minute:
                self.minute, self.counts = minute, Counter()
            self.counts[browser] += 1
            is_within = self.counts[browser] <= REQUESTS_A_MINUTE
        if is_within:
            return self.application(environ, start_response)
        headers = [("Content-Type", "text/plain; charset=utf-8"), ("Retry-After", str(60 - second))]
        start_response("429 Too Many Requests", headers)
        reason = _("A browser may make %s requests a minute. Wait a minute, then try again.")
        return [(reason % f"{REQUESTS_A_MINUTE:,}").encode()]
