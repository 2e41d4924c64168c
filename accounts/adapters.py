"""How django-allauth behaves here: no open sign-up, links from the site URL, and changes on the trail."""

import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext as _

from accounts import audit
from accounts.links import site_link
from accounts.models import User
from accounts.refusals import Refused
from accounts.signup import INVITED_UNTIL

_RECORDED = {
    "totp_activated": "second_factor.added",
    "totp_deactivated": "second_factor.removed",
    "recovery_codes_generated": "recovery_codes.replaced",
    "account_connected": "single_sign_on.connected",
    "account_disconnected": "single_sign_on.disconnected",
}


def reset_link(key: str) -> str:
    return site_link("account_reset_password_from_key", *key.split("-", 1))


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_reset_password_from_key_url(self, key: str) -> str:
        return reset_link(key)

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        if not settings.EMAIL_HOST:
            # No page offers it then, and a refusal would show which addresses have an account.
            return
        try:
            super().send_mail(template_prefix, email, context)
        except OSError:
            raise Refused(
                _("The mail server could not be reached, so nothing was sent. Try again later.")
            ) from None

    def send_notification_mail(self, template_prefix: str, user: User, *args: Any, **kwargs: Any) -> None:
        # allauth calls this after each change to an account's security.
        if action := _RECORDED.get(template_prefix.rpartition("/")[2]):
            with transaction.atomic():
                audit.record(action, target=user, by=user, scope=None)

    def set_password(self, user: User, password: str) -> None:
        user.set_password(password)
        with transaction.atomic():
            user.save(update_fields=["password"])
            audit.record("password.changed", target=user, by=user, scope=None)

    def login(self, request: HttpRequest, user: User) -> None:
        with transaction.atomic():
            super().login(request, user)
            audit.record("account.signed_in", target=user, by=user, scope=None)


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: Any) -> bool:
        return request.session.get(INVITED_UNTIL, 0) > time.time()

    def populate_user(self, request: HttpRequest, sociallogin: Any, data: dict[str, Any]) -> User:
        user = super().populate_user(request, sociallogin, data)
        user.name = (data.get("name") or user.email)[:150]
        return user

    @transaction.atomic
    def save_user(self, request: HttpRequest, sociallogin: Any, form: Any = None) -> User:
        user = super().save_user(request, sociallogin, form)
        request.session.pop(INVITED_UNTIL, None)
        audit.record("account.created", target=user, by=user, scope=None)
        return user
