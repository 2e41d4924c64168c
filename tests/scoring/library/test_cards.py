import csv
import functools

import numpy as np
import pytest

from scoring.card import changed, make_card
from scoring.cases.single import score_case
from scoring.library import library_card, library_names, mark_if_adapted
from scoring.program import compile_card
from tests.scoring.library.published import PUBLISHED, base_case
from tests.support import shared


@functools.cache
def program_of(name):
    return compile_card(library_card(name))


def score(name, **answers):
    return score_case(program_of(name), base_case(name) | answers)


def rows_of(name, **options):
    with shared(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **options))


def test_every_card_has_its_published_table():
    assert library_names() == sorted(PUBLISHED)


@pytest.mark.parametrize("name", PUBLISHED)
def test_every_answer_earns_its_published_points(name):
    base = PUBLISHED[name].get("base", 0)

    assert set(base_case(name)) == {item.key for item in library_card(name).items if item.is_asked}
    for key, answers in PUBLISHED[name]["points"].items():
        first = next(iter(answers.values())) or 0
        for answer, points in answers.items():
            assert score(name, **{key: answer}).total == base - first + (points or 0), (key, answer)


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_range_and_bands_are_the_published_ones(name):
    program, published = program_of(name), PUBLISHED[name]

    assert (program.lowest, program.highest) == published["reach"]
    assert [band.label for band in program.card.bands] == list(published["bands"])
    for position, totals in enumerate(published["bands"].values()):
        assert set(program.at(np.array(totals))["band"]) == {position}, totals


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_card_says_where_it_comes_from_and_asks_for_a_check(name):
    card = library_card(name)

    assert all(dict(card.about).values())
    assert "local" in card.about.reading.splitlines()[-1]
    assert all(band.advice for band in card.bands)
    assert (card.based_on, mark_if_adapted(card)) == (name, card)


def test_a_changed_copy_cannot_pass_for_the_original():
    original = library_card("news2")

    copy = mark_if_adapted(changed(original, start=1))

    assert copy.adapted
    assert copy.title == f"Adapted from {original.title}"


@pytest.mark.parametrize(
    ("oxygen", "points"),
    [
        ("no", {82: 3, 83: 3, 84: 2, 85: 2, 86: 1, 87: 1, 88: 0, 92: 0, 93: 0, 95: 0, 97: 0, 100: 0}),
        ("yes", {82: 3, 83: 3, 84: 2, 85: 2, 86: 1, 87: 1, 88: 0, 92: 0, 93: 1, 94: 1, 95: 2, 96: 2, 97: 3}),
    ],
)
def test_news2_on_its_second_saturation_scale(oxygen, points):
    for spo2, earned in points.items():
        result = score("news2", spo2_scale="2", oxygen=oxygen, spo2=spo2)
        assert (result.points["spo2"], bool(result.flags)) == (earned, earned == 3), spo2


def test_news2_flags_any_single_3_even_on_an_incomplete_form():
    for key, answers in PUBLISHED["news2"]["points"].items():
        for answer, points in answers.items():
            alone = score_case(program_of("news2"), {"spo2_scale": "1", key: answer})
            assert bool(alone.flags) == (points == 3), (key, answer)
    assert score_case(program_of("news2"), {"spo2": 83}).flags


def test_phq9_flags_any_thought_of_self_harm():
    raised = [bool(score_case(program_of("phq-9"), {"self_harm": code}).flags) for code in "0123"]

    assert raised == [False, True, True, True]


def test_conditions_that_share_a_point_earn_it_once():
    assert score("curb-65", systolic=80, diastolic=50).total == 1
    assert score("timi-stemi", dia="yes", htn="yes", pan="yes", miloc="anterior", lbbb="yes").total == 2


def test_the_worked_trial_scores_59_and_the_ends_are_clamped():
    worked = score(
        "clinical-trial-risk", arms=2, participants=150, analysis_plan="yes", effect_estimate="yes"
    )
    merits = dict.fromkeys(["analysis_plan", "effect_estimate", "international", "simulation"], "yes")

    assert (worked.total, worked.band.label) == (59, "Low risk")
    assert score("clinical-trial-risk", phase=0).total == 0
    assert score("clinical-trial-risk", phase=4, arms=5, participants=4000, **merits).total == 100


def test_trial_sizes_follow_the_published_cut_offs_for_each_disease_and_phase():
    for row in rows_of("panels/ctrt_v1_sample_size_tertiles.tsv", delimiter="\t"):
        for disease in ("HIV", "TB"):
            low, high = (int(row[f"{disease} {end} tertile"]) for end in ("lower", "upper"))
            for size, earned in {
                low - 1: 0,
                low: 10,
                low + 1: 10,
                high - 1: 10,
                high: 20,
                high + 1: 20,
            }.items():
                points = score(
                    "clinical-trial-risk", disease=disease, phase=row["Phase"], participants=size
                ).points
                assert (points["participants"], points["phase"]) == (earned, 5 * float(row["Phase"]))


def test_the_student_and_lead_cards_give_the_published_chances():
    worst = dict.fromkeys(["low_income", "single_parent", "poor_attendance"], "yes") | {"application": "late"}
    best = {"good_grades": "yes", "application": "early", "age": 22}

    results = [score("student-dropout", **answers) for answers in (worst, {}, best)]

    assert [each.total for each in results] == [0, 40, 100]
    assert [each.risk for each in results] == pytest.approx([0.574443, 0.214165, 0.024127], abs=5e-7)
    assert score("lead-scoring").risk == pytest.approx(0.333, abs=5e-4)
    assert score("chess-material", pawns=8, knights=2, bishops=2, rooks=2, queens=1).total == 39


def run_on(program, rows, **constant):
    answers = {}
    for name, field in program.fields.items():
        texts = [constant.get(name) or row.get(name, "") for row in rows]
        if field.kind == "number":
            answers[name] = np.array(texts, dtype=float)
        else:
            codes = {option.code.lower(): at for at, option in enumerate(field.options)}
            codes = {"": -1, "0": 0, "1": 1} | codes
            answers[name] = np.array([codes[text.lower()] for text in texts], dtype=np.int16)
    return program.run(answers)


def test_timi_accepts_every_gusto_patient_and_gives_the_totals_of_r():
    run = run_on(program_of("timi-stemi"), rows_of("outcomes/gusto.csv"), lbbb="no", late="no")

    assert run["complete"].all()
    assert run["total"].tolist() == [float(row["score"]) for row in rows_of("outcomes/oracle_gusto.csv")]


def test_the_pecarn_rule_finds_197_of_203_events():
    signs = ["thoracic_trauma", "abd_pain", "decreased_breath_sounds", "vomiting"]
    wall = ["abd_wall_trauma", "seat_belt_sign"]
    grades = ["absent", "mild", "moderate", "severe"]
    card = make_card({"title": "PECARN", "higher_is": "worse", "items": [
        *({"key": key, "label": key, "kind": "yes_no", "points": 1} for key in signs),
        *({"key": key, "label": key, "kind": "yes_no", "scored": False} for key in wall),
        {"key": "wall", "label": "Wall", "kind": "yes_no", "points": 1,
         "yes_if": {"any": [{"item": key, "is": "yes"} for key in wall]}},
        {"key": "gcs", "label": "GCS", "kind": "ranges", "levels": [{"below": 14, "points": 1},
            {"points": 0}]},
        {"key": "abd_tenderness", "label": "Tenderness", "kind": "choice", "levels": [
            {"code": grade, "label": grade, "points": int(grade != "absent")} for grade in grades]},
    ], "bands": [{"below": 1, "label": "Negative"}, {"label": "Positive"}]})  # fmt: skip
    rows = [
        {key: value or ("absent" if key == "abd_tenderness" else "no") for key, value in row.items()}
        for row in rows_of("outcomes/pecarn_abdominal.csv")
    ]
    events = np.array([row["intervention"] == "1" for row in rows])

    run = run_on(compile_card(card), rows)

    positive = run["band"] == 1
    assert run["complete"].all()
    assert (positive[events].sum(), events.sum(), (~positive[~events]).sum()) == (197, 203, 5034)
