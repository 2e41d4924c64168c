import json
import subprocess
import sys

import pytest

from tests.support import EXAMPLE, ROOT

CASES = 'id,plan,late,sites,n,arms\n007,yes,no,2,"1,200",-5\n'


@pytest.fixture
def files(tmp_path):
    (tmp_path / "card.json").write_text(json.dumps({"format": "weighin/1", **EXAMPLE}))
    (tmp_path / "cases.csv").write_text(CASES)
    return tmp_path / "card.json", tmp_path / "cases.csv"


def test_each_refusal_names_the_option_that_settles_it(weighin, files):
    options = []
    for hint, more in (("--column", ["--column", "size=n"]), ("--decimal point", ["--decimal", "point"])):
        refused = weighin("score", *files, *options)
        assert (refused.status, refused.out) == (1, "")
        assert "cases.csv" in refused.err
        assert hint in refused.err
        options += more

    done = weighin("score", *files, *options, "--value", "sites:2=many")

    assert done.out.splitlines()[1].startswith('007,yes,no,2,"1,200",-5,90,90,Low risk,0.035')
    assert done.err == ""


@pytest.mark.parametrize(
    "option",
    [
        ("--column", "size"),
        ("--column", "x=n"),
        ("--unit", "size=kg"),
        ("--value", "a"),
        ("--encoding", "hex"),
    ],
)
def test_a_wrong_option_is_refused(weighin, files, option):
    refused = weighin("score", *files, "--decimal", "point", "--column", "size=n", *option)

    assert (refused.status, refused.out) == (1, "")


def test_scoring_loads_no_heavy_library():
    code = "import sys, scoring, weighin.commands.score; scoring.score; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT, check=True
    )

    assert not {"django", "scipy", "sklearn", "matplotlib", "typst", "pandas"} & set(loaded.stdout.split())
