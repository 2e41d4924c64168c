"""What a checklist predicts, and what became of each assessed case."""

from datetime import date, timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from checklists.models import Case, Checklist


class Counted(models.TextChoices):
    FIRST = "first", _("The first")
    LATEST = "latest", _("The latest")


class Definition(models.Model):
    checklist = models.OneToOneField(Checklist, models.CASCADE, primary_key=True)
    name = models.CharField(max_length=150)
    # A quantity, such as a length of stay, rather than an event.
    is_number = models.BooleanField(default=False)
    wanted = models.BooleanField(default=False)
    horizon_days = models.PositiveIntegerField(null=True, blank=True)
    horizon_date = models.DateField(null=True, blank=True)
    guided_care = models.BooleanField(default=False)
    # Which assessment stands for a case that has several.
    counted = models.CharField(max_length=10, choices=Counted, default=Counted.FIRST)
    # Kept up by the actions, so that no page has to count a million rows.
    known = models.PositiveIntegerField(default=0)
    events = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(horizon_days=None) | models.Q(horizon_date=None), name="one_horizon"
            ),
        ]

    def __str__(self) -> str:
        # People often put the horizon in the name as well.
        return self.name if self.horizon.casefold() in self.name.casefold() else f"{self.name} {self.horizon}"

    @property
    def horizon(self) -> str:
        if self.horizon_days:
            return ngettext("within %d day", "within %d days", self.horizon_days) % self.horizon_days
        return gettext("by %s") % date_format(self.horizon_date, "j F Y") if self.horizon_date else ""

    def last_day_due(self, today: date) -> date:
        """The last day of assessment whose cases have had their whole horizon before today."""
        if self.horizon_days:
            return today - timedelta(days=self.horizon_days + 1)
        if self.horizon_date:
            return self.horizon_date if self.horizon_date < today else date(1800, 1, 1)
        return today


class Outcome(models.Model):
    """It goes, with its earlier values, when the case is erased."""

    case = models.OneToOneField(Case, models.CASCADE, primary_key=True)
    # 1 or 0 for an event, or else the quantity. Null says that follow-up could not find out.
    value = models.FloatField(null=True)
    recorded_at = models.DateTimeField(default=timezone.now)
    recorded_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    # What it replaced, oldest first, each as {"value", "at", "by"}.
    earlier = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Outcome of case {self.pk}"
