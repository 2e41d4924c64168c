"""The stated limits: just past each is refused, and real use is accepted.

Each command runs alone under a cap of 4 GB of address space and 60 s of CPU. A refusal must exit non-zero
with one message that names the limit. The figure is CPU seconds, start-up included. Requests go to `serve`.
"""

import functools
import io
import json
import resource
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import xlsxwriter
from django.conf import settings
from django.urls import reverse

from benchmarks.harness import WEIGHIN, report
from benchmarks.operations.stage import Stage, site
from scoring.card import base, files
from scoring.panel.tables import MOST_EXPERTS as MOST_BALLOTS
from scoring.tables import limits
from tests.sites import Browser
from voting.experts.actions import MOST_EXPERTS
from weighin.rate import REQUESTS_A_MINUTE
from weighin.serving import MOST_REQUEST_BYTES


def _items(count: int, **more: object) -> list[dict]:
    return [
        {"key": f"i{n}", "label": f"Item {n}", "kind": "yes_no", "points": 1} | more for n in range(count)
    ]


def _card(items: list[dict]) -> bytes:
    return json.dumps(
        {"format": "weighin/1", "title": "Simulated", "higher_is": "worse", "items": items}
    ).encode()


def _table(rows: int, columns: int, cell: str = "1") -> bytes:
    header = ",".join(f"i{n}" for n in range(columns))
    return f"{header}\n".encode() + (",".join([cell] * columns) + "\n").encode() * rows


def _ballots(experts: int, items: int) -> bytes:
    rows = [f"E{e}," + ",".join(str(e * (n + 7) % 100 + 1) for n in range(items)) for e in range(experts)]
    return b"expert," + _table(0, items) + "\n".join(rows).encode()


def _workbook(*, far_cell: bool = False, padding: int = 0) -> bytes:
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["i0", 1])
        sheet.write(*((999_999, 4000) if far_cell else (2, 0)), 1)
    with (
        zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("padding.xml", "w") as entry,
    ):
        entry.writelines(b" " * 1_000_000 for _ in range(padding // 1_000_000))
    return content.getvalue()


def _cases() -> Iterator[tuple[str, str, bytes, bytes | int, str]]:
    """A name, the command, its card, its table (or an empty one's size) and words of the refusal, if any."""
    one, row = _card(_items(1)), _table(1, 1)
    yield "5,000,000 rows", "score", _card(_items(10)), _table(5_000_000, 10), ""
    yield "500 items", "score", _card(_items(500)), _table(10_000, 500), ""
    yield "2,000 experts on 50 items", "aggregate", _card(_items(50)), _ballots(2000, 50), ""
    yield "file size", "score", one, limits.MOST_BYTES + 1, "GB"
    yield "rows", "score", one, _table(limits.MOST_ROWS + 1, 1), f"{limits.MOST_ROWS:,}"
    yield "columns", "score", one, _table(1, limits.MOST_COLUMNS + 1), f"{limits.MOST_COLUMNS:,}"
    yield "cells", "score", one, _table(limits.MOST_CELLS // 4000 + 1, 4000), f"{limits.MOST_CELLS:,}"
    yield "cell length", "score", one, _table(1, 1, "x" * 100_001), f"{limits.MOST_CELL_LENGTH:,}"
    yield "unpacked workbook", "score", one, _workbook(padding=limits.MOST_UNPACKED_BYTES), "GB"
    yield "a sheet's span", "score", one, _workbook(far_cell=True), f"{limits.MOST_SHEET_CELLS:,}"
    yield "ballots", "aggregate", _card(_items(2)), _ballots(MOST_BALLOTS + 1, 2), f"{MOST_BALLOTS:,}"
    yield "card size", "score", one + b" " * files.MOST_BYTES, row, "MB"
    yield "items", "score", _card(_items(base.MOST_ITEMS + 1)), row, "000"
    levels = [{"code": f"c{n}", "label": f"Level {n}", "points": n} for n in range(base.MOST_LEVELS + 1)]
    choice = {"key": "i0", "label": "Item", "kind": "choice", "levels": levels}
    yield "levels", "score", _card([choice]), row, str(base.MOST_LEVELS)
    condition = functools.reduce(lambda c, _: {"any": [c, c]}, range(9), {"item": "i0", "is": "yes"})
    yield (
        "nesting",
        "score",
        _card([_items(1)[0], _items(2, yes_if=condition)[1]]),
        row,
        str(base.MOST_NESTING),
    )
    yield "nesting, 1,000,000 deep", "score", b'{"items":' + b"[" * 1_000_000, row, "card"
    yield "label length", "score", _card(_items(1, label="x" * 501)), row, "500"


def _capped() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (4_000_000_000,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def commands(folder: Path) -> None:
    for name, command, card, content, words in _cases():
        table = folder / (
            "table.xlsx" if isinstance(content, bytes) and content[:2] == b"PK" else "table.csv"
        )
        (folder / "card.json").write_bytes(card)
        with table.open("wb") as file:
            file.write(content) if isinstance(content, bytes) else file.truncate(content)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run(
            [*WEIGHIN, command, folder / "card.json", table],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=_capped,
            timeout=300,
        )
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        said = done.stderr.replace(str(folder), "")
        _show(name, words, seconds, said, is_right=done.returncode == bool(words) and "Traceback" not in said)


def requests() -> None:
    stage = Stage(experts=3)
    experts = reverse("voting:experts", args=[stage.checklist.pk])
    with site("--no-worker") as running:

        def send(name: str, status: int, words: str, request) -> None:
            browser, began = Browser(running.url, stage.admin), time.perf_counter()
            reply = request(browser)
            said = reply.text[max(0, reply.text.find(words) - 40) :] if words else ""
            _show(name, words, time.perf_counter() - began, said, is_right=reply.status == status)

        def inviting(count: int):
            return lambda browser: browser.post(
                experts, {"experts": "\n".join(f"Expert {n}" for n in range(count))}
            )

        def flooding(browser: Browser):
            replies = (browser.get("/healthz") for _ in range(2 * REQUESTS_A_MINUTE + 1))
            return next(reply for reply in replies if reply.status != 200)

        send("2,000 experts invited", 302, "", inviting(2000))
        send("experts", 200, f"{MOST_EXPERTS:,}", inviting(MOST_EXPERTS + 1))
        too_long = {"information": "x" * settings.DATA_UPLOAD_MAX_MEMORY_SIZE}
        send("a form's size", 400, "too large", lambda browser: browser.post(experts, too_long))
        announced = {"Content-Length": str(MOST_REQUEST_BYTES)}
        send(
            "an upload's size",
            413,
            str(MOST_REQUEST_BYTES),
            lambda browser: browser.get(experts, **announced),
        )
        send("request rate (time to reach it)", 429, f"{REQUESTS_A_MINUTE:,}", flooding)


def _show(name: str, words: str, seconds: float, said: str, *, is_right: bool) -> None:
    figure = seconds if is_right and words in said else float("inf")
    verdict, note = "refused" if words else "accepted", " ".join(said.split())[:150]
    report(f"{name}: {verdict}, seconds", figure, at_most=10 if words else 60, note=note)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        commands(Path(scratch))
    requests()
