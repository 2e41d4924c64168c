"""A worker for background jobs."""

import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from django.core.management import BaseCommand, CommandParser
from django.db import Error, close_old_connections
from django.utils.crypto import get_random_string
from django_tasks_db.management.commands.db_worker import Worker

from checklists.uploads.actions import delete_stale_uploads
from outcomes.jobs import recovery

SECONDS_BETWEEN_LOOKS = 0.5
SECONDS_BETWEEN_RENEWALS = 5

logger = logging.getLogger(__name__)


class Command(BaseCommand):
    help = "Do background jobs, and take over those of workers that have died. Several may run at once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--with-parent",
            action="store_true",
            help="exit when standard input closes, as a pipe does when the process that holds it dies",
        )

    def handle(self, *args: Any, with_parent: bool, **options: Any) -> None:
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        if with_parent:
            threading.Thread(target=_wait_for_parent, args=[stop], daemon=True).start()
        # Jobs run beside this thread, so that leases are renewed and signals heard during a long fit.
        working = threading.Thread(target=_take_jobs, daemon=True)
        working.start()
        while working.is_alive() and not stop.is_set():
            with suppress(Error, OSError):
                close_old_connections()
                recovery.renew_leases()
                recovery.recover()
                delete_stale_uploads()
            stop.wait(SECONDS_BETWEEN_RENEWALS)
        with suppress(Error):
            recovery.hand_back()
        # An ordinary exit would wait for the libraries' own threads.
        os._exit(0 if stop.is_set() else 1)


def _wait_for_parent(stop: threading.Event) -> None:
    sys.stdin.buffer.read()
    stop.set()


def _take_jobs() -> None:
    if sys.platform != "win32":
        # Pages and votes go first when the processors are busy.
        os.nice(5)
    worker = Worker(
        queue_names=["*"],
        excluded_queue_names=[],
        backend_name="default",
        interval=SECONDS_BETWEEN_LOOKS,
        batch=False,
        startup_delay=False,
        max_tasks=None,
        worker_id=get_random_string(32),
    )
    while True:
        try:
            worker.run()
        except Error as error:
            logger.error("The worker cannot use the database (%s). It will try again.", type(error).__name__)
            time.sleep(SECONDS_BETWEEN_RENEWALS)
