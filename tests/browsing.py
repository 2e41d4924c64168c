"""Chromium against a live server. WEIGHIN_SCREENSHOTS names a folder for pictures of the pages checked."""

import os
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings as django_settings
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.support import program

PHONE = {"width": 390, "height": 844}
DESKTOP = {"width": 1280, "height": 860}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def chromium():
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium, live_server, transactional_db, settings):
    """Opens a page in a browser of its own, signed in as `user` if one is given.

    A script error or a breach of the content security policy fails the test.
    """
    settings.SITE_URL = live_server.url
    contexts, faults = [], []

    def visit(path, user=None, *, phone=False):
        context = chromium.new_context(base_url=live_server.url, viewport=PHONE if phone else DESKTOP)
        context.set_default_timeout(30_000)
        contexts.append(context)
        if user:
            client = Client()
            client.force_login(user)
            name = django_settings.SESSION_COOKIE_NAME
            context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults


def check_page(page, name):
    """Axe finds nothing on the page, and it fits a phone without scrolling sideways."""
    page.wait_for_load_state()
    found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
    assert found.violations_count == 0, f"{name}: {found.generate_report()}"
    size = page.viewport_size
    for kind, viewport in (("desktop", DESKTOP), ("phone", PHONE)):
        page.set_viewport_size(viewport)
        if folder := os.environ.get("WEIGHIN_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{name}-{kind}.png", full_page=True, caret="initial")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], f"{name} is too wide"
    page.set_viewport_size(size)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()
