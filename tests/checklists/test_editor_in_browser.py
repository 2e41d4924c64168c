from django.urls import reverse
from playwright.sync_api import expect

from checklists.models import Checklist
from scoring.cases.single import score_case
from tests.browsing import check_page


def test_an_admin_builds_a_card_with_conditions_and_publishes_it(visit, people):
    page = visit(reverse("checklists:new"), people["admin"])
    page.get_by_label("Name").fill("Chest infection")
    page.get_by_label("Worse").check()
    page.get_by_label("Items, one on each line").fill("Confused")
    page.get_by_role("button", name="Create checklist").click()

    page.get_by_role("link", name="Confused").click()
    page.get_by_label("Points for yes").fill("1,5")
    page.get_by_role("button", name="Save").click()

    page.get_by_role("link", name="Add an item").click()
    page.get_by_label("Name or question").fill("Pressure")
    page.get_by_label("Kind of answer").select_option("ranges")
    page.get_by_label("Unit", exact=True).fill("mmHg")
    page.get_by_role("button", name="Add a range").click()
    expect(page.get_by_role("group", name="Range 3")).to_be_visible()
    for row, (edge, points) in enumerate([("90", "2"), ("200", "0"), (None, "1")], 1):
        group = page.get_by_role("group", name=f"Range {row}")
        group.get_by_label("Points").fill(points)
        if edge:
            group.get_by_label("Upper edge", exact=True).fill(edge)
    expect(page.locator("#preview")).to_contain_text("Totals run from 0 to 3.5")
    check_page(page, "editor-ranges")
    page.get_by_role("button", name="Save", exact=True).click()

    page.get_by_role("link", name="Edit red flags").click()
    page.get_by_role("button", name="Add a red flag").click()
    page.get_by_label("Warning").fill("Shock")
    page.get_by_label("Item tested").select_option("pressure")
    page.get_by_label("Upper limit", exact=True).fill("70")
    expect(page.locator("#preview")).to_contain_text("Pressure is under 70 mmHg")
    check_page(page, "editor-flags")
    page.get_by_role("button", name="Save").click()

    page.get_by_role("button", name="Move up: Pressure").click()
    expect(page.locator(".card-item h3").first).to_have_text("Pressure")
    check_page(page, "draft")
    page.get_by_role("link", name="Try it").click()
    page.get_by_label("Pressure").fill("60")
    expect(page.get_by_text("Shock").first).to_be_visible()
    page.go_back()
    page.get_by_role("button", name="Review and publish").click()
    page.get_by_role("button", name="Publish as version 1").click()
    expect(page.get_by_text("Version 1 is published")).to_be_visible()

    result = score_case(Checklist.objects.get().current.program, {"confused": "yes", "pressure": "69"})
    assert (result.total, [flag.label for flag in result.flags]) == (3.5, ["Shock"])
