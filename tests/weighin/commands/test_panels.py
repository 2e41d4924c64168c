import csv
import json

import pytest

from scoring.card import read_card
from scoring.library import open_card
from tests.support import EXAMPLE, TIMI, shared

HEADER = "expert,plan,late,sites,size,arms\n"


@pytest.fixture
def on(weighin, tmp_path):
    """Runs `aggregate` on a card, or else `consensus`, with a table of this text."""

    def run(text, *options, card=None):
        (tmp_path / "panel.csv").write_text(text, encoding="utf-8")
        (tmp_path / "card.json").write_text(json.dumps({"format": "weighin/1", **(card or {})}))
        command = ("aggregate", tmp_path / "card.json") if card else ("consensus",)
        return weighin(*command, tmp_path / "panel.csv", *options)

    return run


def rows(result):
    return list(csv.DictReader(result.out.splitlines()))


def test_aggregate_reads_labels_x_and_middle_levels(on):
    table = (
        "Expert; Has an analysis plan ;LATE;sites;size;arms;Participants: 100 to 300;notes\n"
        "A;40;10;20;20;10;25;fine\nB;4;1;2;2;1;;\nC;10;2,5;x;5;2,5;25;\nD;X;X;X;X;X;;\n"
    )

    result = on(table, card=EXAMPLE)

    card = read_card(result.out)
    assert (card.start, card.slots, card.bands, card.risk) == (10, [40, -10, 0, 20, 0, 5, 20, 10], (), None)
    assert "Columns not used: notes." in result.err
    assert "judge no item: 1" in result.err


def test_an_item_called_weight_is_an_item(on):
    result = on("expert,age,history,sysbp,pulse,Killip,weight,miloc\nA,20,10,10,10,10,30,10\n", card=TIMI)

    assert read_card(result.out).by_key["weight"].slots == [30, 0]


def test_a_library_card_with_new_points_is_marked_adapted(weighin, tmp_path):
    keys = [item.key for item in open_card("apgar").items]
    (tmp_path / "ballots.csv").write_text(f"expert,{','.join(keys)}\nA,1,1,1,1,1\n")

    card = read_card(weighin("aggregate", "apgar", tmp_path / "ballots.csv").out)

    assert card.adapted
    assert sorted(set(card.slots)) == [0, 10, 20]


def test_recompute_repeats_aggregate(on, weighin, tmp_path):
    table = HEADER + "".join(f"E{n},{n + 1},{n * 7 % 11},5,{'X' if n == 3 else 9},2\n" for n in range(12))

    first = on(table, "--method", "trimmed", "--seed", 4, "--bundle", tmp_path / "bundle.json", card=EXAMPLE)

    assert weighin("recompute", tmp_path / "bundle.json").out == first.out
    assert read_card(first.out).evidence.resampled


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (HEADER + "A,1,1,1,1,1\nB,1,,1,1,1\n", "row 3, column “late”: there is no weight. Write a number, 0"),
        (HEADER + "A,1,NA,1,1,1\n", "row 2, column “late”: there is no weight"),
        (HEADER + "A,1,-10,1,1,1\n", "“-10” is not a weight"),
        (HEADER + "A,1,{high},1,1,1\n", "“{high}” is not a weight"),
        (HEADER + "A,0,0,0,0,X\n", "row 2: Every weight is zero"),
        (HEADER + "A,1,X,1,1,1\n", "Nobody judged “Started late”"),
        (HEADER + "A,1,1,1,1,1\n a ,1,1,1,1,1\n", "row 3, column “expert”: “a” has an earlier row"),
        (HEADER + "A,1,1,1,1,1\nMean,1,1,1,1,1\nB,1,1,1,1,1\n", "is a summary"),
        (HEADER, "no rows"),
        ("expert,plan\nA,1\n", "no column for “Started late”"),
        ("plan,late,sites,size,arms\n1,1,1,1,1\n", "no column “expert”"),
    ],
)
def test_aggregate_names_what_is_wrong(on, table, message):
    result = on(table, card=EXAMPLE)

    assert (result.status, result.out) == (1, "")
    assert message in result.err


def test_consensus_reproduces_enlight(weighin):
    command = (
        "consensus",
        shared("panels/enlight_round1_ratings.csv"),
        "--scale",
        7,
        "--agree",
        "5-7",
        "--threshold",
        75,
    )
    authors = list(csv.DictReader(shared("panels/enlight_round1_items.csv").read_text("utf-8").splitlines()))

    plain, counted = rows(weighin(*command)), rows(weighin(*command, "--count-unable"))

    assert [sum(row["verdict"] == "in" for row in each) for each in (plain, counted)] == [30, 24]
    assert len(counted) == 61
    assert {row["item"]: (float(row["share"]), row["verdict"] == "in") for row in counted} == {
        row["item"]: (pytest.approx(float(row["authors_share_5to7"])), row["authors_included"] == "y")
        for row in authors
    }


def test_consensus_limits_low_ratings_only_when_asked(on):
    table = "expert,a,weight,c\n" + "".join(
        f"E{n},{9 if n < 4 else 1},2,{'X' if n else ''}\n" for n in range(5)
    )

    plain, limited = rows(on(table)), rows(on(table, "--oppose", "1-3", "--oppose-limit", 15))

    assert [list(row.values())[:5] for row in plain] == [
        ["a", "5", "9", "0.8", "in"], ["weight", "5", "2", "0", "out"], ["c", "0", "", "", "undecided"],
    ]  # fmt: skip
    assert limited[0]["verdict"] == "undecided"


def test_consensus_by_group(on):
    table = "expert,group,a\n" + "".join(
        f"E{n},{'Doctors,9' if n < 9 else 'Patients,5'}\n" for n in range(12)
    )

    assert rows(on(table))[0]["verdict"] == "in"
    assert rows(on(table, "--every-group"))[0]["verdict"] == "undecided"
    assert rows(on(table, "--groups-equal"))[0]["share"] == "0.5"


@pytest.mark.parametrize(
    ("cell", "options", "message"),
    [
        ("9", ["--scale", 7], "row 2, column “a”: “9” is not a rating from 1 to 7"),
        ("7.5", [], "“7.5” is not a rating"),
        ("0", [], "“0” is not a rating"),
        ("7", ["--threshold", 0.7], "as a percentage: 70"),
        ("7", ["--rule", "rand", "--scale", 7], "needs a scale of 1–9"),
        ("7", ["--rule", "rand", "--threshold", 80], "belongs to share rules"),
        ("7", ["--every-group"], "needs a column “group”"),
    ],
)
def test_consensus_names_what_is_wrong(on, cell, options, message):
    result = on(f"expert,a\nA,{cell}\n", *options)

    assert result.status == 1
    assert message in result.err


def test_a_ballot_may_be_in_percentages_but_not_in_part(on):
    result = on(HEADER + "A,40%,10 %,X,20%,0\nB,4,1,3,2,0\n", card=EXAMPLE)

    assert read_card(result.out).slots == [40, -10, 0, 30, 0, 10, 20, 0]
    assert "“40%” is not a weight" in on(HEADER + "A,40%,0.1,0.3,0.2,0\n", card=EXAMPLE).err


def test_a_reweighted_library_card_says_that_its_notes_are_the_originals(weighin, tmp_path):
    (tmp_path / "votes.csv").write_text("expert,respiratory_rate,systolic,altered_mentation\nA,5,3,2\n")

    card = read_card(weighin("aggregate", "qsofa", tmp_path / "votes.csv").out)

    assert card.about.reading.startswith("These notes describe the original card")
