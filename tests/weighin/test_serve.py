import os
import signal
import sqlite3
import subprocess
from contextlib import closing
from urllib.request import urlopen

import pytest
from django.db import connection

from tests.sites import Browser, serving, wait_for
from tests.store.facts import ARCHIVE
from tests.support import program, run_weighin
from weighin.commands import serve


def children(pid):
    return subprocess.run([program("pgrep"), "-P", str(pid)], capture_output=True, text=True).stdout.split()


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_the_life_of_a_site(tmp_path):
    env = {"WEIGHIN_DATA_DIR": str(tmp_path)}
    with serving(env=env) as site:
        assert site.url.startswith("http://127.0.0.1:")
        browser = Browser(site.url)
        assert browser.get("/healthz").status == 200
        for path, is_kept in (("/account/login/", True), ("/static/weighin/mark.svg", False)):
            assert (browser.get(path).status, bool(browser.connection.sock)) == (200, is_kept)
        assert b"first admin" in urlopen(site.printed().partition("one-time link: ")[2].split()[0]).read()
        assert (tmp_path / "secret-key").stat().st_mode & 0o077 == 0
        assert (
            "Try another --port"
            in run_weighin("serve", "--port", site.url.rpartition(":")[2], env=env).stderr
        )

        assert "Stop the site" in run_weighin("restore", ARCHIVE, env=env).stderr

        [first] = wait_for(lambda: children(site.process.pid))
        os.kill(int(first), signal.SIGKILL)
        [second] = wait_for(lambda: set(children(site.process.pid)) - {first})
        site.process.kill()
        wait_for(lambda: not is_running(second))

    with closing(sqlite3.connect(tmp_path / "weighin.sqlite3", isolation_level=None)) as database:
        database.executescript(
            "DROP TABLE django_session; DELETE FROM django_migrations WHERE app = 'sessions'"
        )
        with serving("--no-worker", env=env) as site:
            [backup] = (tmp_path / "backups").iterdir()
            assert str(backup) in site.printed()

        database.execute("INSERT INTO django_migrations VALUES (NULL, 'voting', '9999_later', '2040-01-01')")
    refused = run_weighin("serve", "--port", 0, env=env)
    assert (refused.returncode, "newer release" in refused.stderr) == (1, True)


def test_the_documented_deployment_passes_djangos_checks():
    env = {"WEIGHIN_SITE_URL": "https://weighin.example.org", "DJANGO_ALLOW_ASYNC_UNSAFE": ""}

    checked = run_weighin("check", "--deploy", env=env)

    assert "no issues (0 silenced)" in checked.stdout


def test_sqlite_is_set_up_to_lose_nothing(db):
    if connection.vendor != "sqlite":
        pytest.skip("the database is not SQLite")
    with connection.cursor() as cursor:
        found = [cursor.execute(f"PRAGMA {name}").fetchone()[0] for name in ("journal_mode", "synchronous")]

    assert (*found, connection.transaction_mode) == ("wal", 2, "IMMEDIATE")


def test_the_demo_gets_none_of_the_real_sites_stores(monkeypatch, tmp_path):
    real = {
        "WEIGHIN_DATA_DIR": str(tmp_path),
        "DATABASE_URL": "postgres:///real",
        "WEIGHIN_MAIL_HOST": "mail",
    }
    monkeypatch.setattr(os, "environ", real)

    serve._keep_apart()

    assert real == {"WEIGHIN_DATA_DIR": str(tmp_path / "demo"), "WEIGHIN_DEMO": "1"}
