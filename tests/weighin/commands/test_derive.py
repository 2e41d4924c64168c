import io
import json

import polars as pl
import pytest

from scoring.card import read_card
from tests.scoring.derivation.support import patients, projects
from tests.support import shared


@pytest.mark.parametrize(
    ("name", "outcome", "options", "least"),
    [
        ("student_dropout", ["--outcome", "dropout"], ["--exclude", "Curricular*", "--items", "6"], 0.78),
        (
            "german_credit",
            ["--outcome", "creditability", "--event", "bad"],
            ["--method", "woe", "--scale", "odds"],
            0.75,
        ),
    ],
)
def test_the_documented_commands_give_a_card_for_the_same_file(
    weighin, tmp_path, publish, name, outcome, options, least
):
    data, path = shared(f"outcomes/{name}.csv"), tmp_path / "card.json"

    done = weighin("derive", data, *outcome, *options)

    path.write_text(done.out, encoding="utf-8")
    card = publish(read_card(done.out)).card
    assert float(done.err.split("Held-out AUC")[1].split()[0]) > least
    assert not any(key.startswith(("Curricular", "Target")) for key in card.by_key)
    assert pl.read_csv(io.StringIO(weighin("score", path, data).out))["total"].null_count() == 0
    report = json.loads(weighin("validate", path, data, *outcome, "--json", "--no-boosting").out)
    assert (report["excluded"], report["apparent"]) == (0, True)
    assert report["calibration_slope"] == pytest.approx(1, abs=0.02)


def test_options_on_columns_reach_the_card(weighin, tmp_path):
    patients(1500).write_csv(data := tmp_path / "cases.csv")
    options = [
        "--edges",
        "AGE=40,60",
        "--group",
        "ward=C",
        "--exclude",
        "smoker,ref",
        "--accept-reversed",
        "frail",
    ]

    done = weighin("derive", data, "--outcome", "Y", "--method", "woe", "--double-odds", "40", *options)

    card = read_card(done.out)
    assert card.by_key.keys() == {"age", "ward", "frail"}
    assert [level.below for level in card.by_key["age"].levels] == [40, 60, None]
    assert card.risk.slope == pytest.approx(-0.693147 / 40, rel=1e-5)
    assert "discharged" in done.err


def test_a_linear_card_scores_with_an_interval_and_writes_its_report(weighin, tmp_path):
    projects(200).write_csv(data := tmp_path / "projects.csv")

    done = weighin(
        "derive", data, "--outcome", "y", "--method", "linear", "--report", tmp_path / "report.json"
    )

    (tmp_path / "card.json").write_text(done.out, encoding="utf-8")
    scored = pl.read_csv(io.StringIO(weighin("score", tmp_path / "card.json", data).out))
    assert scored["y"].is_between(scored["estimate_low"], scored["estimate_high"]).mean() == pytest.approx(
        0.9, abs=0.04
    )
    assert json.loads((tmp_path / "report.json").read_text(encoding="utf-8"))["held_out"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--scale", "odds"], "Only --method woe"),
        (["--edges", "age"], "Write --edges as"),
        (["--edges", "age=old"], "“old” is not a number"),
        (["--up", "age", "--down", "age"], "contradicts"),
        (["--include", "age", "--exclude", "a*"], "both forced in and left out"),
        (["--exclude", "nothing*"], "has no column"),
        (["--alternative", "9"], "alternative"),
    ],
)
def test_a_wrong_option_gets_one_message(weighin, tmp_path, options, message):
    patients(100).write_csv(data := tmp_path / "cases.csv")

    done = weighin("derive", data, "--outcome", "y", *options)

    assert (done.status, done.out) == (1, "")
    assert message in done.err
