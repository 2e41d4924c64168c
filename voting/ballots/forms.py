"""Consent, conflicts of interest and recusal."""

from typing import Any
from uuid import UUID

from django import forms
from django.utils.translation import gettext_lazy as _

from checklists.models import Draft
from voting.experts.actions import open_rounds


def recusal_choices(checklist_id: UUID) -> list[tuple[str, str]]:
    """The items that are being voted on, or may be next."""
    cards = [Draft.objects.get(pk=checklist_id).card, *(each.card for each in open_rounds(checklist_id))]
    return list({item.key: item.label for card in cards for item in card.items if item.is_scored}.items())


class InterestsForm(forms.Form):
    conflicts = forms.CharField(
        label=_("Conflicts of interest"),
        help_text=_(
            "Anything that others might think could sway you. The organisers see this, with your name."
        ),
        widget=forms.Textarea({"rows": 2}),
        max_length=2000,
        required=False,
    )
    recused = forms.MultipleChoiceField(label=_("Items that you should not vote on"), required=False)

    def __init__(self, *args: Any, checklist_id: UUID, already: list[str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = recusal_choices(checklist_id)
        self.already = [label for key, label in choices if key in already]
        field: Any = self.fields["recused"]
        field.choices = [(key, label) for key, label in choices if key not in already]


class ConsentForm(InterestsForm):
    consent = forms.BooleanField(
        label=_("I have read this and agree to take part"),
        error_messages={"required": _("Tick the box to take part.")},
    )
    private_email = forms.EmailField(
        label=_("Your own e-mail address (optional)"),
        help_text=_(
            "Reminders to this address will carry your private link, so that they work on any device."
        ),
        required=False,
    )
