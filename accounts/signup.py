"""Creating an account, which always takes an invitation."""

import time

from allauth.account.utils import perform_login
from django import forms
from django.contrib.auth import password_validation
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts import audit
from accounts.models import User
from accounts.refusals import Refused

INVITED_UNTIL = "invited_until"


class AccountForm(forms.Form):
    name = forms.CharField(
        label=_("Your name"), max_length=150, widget=forms.TextInput({"autocomplete": "name"})
    )
    email = forms.EmailField(
        label=_("E-mail address"), max_length=254, widget=forms.EmailInput({"autocomplete": "email"})
    )
    password = forms.CharField(
        label=_("Choose a password"),
        help_text=_("At least 10 characters."),
        strip=False,
        max_length=1000,
        validators=[password_validation.validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


@transaction.atomic
def create_user(*, name: str, email: str, password: str | None, is_site_admin: bool = False) -> User:
    user = User(name=name, email=email.lower(), is_site_admin=is_site_admin)
    user.set_password(password)
    try:
        user.save()
    except IntegrityError:
        raise Refused(
            gettext("An account with this address exists already. Sign in with it instead.")
        ) from None
    audit.record("account.created", target=user, by=user, scope=None)
    return user


def sign_in(request: HttpRequest, user: User, next_path: str) -> HttpResponse:
    return perform_login(request, user, redirect_url=next_path)


def expect_sign_up(request: HttpRequest) -> None:
    """Let this browser, which holds an invitation, make its account through single sign-on."""
    request.session[INVITED_UNTIL] = time.time() + 900


def first_admin_token() -> str | None:
    """The secret of the link that creates the first admin. None once there is one."""
    if User.objects.filter(is_site_admin=True).exists():
        return None
    return salted_hmac("first admin", "", algorithm="sha256").hexdigest()[:32]


@transaction.atomic
def create_first_admin(*, name: str, email: str, password: str) -> User:
    user = create_user(name=name, email=email, password=password, is_site_admin=True)
    # Recording the account has locked the site's trail, so of two at once the later sees the earlier.
    if User.objects.filter(is_site_admin=True).count() > 1:
        raise Refused(gettext("This link has been used. Sign in, or ask for an invitation."))
    return user
