"""A table of cases, kept as a Parquet file."""

import uuid

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.refusals import Refused
from checklists.models import Checklist
from outcomes.models.job import Job
from scoring.tables import Table
from scoring.tables.parquet import from_parquet


class Source(models.TextChoices):
    UPLOAD = "upload"
    ASSESSMENTS = "assessments"


class DataSet(models.Model):
    """Every column is text, as it was read. Only erasure changes the rows."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    checklist = models.ForeignKey(Checklist, models.CASCADE, related_name="data_sets")
    name = models.CharField(max_length=255)
    source = models.CharField(max_length=12, choices=Source)
    # The job that writes the file.
    job = models.OneToOneField(Job, models.RESTRICT, related_name="data_set")
    created_at = models.DateTimeField(default=timezone.now)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    deleted_at = models.DateTimeField(null=True)

    file = models.CharField(max_length=200, blank=True)
    rows = models.PositiveIntegerField(default=0)
    columns = models.JSONField(default=list)
    # Where erasure looks for a case.
    reference_column = models.TextField(blank=True)
    # How its columns are prepared for building a card from it.
    plan = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("outcomes:data", args=[self.checklist_id, self.pk])

    @property
    def folder(self) -> str:
        return f"data-sets/{self.pk}"

    def require_rows(self) -> None:
        if self.deleted_at:
            raise Refused(_("The data set “%s” has been deleted.") % self.name)
        if not self.file:
            raise Refused(_("The data set “%s” has not been read yet.") % self.name)

    def table(self, rows: int | None = None, columns: list[str] | None = None) -> Table:
        """The whole table, or only its first rows or some of its columns."""
        self.require_rows()
        with default_storage.open(self.file) as stored:
            return from_parquet(stored.read(), rows, columns)
