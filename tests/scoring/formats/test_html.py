"""Chromium fills in the offline calculator."""

import re

import pytest

from scoring.formats import export_card
from tests.browsing import PHONE, check_page
from tests.scoring.formats.cases import MARKUP, cases_of, check, every_card, program_of

FILL_IN = """cases => cases.map(answers => {
  const form = document.querySelector("form");
  form.reset();
  for (const box of form.querySelectorAll("[data-field]")) {
    const value = answers[box.dataset.field];
    if (box.type === "radio") box.checked = box.value === value;
    else if (value !== undefined) box.value = value;
  }
  form.dispatchEvent(new Event("input"));
  const text = id => document.getElementById(id).textContent;
  return {
    total: text("total") ? Number(text("total").replace("−", "-")) : null,
    band: text("band") || null,
    flags: document.querySelectorAll(".flag:not([hidden])").length,
  };
})"""


@pytest.fixture(scope="module")
def calculator(chromium, tmp_path_factory):
    context = chromium.new_context(viewport=PHONE, offline=True)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))

    def show(name):
        path = tmp_path_factory.mktemp("calculator") / "card.html"
        path.write_bytes(export_card(program_of(name).card, "html"))
        page.goto(path.as_uri())
        return page

    yield show
    context.close()
    assert not faults


@every_card
def test_chromium_gives_our_results(calculator, name):
    check(name, calculator(name).evaluate(FILL_IN, cases_of(name)))


def test_a_clinician_uses_it_on_a_phone(calculator):
    page = calculator("curb-65")
    page.get_by_label("Yes").check()
    page.get_by_label("Urea: unit").select_option("mg/dL BUN")
    for label, typed in {"Urea": "19,7", "Breathing rate": "30", "Systolic pressure": "120"}.items():
        page.get_by_label(label, exact=True).fill(typed)
    page.get_by_label("Diastolic pressure").fill("80")
    assert page.inner_text("#state") == "Still to answer: Age"

    for typed in ("700", "1,234", "old"):
        page.get_by_label("Age", exact=True).fill(typed)
        page.get_by_label("Age", exact=True).blur()
        assert (page.inner_text("#state"), page.text_content("#total")) == ("Check “Age”", "")
        assert page.get_by_text("A number from 0 to 125 years").is_visible()

    page.get_by_label("Age", exact=True).fill("64")
    page.get_by_role("button", name="Copy a summary").click()
    assert re.search(r"Library edition.*\nTotal 3 of 5, Severe\n", page.input_value("#summary"))
    assert "Urea: 19,7 mg/dL BUN (+1)" in page.input_value("#summary")
    check_page(page, "offline-calculator")

    page.get_by_role("button", name="Start again").click()
    assert page.inner_text("#state") == "6 answers to go"


def test_markup_in_a_card_stays_text(calculator):
    assert MARKUP in calculator("awkward").inner_text("h1")
