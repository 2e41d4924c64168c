import json
import os
import subprocess
import sys

import numpy as np
import pytest

from scoring.card import read_card, write_card
from tests.studies import simulate, yes_no_card
from tests.support import ROOT, TIMI, shared


@pytest.fixture
def files(tmp_path):
    x, y = simulate([1.6, 1, -1], 600)
    rows = [
        f"C{at},{','.join(map(str, row.astype(int)))},{['alive', 'dead'][int(event)]},"
        f"{'AB'[at % 2]},2025-{1 + at // 50:02}-01,0.2"
        for at, (row, event) in enumerate(zip(x, y, strict=True))
    ]
    rows[0] = "C0,,1,1,dead,A,2025-01-01,"
    (tmp_path / "cases.csv").write_text("\n".join(["id,x0,x1,x2,status,site,seen,guess", *rows]))
    (tmp_path / "card.json").write_text(write_card(yes_no_card([3, 2, 1])))
    return [tmp_path / "card.json", tmp_path / "cases.csv", "--outcome", "status", "--event", "dead"]


def test_timi_on_gusto_gives_rs_figures_and_is_then_recognised(weighin, tmp_path):
    card, arguments = tmp_path / "timi.json", [shared("outcomes/gusto.csv"), "--outcome", "day30"]
    card.write_text(json.dumps({"format": "weighin/1", **TIMI}))

    card.write_text(weighin("recalibrate", card, *arguments, "--method", "link").out)
    result = json.loads(weighin("validate", card, *arguments, "--json", "--no-boosting").out)

    link = read_card(card.read_text()).risk
    assert [link.intercept, link.slope] == pytest.approx([-4.454572, 0.487767], abs=1e-6)
    assert [result["auc"], *result["auc_ci"]] == pytest.approx([0.794066, 0.785751, 0.802381], abs=1e-6)
    assert [result[name] for name in ("n", "events", "excluded", "apparent")] == [40_830, 2851, 0, True]
    assert [result["calibration_intercept"], result["calibration_slope"]] == pytest.approx([0, 1], abs=1e-6)


def test_validate_takes_subgroups_dates_rivals_and_a_cutoff(weighin, files):
    more = [
        "--subgroup",
        "site",
        "--date",
        "seen",
        "--compare",
        files[0],
        "--compare-risk",
        "guess",
        "--compare-score",
        "x0",
    ]

    done = weighin("validate", *files, *more, "--cutoff", "capacity=0.2", "--no-boosting")

    for words in ("599 cases", "By site", "2025-01-01", "guess", "The chosen cut-off", "“Item 0” is blank"):
        assert words in done.out
    assert "1 of 600 rows have no total" in done.err


def test_recalibrate_writes_the_card_and_asks_about_a_reversed_item(weighin, files, tmp_path):
    waiting = weighin("recalibrate", *files, "--id", "id")
    decided = weighin(
        "recalibrate",
        *files,
        "--decide",
        "x2=zero",
        "--population-rate",
        "2%",
        "--report",
        tmp_path / "r.json",
    )

    assert read_card(waiting.out).evidence.undecided == ("x2",)
    assert "--decide x2=" in " ".join(waiting.err.split())
    assert read_card(decided.out).slots[2] == 0
    rows = json.loads((tmp_path / "r.json").read_text())["by_total"]
    assert np.mean([row["predicted"] for row in rows]) < 0.06


@pytest.mark.parametrize(
    ("command", "more", "words"),
    [
        ("validate", ["--population-rate", "7"], "write 7% as 0.07"),
        ("validate", ["--id", "site"], "row 4, column “site”"),
        ("validate", ["--subgroup", "ward"], "ward"),
        ("validate", ["--cutoff", "5", "--no-boosting"], "RULE=VALUE"),
        ("recalibrate", ["--sampled"], "population's rate"),
        ("recalibrate", ["--decide", "x9=zero"], "x9"),
        ("recalibrate", ["--method", "intercept"], "no slope to keep"),
    ],
)
def test_bad_input_gets_one_message(weighin, files, command, more, words):
    done = weighin(command, *files, *more)

    assert (done.status, done.out) == (1, "")
    assert words in done.err


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_sees_progress_and_no_heavy_library_is_loaded(files):
    script = (
        "import sys; from weighin import cli; cli.main(sys.argv[1:]); "
        "assert not {'django', 'matplotlib', 'sklearn', 'typst'} & set(sys.modules)"
    )
    screen, terminal = os.openpty()
    command = [sys.executable, "-c", script, "recalibrate", *files, "--method", "link"]

    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, cwd=ROOT, timeout=100, check=True)

    shown = os.read(screen, 10_000).decode(errors="replace")
    os.close(screen), os.close(terminal)
    assert "Scoring the cases" in shown
    assert read_card(done.stdout).risk.outcome == "status: dead"


def test_an_event_among_three_categories_is_enough(weighin, files):
    whole = json.loads(weighin("validate", *files, "--json", "--no-boosting").out)
    files[1].write_text(files[1].read_text().replace("alive,B", "home,B"))

    done = weighin("validate", *files, "--json", "--no-boosting")

    assert [json.loads(done.out)[name] for name in ("n", "auc")] == [whole["n"], whole["auc"]]
    assert "“alive”, “home” all count as no event" in done.err
    assert read_card(weighin("derive", *files[1:]).out).risk.outcome == "status: dead"


def test_a_wanted_event_does_not_take_the_unwanted_ones_name(weighin, files):
    files[0].write_text(weighin("recalibrate", *files, "--method", "link", "--label", "Dies").out)

    done = weighin("recalibrate", *files[:-1], "alive", "--wanted", "--method", "link")

    assert read_card(done.out).risk.outcome == "status: alive"


def test_six_cases_never_show_new_points_to_be_better(weighin, files, tmp_path):
    rows = ["1,0,0,alive", "0,1,1,dead", "1,0,0,alive", "0,1,1,dead", "0,0,1,alive", "0,1,0,dead"]
    files[1].write_text("\n".join(["x0,x1,x2,status", *rows]))

    weighin("recalibrate", *files, "--report", tmp_path / "report.json")

    assert json.loads((tmp_path / "report.json").read_text())["next_step"]["action"] != "points"


def test_new_points_warn_of_band_wording_that_quotes_the_old_ones(weighin, files):
    bands = [{"below": 4, "label": "Low"}, {"label": "High", "advice": "Admit from 5 points."}]
    files[0].write_text(json.dumps(json.loads(files[0].read_text()) | {"bands": bands}))

    assert "wording of “High” quotes" in " ".join(weighin("recalibrate", *files).err.split())
    assert "quotes" not in weighin("recalibrate", *files, "--method", "link").err


def test_points_made_from_these_cases_promise_nothing_for_new_ones(weighin, files):
    files[0].write_text(weighin("recalibrate", *files, "--method", "refit").out)

    said = " ".join(weighin("recalibrate", *files, "--method", "refit").err.split())

    assert "which flatters them" in said
    assert "from the present ones" not in said


def test_half_points_give_the_same_new_bands_as_whole_ones(weighin, files):
    def edge(points, up_to):
        bands = [{"up_to": up_to, "label": "Low"}, {"label": "High"}]
        files[0].write_text(json.dumps(yes_no_card(points).plain() | {"bands": bands}))
        return read_card(weighin("recalibrate", *files).out).bands[0].edge

    assert edge([1.5, 1, -1], 0.5) == edge([3, 2, -2], 1)
