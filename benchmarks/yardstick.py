"""The site's routes plus a minimal page: signed in, through all middleware, one row and the base template."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.test import Client
from django.urls import path

from accounts.models import User
from accounts.signup import create_user
from weighin import urls


def minimal(request: HttpRequest) -> HttpResponse:
    return render(request, "base.html", {"row": User.objects.first()})


urlpatterns = [path("minimal/", minimal), *urls.urlpatterns]


def signed_in_admin() -> tuple[User, Client]:
    address = f"admin{User.objects.count()}@example.org"
    user = create_user(name="Benchmark admin", email=address, password=None, is_site_admin=True)
    client = Client()
    client.force_login(user)
    return user, client


def getting(client: Client, url: str = "/minimal/") -> Callable[[], None]:
    """A job that fetches a page, and fails unless the page is there."""

    def fetch() -> None:
        if (status := client.get(url).status_code) != 200:
            raise RuntimeError(f"{url} answered {status}")

    return fetch
