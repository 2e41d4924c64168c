"""Real sites in processes of their own, on loopback, and throwaway PostgreSQL databases."""

import os
import re
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import psycopg

from tests.support import ROOT, lacking, plain_environment


def wait_for(condition, seconds=120):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


@contextmanager
def serving(*options, env, command=(sys.executable, ROOT / "manage.py"), cwd=None):
    """Runs `serve` on a free port. Gives its `process`, its `url`, and `printed()`."""
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "log").open("w") as log:
        arguments = [*command, "serve", "--port", "0", *options]
        env = plain_environment() | {name: str(value) for name, value in env.items()}
        with subprocess.Popen(arguments, env=env, stdout=log, stderr=log, cwd=cwd) as process:
            printed = Path(log.name).read_text
            try:
                wait_for(lambda: "Its data is in" in printed() or process.poll() is not None)
                assert process.poll() is None, printed()
                url = re.search(r"running at (\S+)\. ", printed())[1]
                yield SimpleNamespace(process=process, url=url, printed=printed)
            finally:
                process.terminate()


@contextmanager
def postgres_database(server=None):
    """The URL of an empty database on the server that WEIGHIN_TEST_POSTGRES names."""
    server = server or os.environ.get("WEIGHIN_TEST_POSTGRES")
    if not server:
        lacking("PostgreSQL is absent: set WEIGHIN_TEST_POSTGRES to a server's URL")
    name = f"weighin_test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield f"postgres://{urlsplit(server).netloc}/{name}"
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
