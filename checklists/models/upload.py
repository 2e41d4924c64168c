"""A table that a user has uploaded and is still confirming."""

import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone

from checklists.models.checklist import Checklist


def generated_name(upload: "Upload", _given: str) -> str:
    return f"uploads/{upload.pk}"


class Upload(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    checklist = models.ForeignKey(Checklist, models.CASCADE, related_name="uploads")
    uploaded_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    uploaded_at = models.DateTimeField(default=timezone.now)
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to=generated_name)
    # What the user has settled about reading it, such as the sheet and the decimal mark.
    choices = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.name
