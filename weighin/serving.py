"""What `serve` does once Django is set up: migrate, keep a worker alive, and answer requests."""

import os
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection

from accounts.links import site_link
from accounts.signup import first_admin_token
from weighin.channels import Channel
from weighin.commands._site import say
from weighin.demo.build import build_demo
from weighin.demo.tour import role_links
from weighin.rate import RateLimit
from weighin.store import schema
from weighin.store.backup import keep_copy

MOST_REQUEST_BYTES = 2_100_000_000


def serve(listener: socket.socket, *, with_worker: bool) -> None:
    _prepare_database()
    server = waitress.create_server(
        RateLimit(get_wsgi_application()), sockets=[listener], **_server_options()
    )
    server.channel_class = Channel
    if settings.DEMO:
        build_demo()
        print(
            "Open the demo as:",
            *(f"  {role:<10}{link}" for role, link in role_links().items()),
            sep="\n",
            flush=True,
        )
    elif token := first_admin_token():
        print(
            f"Create the first admin with this one-time link: {site_link('first_admin', token)}", flush=True
        )
    say(f"Weighin is running at {settings.SITE_URL}. Ctrl+C stops it.\nIts data is in {settings.DATA_DIR}.")
    # This thread's connection stays open, which is how `restore` can tell that the site is running.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with _worker() if with_worker else nullcontext():
        server.run()


def _prepare_database() -> None:
    on_sqlite = connection.vendor == "sqlite"
    with schema.alone():
        applied = schema.applied()
        schema.refuse_if_newer(applied, "This database")
        if on_sqlite and applied and schema.is_behind():
            say(f"Upgrading the database. A backup from before is in {keep_copy('upgrade')}.")
        schema.migrate()
    version = sqlite3.sqlite_version_info
    mended = version >= (3, 51, 3) or (3, 50, 7) <= version < (3, 51) or (3, 44, 6) <= version < (3, 45)
    if on_sqlite and not mended and not settings.DEMO:
        say(f"Note: SQLite {sqlite3.sqlite_version} has a rare fault, mended in 3.51.3. Keep backups.")


def _server_options() -> dict[str, Any]:
    options = {
        "threads": 8,
        # Windows waits on 512 sockets at most. A room of phones holds several each, so idle ones go early.
        "connection_limit": 450 if os.name == "nt" else 900,
        "asyncore_use_poll": os.name != "nt",
        "channel_timeout": 30,
        "cleanup_interval": 10,
        "max_request_body_size": MOST_REQUEST_BYTES,
        "ident": "",
    }
    trusted = {"trusted_proxy": settings.PROXY, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    return options | trusted if settings.PROXY else options


@contextmanager
def _worker() -> Iterator[None]:
    """Runs a worker, again whenever it dies. It leaves when its standard input closes, however we end."""
    stopping = threading.Event()
    running: list[subprocess.Popen[bytes]] = []
    command = [sys.executable, "-m", "weighin", "work", "--with-parent"]

    def keep_alive() -> None:
        while True:
            with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=settings.PACKAGE_DIR.parent) as process:
                running[:] = [process]
                if stopping.is_set():
                    process.terminate()
                process.wait()
            if stopping.wait(3):
                return
            say("The worker stopped. Starting it again.")

    keeper = threading.Thread(target=keep_alive, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        for process in running:
            process.terminate()
        keeper.join(10)
