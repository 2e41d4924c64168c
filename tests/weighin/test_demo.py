import re

from django.test import Client
from django.urls import reverse

from accounts import audit
from checklists.models import Checklist
from weighin.demo.build import build_demo
from weighin.demo.tour import role_links


def test_the_demo_is_built_once_and_every_link_of_its_tour_opens(db, settings, client):
    settings.DEMO, settings.SITE_URL = True, "http://testserver"
    build_demo(trials=20)
    build_demo()

    tour = client.get(role_links()["admin"], follow=True).text.partition("<main")[2]
    pages = [Client().get(link, follow=True) for link in re.findall(r'href="(http[^"]+)"', tour)]

    assert Checklist.objects.count() == 4
    assert len(pages) == 10
    assert all(page.status_code == 200 and "is simulated" in page.text for page in pages)
    assert not any(page.request["PATH_INFO"] == reverse("account_login") for page in pages)
    assert not audit.verify().faults
