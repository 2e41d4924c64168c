import subprocess

import pytest

from scoring.card import changed, make_card
from scoring.errors import BadInput
from scoring.formats import export_card
from scoring.library import library_card, library_names, mark_if_adapted
from scoring.printing import fonts, render_pdf
from tests.scoring.formats.cases import AWKWARD, MARKUP
from tests.support import EXAMPLE, program


def pages(card):
    command = [program("pdftotext"), "-raw", "-", "-"]
    text = subprocess.run(command, input=export_card(card, "pdf"), capture_output=True, check=True).stdout
    return [" ".join(page.split()) for page in text.decode().split("\f")[:-1]]


@pytest.mark.parametrize("name", library_names())
def test_a_library_card_takes_one_page_with_all_that_a_pen_needs(name):
    card = library_card(name)

    (page,) = pages(card)

    said = [*(part.label for part in (*card.items, *card.bands, *card.flags)), card.about.citation]
    assert [words for words in said if words.replace(" ", "") not in page.replace(" ", "")] == []


def test_ten_items_with_five_answers_each_fit_one_page_with_bands_and_risks():
    levels = [
        {"code": f"c{at}", "label": f"A fairly long answer, number {at}", "points": 2.5 * at}
        for at in range(5)
    ]
    label = "A question that is long enough to need a second line"
    items = [{"key": f"q{at}", "label": label, "kind": "choice", "levels": levels} for at in range(10)]
    evidence = {"origin": "vote", "summary": "Voted by 12 simulated experts."}

    (page,) = pages(make_card(EXAMPLE | {"start": 0, "items": items, "version": 3, "evidence": evidence}))

    assert all(words in page for words in ("Version 3", evidence["summary"], "Under 40 High risk", "+7.5"))


def test_the_risk_table_gives_the_worked_examples_figures():
    (page,) = pages(library_card("student-dropout"))

    assert "Total 0 5 10 15 20 25 30 35 40 45 50 Risk 57% 52% 48% 43% 38% 33% 29% 25% 21% 18% 15%" in page
    assert "2.4% For any total" in page


def test_an_adapted_card_says_so():
    (page,) = pages(mark_if_adapted(changed(library_card("qsofa"), start=1)))

    assert "This is an adapted copy" in page
    assert "Library edition" not in page


def test_markup_prints_as_it_was_typed():
    assert MARKUP.replace(" ", "") in pages(make_card(AWKWARD))[0].replace(" ", "")


def test_a_long_card_runs_on_with_its_version_on_every_page():
    items = [{"key": f"q{at}", "label": f"Question {at}", "kind": "yes_no", "points": 1} for at in range(60)]

    printed = pages(make_card({"title": "Long", "higher_is": "worse", "version": 2, "items": items}))

    assert len(printed) > 1
    assert all("Version 2" in page and "Tick one answer" in page for page in printed)


def test_greek_cyrillic_and_signs_print():
    assert "Οξύ Боль ≥ 5 µg" in pages(make_card(EXAMPLE | {"title": "Οξύ Боль ≥ 5 µg"}))[0]


def test_a_script_without_a_font_is_refused_with_the_remedy(monkeypatch, tmp_path):
    monkeypatch.setenv("WEIGHIN_DATA_DIR", str(tmp_path))
    every = fonts.typst.Fonts
    monkeypatch.setattr(fonts.typst, "Fonts", lambda font_paths: every(False, font_paths=font_paths))

    with pytest.raises(BadInput, match=r"No font here can print “评”.*fonts and try again"):
        export_card(make_card(EXAMPLE | {"title": "评分"}), "pdf")


def test_a_template_reads_no_file_outside_its_own(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    (template := tmp_path / "page.typ").write_text('#read("private.txt")')

    with pytest.raises(RuntimeError, match="file not found"):
        render_pdf(template, {})
