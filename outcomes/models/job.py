"""Work that is done outside a request."""

import uuid

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from checklists.models import Checklist


class State(models.TextChoices):
    WAITING = "waiting", _("Waiting")
    RUNNING = "running", _("Running")
    DONE = "done", _("Done")
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("Cancelled")


UNFINISHED = (State.WAITING, State.RUNNING)


class Job(models.Model):
    """The truth about one piece of work. The task queue only tells a worker to look at it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    checklist = models.ForeignKey(Checklist, models.CASCADE, related_name="jobs")
    title = models.CharField(max_length=300)
    # The dotted path of a function that takes an `Attempt` and these keyword arguments.
    work = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    # The page that shows what came of it.
    next_path = models.CharField(max_length=300)
    can_cancel = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    share = models.FloatField(default=0)
    doing = models.CharField(max_length=200, blank=True)
    # Why it failed, or what it did.
    message = models.TextField(blank=True)
    finished_at = models.DateTimeField(null=True)

    task_id = models.CharField(max_length=64, blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    # Only the attempt that holds the token may write, so one that was given up for dead changes nothing.
    token = models.UUIDField(null=True)
    lease_until = models.DateTimeField(default=timezone.now)
    # Stored files that nothing else names. If an attempt dies, the next one removes them.
    loose_files = models.JSONField(default=list)

    class Meta:
        indexes = [models.Index(fields=["state", "lease_until"])]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("outcomes:job", args=[self.checklist_id, self.pk])

    @property
    def is_done(self) -> bool:
        return self.state == State.DONE

    @property
    def is_unfinished(self) -> bool:
        return self.state in UNFINISHED
