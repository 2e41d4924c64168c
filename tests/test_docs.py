import json
import re

import pytest

from scoring.card import make_card, read_card
from tests.support import EXAMPLE, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")

    assert [page for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []


def test_the_card_files_examples_are_valid():
    card, item = re.findall(r"```json(.*?)```", (ROOT / "docs/card-file.md").read_text("utf-8"), re.DOTALL)

    assert read_card(card).items == make_card(EXAMPLE).items
    assert make_card(EXAMPLE | {"items": [json.loads(item)]}).items[0].units == ("°C", "°F")
