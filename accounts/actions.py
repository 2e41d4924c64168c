"""Changes to one's own account."""

from django.db import transaction

from accounts import audit
from accounts.models import User


@transaction.atomic
def rename_account(*, name: str, by: User) -> None:
    User.objects.filter(pk=by.pk).update(name=name)
    audit.record("account.renamed", target=by, by=by, scope=None)
