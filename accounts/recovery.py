"""The way back in for someone who has lost a password or a phone, on a site that may send no mail."""

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from allauth.mfa.models import Authenticator
from django.db import transaction

from accounts import audit
from accounts.adapters import reset_link
from accounts.models import User
from accounts.refusals import Refused


@transaction.atomic
def recovery_link(*, address: str, lost_phone: bool) -> str:
    if (user := User.objects.filter(email=address.strip().lower()).first()) is None:
        raise Refused(f"No account has the address {address}.")
    if lost_phone:
        Authenticator.objects.filter(user=user).delete()
    audit.record(
        "reset_link.made", target=user, by=audit.SYSTEM, scope=None, second_factor_removed=lost_phone
    )
    return reset_link(f"{user_pk_to_url_str(user)}-{default_token_generator.make_token(user)}")
