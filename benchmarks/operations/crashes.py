"""`kill -9` under load.

Each round starts `serve`, lets nine senders save ballots and assessments flat out, and kills it at a random
moment. The store is checked after every kill. This is a crash of the process, not a loss of power.
"""

import random
import time

from django.db import connection

from benchmarks.operations.stage import Stage, on_both_databases, show, site
from benchmarks.operations.traffic import Traffic
from tests.sites import wait_for


def main(rounds: int) -> None:
    traffic, lost, torn = Traffic(Stage(experts=300)), 0, 0
    for _ in range(rounds):
        enough = len(traffic.assessments) + 3
        with site("--no-worker") as running, traffic.flowing(running.url):
            # With no other connection open, SQLite must recover its log as it would after a real crash.
            connection.close()
            wait_for(lambda enough=enough: len(traffic.assessments) >= enough)
            time.sleep(random.uniform(0.1, 0.7))
            running.process.kill()
        lost, torn = max(lost, traffic.lost()), max(torn, traffic.torn())
    show(f"acknowledged saves lost in {rounds} kills", lost, at_most=0, note=traffic.summary())
    show("saves there twice or in part", torn, at_most=0)
    show("saves refused", traffic.refused.total(), at_most=0)


if __name__ == "__main__":
    on_both_databases(main, rounds=20)
