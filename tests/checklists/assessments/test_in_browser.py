import pytest
from django.contrib.sessions.models import Session
from django.urls import reverse
from playwright.sync_api import expect

from checklists.models import Assessment, Checklist
from scoring.library import library_card
from tests.browsing import check_page
from tests.conftest import PASSWORD
from weighin.demo.bedside import assess_births, assess_cases

ONE_MINUTE = ["Under 100 a minute", "Weak or irregular", "Limbs bend a little", "Grimaces", "Blue or pale"]
FIVE_MINUTES = ["100 a minute or more", "Breathing well", "Moving actively", "Coughs", "Pink trunk"]


@pytest.fixture
def open_form(visit, publish, checklist, people):
    def open_form(name):
        publish(library_card(name))
        return visit(reverse("checklists:assess", args=[checklist.pk]), people["assessor"], phone=True)

    return open_form


def tap(page, *labels):
    for label in labels:
        page.locator(".option", has_text=label).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def expect_total(page, text):
    expect(page.locator(".brief-total")).to_be_visible(timeout=20_000)
    expect(page.locator(".brief-total")).to_have_text(text)


def sign_in(page, who):
    page.locator("[name=login]").fill(f"{who}@example.org")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_selector(".sheet[data-state=current]")
    page.wait_for_load_state()


def test_a_midwife_records_apgar_at_1_and_5_minutes_and_corrects_a_slip(open_form):
    page = open_form("apgar")
    page.get_by_label("Case reference").fill("Baby 12")
    page.get_by_label("Occasion").fill("1 minute")
    tap(page, *ONE_MINUTE)
    expect_total(page, "Total 4")
    check_page(page, "assess")
    page.get_by_role("button", name="Save").dblclick()
    follow(page, "Assess this case again")
    page.get_by_label("Occasion").fill("5 minutes")
    tap(page, *FIVE_MINUTES)
    press(page, "Save")
    follow(page, "1 minute")
    follow(page, "Amend")
    tap(page, "Pink trunk")
    press(page, "Save")
    expect(page.locator("[data-refusal]")).to_be_focused()
    check_page(page, "amend")
    page.get_by_label("Reason for the change").fill("Tapped the wrong colour")
    press(page, "Save")

    expect(page.locator("del").first).to_have_text("Blue or pale all over")
    check_page(page, "assessment")
    saved = Assessment.objects.order_by("assessed_at").values_list("case__reference", "occasion", "total")
    assert list(saved) == [("Baby 12", "1 minute", 5), ("Baby 12", "5 minutes", 9)]


def test_the_keyboard_alone_fills_in_a_form_and_a_slip_is_questioned_at_its_field(open_form):
    page = open_form("news2")
    page.get_by_label("Case reference").focus()
    page.keyboard.type("Bed 4\n\n26\n \n \n96\n120\n80\n \n98,6")

    expect(page.locator("#q7 [data-problem]")).to_contain_text("outside the plausible range")
    expect(page.locator(".dock .flag")).to_be_visible()
    check_page(page, "assess-problem")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    expect_total(page, "Total 3")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")

    page.wait_for_url("**/?saved")
    assert Assessment.objects.values_list("total", "flags").get() == (3, ["One measurement scores 3"])


def test_a_slow_reply_never_shows_a_total_for_older_answers(open_form):
    page = open_form("apgar")
    tap(page, *ONE_MINUTE)
    expect_total(page, "Total 4")
    held = []
    page.route("**/live/", lambda route: held.append((route, route.fetch())))

    for count, label in enumerate(["Pink trunk", "Pink all over"], 1):
        tap(page, label)
        expect(page.locator(".brief-total")).to_be_hidden()
        while len(held) < count:
            page.wait_for_timeout(20)
    for route, response in reversed(held):
        route.fulfill(response=response)
        page.wait_for_timeout(100)
        expect_total(page, "Total 6")


def test_a_dropped_connection_loses_no_answers_and_saves_once(open_form, publish):
    page = open_form("apgar")
    page.context.set_offline(True)
    tap(page, *ONE_MINUTE)
    expect(page.get_by_text("No connection.")).to_be_visible()
    page.context.set_offline(False)
    publish(library_card("qsofa"))
    page.reload()
    expect(page.get_by_text("Your unsaved answers are back")).to_be_visible()
    expect_total(page, "Total 4")

    # The save arrives, but its reply does not.
    page.route("**/assess/?card=*", lambda route: route.fetch(max_redirects=0) and route.abort(), times=1)
    press(page, "Save")
    expect(page.get_by_text("Not saved", exact=True)).to_be_visible()
    press(page, "Save")

    page.wait_for_url("**/?saved")
    assert Assessment.objects.values_list("scorecard__version", "total").get() == (1, 4)
    assert "a:tone" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_an_expired_sign_in_keeps_answers_for_their_author_alone(open_form):
    page = open_form("apgar")
    tap(page, *ONE_MINUTE)
    Session.objects.all().delete()
    press(page, "Save")
    page.get_by_role("link", name="Sign in again").click()
    sign_in(page, "assessor")
    expect_total(page, "Total 4")
    assert "a:tone" in page.evaluate("JSON.stringify(sessionStorage)")

    Session.objects.all().delete()
    tap(page, "Pink trunk")
    page.get_by_role("link", name="Sign in again").click()
    sign_in(page, "admin")

    expect(page.locator(".sheet :checked")).to_have_count(0)
    assert "a:tone" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_the_other_pages_pass_axe(visit, publish, checklist, people):
    admin = people["admin"]
    assess_births(publish(library_card("apgar")), admin, births=2)
    last = assess_cases(publish(library_card("student-dropout")), admin, noun="student", count=12)[-1]
    Checklist.objects.update(asks_estimate=True)
    baby = checklist.cases.get(key="simulated baby 2")
    page = visit(reverse("checklists:library"), admin)
    check_page(page, "library")
    page.get_by_role("link", name="CURB-65").click()
    check_page(page, "library-card")

    pages = {"assessments": [], "worklist": [], "totals": [], "assess": [], "case": [baby.pk]}
    for route, arguments in (pages | dict.fromkeys(["assessment", "override", "void"], (last.pk,))).items():
        page.goto(reverse(f"checklists:{route}", args=[checklist.pk, *arguments]))
        check_page(page, f"cases-{route}")
    page.goto(reverse("checklists:calculator", args=[checklist.pk]))
    press(page, "Switch it on")
    link = page.get_by_label("Link to the calculator").input_value()
    check_page(page, "calculator")

    page.context.clear_cookies()
    page.goto(link)
    tap(page, "Early")
    expect_total(page, "45 to 100")
    check_page(page, "public")
