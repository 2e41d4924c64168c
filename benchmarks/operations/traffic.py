"""Experts and clinicians who save as fast as the site answers, and a check of what it kept."""

import random
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPException
from uuid import UUID, uuid4

from django.urls import reverse

from accounts import audit
from accounts.models import AuditEvent
from benchmarks.operations.stage import Stage
from checklists.assessments.queries import counts
from checklists.assessments.questions import PREFIX
from checklists.models import Case
from tests.sites import Browser
from tests.voting.panel import fields
from voting.kinds import seed_of

MOST_SAVES_EACH = 2000


def weights(at: int) -> dict[str, str]:
    """Every field changes with the moment, so a save that was kept in part would show."""
    return fields([100, *((at * step) % 97 + 1 for step in (1, 2, 3, 5))]) | {"at": str(at)}


class Traffic:
    def __init__(self, stage: Stage, voters: int = 6, clinicians: int = 3) -> None:
        self.stage, self.voters, self.clinicians = stage, voters, clinicians
        # Each expert's latest save, and who has finished.
        self.sent: Counter[int] = Counter()
        self.acknowledged: Counter[int] = Counter()
        self.finished: set[int] = set()
        self.assessments: set[UUID] = set()
        # An assessment that got no reply is sent again, as the page would.
        self.unanswered: dict[int, UUID] = {}
        self.refused: Counter[int] = Counter()

    @contextmanager
    def flowing(self, url: str) -> Iterator[None]:
        """Ends with the block. Each sender also stops when the site goes."""
        stop, clinician = threading.Event(), Browser(url, self.stage.admin)

        def repeat(step, browser: Browser, number: int) -> None:
            with suppress(ConnectionError, HTTPException):
                for _ in range(MOST_SAVES_EACH):
                    if stop.is_set():
                        return
                    step(browser, number)

        with ThreadPoolExecutor(self.voters + self.clinicians) as pool:
            senders = [pool.submit(repeat, self.vote, Browser(url), n) for n in range(self.voters)]
            senders += [
                pool.submit(repeat, self.assess, clinician.at(url), n) for n in range(self.clinicians)
            ]
            try:
                yield
            finally:
                stop.set()
            for sender in senders:
                sender.result()

    def vote(self, browser: Browser, number: int) -> None:
        who = random.randrange(number, len(self.stage.tokens), self.voters)
        self.sent[who] += 1
        if self._got(200, browser.post(self.stage.panel.own_url(who, "save"), weights(self.sent[who]))):
            self.acknowledged[who] = self.sent[who]
            if random.random() < 0.1 and self._got(
                302, browser.post(self.stage.panel.own_url(who), {"finish": 1})
            ):
                self.finished.add(who)

    def assess(self, browser: Browser, number: int) -> None:
        key = self.unanswered.setdefault(number, uuid4())
        answers = {"plan": "yes", "late": "no", "sites": "many", "size": 50, "arms": key.int % 5}
        form = {PREFIX + name: text for name, text in answers.items()} | {"assessment_id": key}
        if self._got(302, browser.post(reverse("checklists:assess", args=[self.stage.checklist.pk]), form)):
            self.assessments.add(self.unanswered.pop(number))

    def lost(self) -> int:
        """Acknowledged saves that are not in the store."""
        ballots = self._ballots()
        lost = sum(_moments(ballots[who])[0] < at for who, at in self.acknowledged.items())
        lost += sum(not ballots[who].finished_at for who in self.finished)
        return lost + len(
            self.assessments - set(self.stage.checklist.assessments.values_list("pk", flat=True))
        )

    def torn(self) -> int:
        """Saves that are there twice or in part: in their fields, their totals, the counts or the trail."""
        events = Counter(AuditEvent.objects.values_list("action", "target"))
        sheet, faults = self.stage.panel.sheet, audit.verify().faults
        for ballot in self._ballots():
            named, moments = f"voting.ballot:{ballot.pk}", _moments(ballot)
            whole = not ballot.answers or ballot.typed | {"at": str(moments[-1])} == weights(moments[0])
            cast = ballot.finished_at and sheet.read(ballot.typed, (), seed_of(ballot.pk)).cast
            recorded = (events["ballot.started", named], events["ballot.finished", named])
            counts_as_typed = not cast or all(ballot.cast[name] == value for name, value in cast.items())
            if not (whole and counts_as_typed and recorded == (bool(ballot.answers), bool(cast))):
                faults.append(named)
        saved = dict(self.stage.checklist.assessments.values_list("pk", "total"))
        faults += saved.keys() - self.assessments - set(self.unanswered.values())
        for key, total in saved.items():
            if (total, events["assessment.saved", f"checklists.assessment:{key}"]) != (
                70 + key.int % 5 * 2.5,
                1,
            ):
                faults.append(key)
        recorded = sum(count for (action, _), count in events.items() if action == "assessment.saved")
        counted = (recorded, Case.objects.count(), counts(self.stage.checklist).assessments)
        return len(faults) + sum(count != len(saved) for count in counted)

    def summary(self) -> str:
        return f"of {self.acknowledged.total():,} ballot saves and {len(self.assessments):,} assessments"

    def _ballots(self) -> list:
        return list(self.stage.panel.round.ballots.order_by("expert__number"))

    def _got(self, status: int, reply) -> bool:
        self.refused[reply.status] += reply.status != status
        return reply.status == status


def _moments(ballot) -> list[int]:
    return sorted(at for _text, at in ballot.answers.values()) or [0]
