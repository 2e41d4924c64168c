import pytest

from checklists.assessments.results import Reading, frequency, total_text
from scoring.card import make_card
from scoring.library import library_card
from scoring.program import compile_card
from tests.checklists.assessments.cases import ANSWERS
from tests.support import EXAMPLE

PROGRAM = compile_card(make_card(EXAMPLE))


@pytest.mark.parametrize(
    ("risk", "words"),
    [
        (0.0001, "fewer than 1 in 1,000"),
        (0.004, "about 4 in 1,000"),
        (0.0095, "about 1 in 100"),
        (0.125, "about 13 in 100"),
        (0.994, "about 99 in 100"),
        (0.995, "more than 99 in 100"),
    ],
)
def test_a_chance_is_never_rounded_to_never_or_always(risk, words):
    assert frequency(risk) == f"{words} such cases"


def test_a_total_is_never_rounded_into_the_next_band():
    assert [total_text(PROGRAM, total) for total in (100 / 3, 39.9996, 40.0004)] == ["33.33", "39.9996", "40"]


def test_a_band_is_not_green_while_a_red_flag_is_up():
    flags = [{"label": "Late", "when": {"item": "late", "is": "yes"}}]
    program = compile_card(make_card(EXAMPLE | {"flags": flags}))
    calm, flagged = (Reading.of(program, ANSWERS | {"plan": "yes", "late": late}) for late in ("no", "yes"))

    assert calm.result.band == flagged.result.band
    assert (calm.tone, flagged.tone) == ("tone-good", "")


def test_drivers_are_the_answers_furthest_from_the_good_end():
    reading = Reading.of(PROGRAM, ANSWERS | {"plan": "no", "size": "50"})

    assert [driver[:2] for driver in reading.drivers] == [
        ("Has an analysis plan", "−40"),
        ("Participants", "−20"),
        ("Extra arms", "−7.5"),
    ]


def test_items_that_read_one_text_drive_the_total_one_by_one():
    typed = {"sender": "a@example.org", "message": "Dear Example Ltd, see www.example.org"}

    drivers = Reading.of(compile_card(library_card("lead-scoring")), typed).drivers

    assert [driver[:2] for driver in drivers] == [
        ("Contains a link", "−45"),
        ("Contains the trade's keywords", "−5"),
    ]


def test_a_summary_reports_the_parts_when_one_is_not_testable():
    reading = Reading.of(
        compile_card(library_card("glasgow-coma-scale")), {"eyes": "E3", "verbal": "nt", "motor": "6"}
    )

    assert reading.summary().splitlines() == [
        "Glasgow Coma Scale: No total",
        "Eyes: Open to voice [+3]",
        "Verbal response: Not testable",
        "Best motor response: Obeys commands [+6]",
    ]


def test_a_converted_or_rounded_number_says_how_it_was_scored():
    typed = {"temperature": "100,5", "temperature#unit": "°F", "pulse": "90.5", "systolic": "120.0"}

    lines = {line.label: line.answer for line in Reading.of(compile_card(library_card("news2")), typed).lines}

    assert lines["Temperature"] == "100,5 °F (scored as 38.1 °C)"
    assert lines["Pulse"] == "90.5 per min (scored as 91 per min)"
    assert lines["Systolic pressure"] == "120.0 mmHg"
