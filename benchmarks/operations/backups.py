"""A backup under load, then its restore.

`weighin backup` runs while nine senders save flat out and a worker analyses. The archive is restored into a
second, empty site, whose own backup must hold the very same rows and files. It is then restored over the
first site, where every save acknowledged before the backup began must be present, none in part, and every
row that cannot change must equal the live site's.
"""

import copy
import os
import subprocess
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

from django.db import connection

from benchmarks.harness import WEIGHIN
from benchmarks.operations.stage import Stage, on_both_databases, show, site
from benchmarks.operations.traffic import Traffic
from tests.sites import postgres_database, wait_for
from tests.store.archives import contents

_UNCHANGING = ("checklists.scorecard", "checklists.assessment", "outcomes.dataset", "accounts.auditevent")


def main(assessments: int, cases: int) -> None:
    stage = Stage(experts=300)
    traffic, data = Traffic(stage), stage.data_set(cases)
    stage.analyse(data)
    with tempfile.TemporaryDirectory() as folder:
        busy, quiet, again = (Path(folder, f"{name}.zip") for name in ("busy", "quiet", "again"))
        with site() as running, traffic.flowing(running.url):
            latest = time.monotonic() + 30
            wait_for(lambda: len(traffic.assessments) >= assessments or time.monotonic() > latest)
            before = copy.copy(traffic)
            for name in ("acknowledged", "finished", "assessments"):
                setattr(before, name, getattr(traffic, name).copy())
            show("seconds to back up under load", _weighin("backup", "-o", busy))
            meanwhile = traffic.acknowledged.total() - before.acknowledged.total()
        show("saves refused", traffic.refused.total(), at_most=0, note=f"{meanwhile:,} saved meanwhile")
        _weighin("backup", "-o", quiet)
        with postgres_database() if connection.vendor == "postgresql" else nullcontext("") as url:
            second = {"WEIGHIN_DATA_DIR": f"{folder}/second", "DATABASE_URL": url}
            show("seconds to restore", _weighin("restore", busy, **second))
            _weighin("backup", "-o", again, **second)
        kept, restored, live = map(contents, (busy, again, quiet))
        differing = sum(kept.get(name) != restored.get(name) for name in kept | restored)
        show("tables and files that differ after a restore", differing, at_most=0, note=f"of {len(kept)}")
        unlike = sum(len(_rows(restored, table) - _rows(live, table)) for table in _UNCHANGING)
        unlike += restored[f"files/{data.file}"] != live[f"files/{data.file}"]
        show("restored rows unlike the live site's", unlike, at_most=0)
        connection.close()
        _weighin("restore", busy, "--replace")
    show("saves from before the backup lost", before.lost(), at_most=0, note=before.summary())
    show("saves there twice or in part", traffic.torn(), at_most=0)


def _rows(archive: dict, table: str) -> set[str]:
    return set(map(repr, archive[f"tables/{table}.jsonl"]))


def _weighin(*arguments: str | Path, **env: str) -> float:
    began = time.perf_counter()
    done = subprocess.run(
        [*WEIGHIN, *arguments], env=os.environ | env, capture_output=True, text=True, timeout=300
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    return time.perf_counter() - began


if __name__ == "__main__":
    on_both_databases(main, assessments=300, cases=100_000)
