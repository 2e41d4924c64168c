"""Links that leave the site: their secrets, their addresses and their QR codes."""

import hashlib
import secrets
from typing import Any

import qrcode
from django.conf import settings
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from qrcode.image.svg import SvgPathFillImage


def new_token() -> str:
    return secrets.token_urlsafe(24)


def digest(token: str) -> str:
    """What is stored in a token's place, so that a copy of the database opens no link."""
    return hashlib.sha256(token.encode()).hexdigest()


def site_link(route: str, *args: Any) -> str:
    """A full address. It starts with the configured site URL, never with a request's Host header."""
    return settings.SITE_URL + reverse(route, args=args)


def qr_code(link: str) -> SafeString:
    """An inline SVG. Wrap it in an element of class "qr" with role="img" and a label."""
    return mark_safe(
        qrcode.make(link, image_factory=SvgPathFillImage, border=2).to_string(encoding="unicode")
    )
