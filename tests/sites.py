"""Real sites in processes of their own, on loopback, and throwaway PostgreSQL databases."""

import os
import re
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

import psycopg
from django.core.files.base import ContentFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, Client, encode_multipart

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


class Browser:
    """One kept-alive connection with its cookies. It follows no redirect, and is light enough for load."""

    def __init__(self, url, user=None):
        self.cookies = {"csrftoken": "x" * 32}
        if user:
            (client := Client()).force_login(user)
            self.cookies |= {name: morsel.value for name, morsel in client.cookies.items()}
        self.connection = HTTPConnection(urlsplit(url).netloc, timeout=60)

    def __del__(self):
        self.connection.close()

    def at(self, url):
        """The same browser, as a load balancer would send it to another process."""
        other = Browser(url)
        other.cookies = self.cookies
        return other

    def get(self, path, **headers):
        return self._send("GET", path, None, headers)

    def post(self, path, fields=()):
        kind = "application/x-www-form-urlencoded"
        return self._send("POST", path, urlencode(fields).encode(), {"Content-Type": kind})

    def upload(self, path, content, name="cases.csv"):
        body = encode_multipart(BOUNDARY, {"file": ContentFile(content, name)})
        return self._send("POST", path, body, {"Content-Type": MULTIPART_CONTENT})

    def _send(self, method, path, body, headers):
        cookies = "; ".join(map("=".join, self.cookies.items()))
        try:
            self.connection.request(
                method, path, body, headers | {"Cookie": cookies, "X-CSRFToken": self.cookies["csrftoken"]}
            )
            reply = self.connection.getresponse()
            text = reply.read().decode(errors="replace")
        except BaseException:
            self.connection.close()
            raise
        self.cookies.update(
            each.partition(";")[0].split("=", 1) for each in reply.msg.get_all("Set-Cookie", ())
        )
        return SimpleNamespace(status=reply.status, text=text, location=reply.getheader("Location"))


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
