"""An expert's two links. Both are derived from the site's secret key, so the database holds neither."""

from django.utils.crypto import salted_hmac

from accounts.links import site_link
from voting.models import Expert


def invitation_token(expert: Expert) -> str:
    return _token("invitation", f"{expert.pk}:{expert.issue}")


def private_token(expert: Expert) -> str:
    return _token("private", f"{expert.pk}:{expert.issue}:{expert.device_digest}")


def invitation_link(expert: Expert) -> str:
    """What an admin hands out. It can be claimed once, and never shows a ballot."""
    return site_link("voting:invitation", expert.pk, invitation_token(expert))


def private_link(expert: Expert) -> str:
    """What the expert gets in exchange. It must never reach an admin."""
    return site_link("voting:home", private_token(expert))


def _token(purpose: str, value: str) -> str:
    return salted_hmac(f"voting.{purpose}", value, algorithm="sha256").hexdigest()[:32]
