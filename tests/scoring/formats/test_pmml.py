"""pypmml scores with the exported Scorecard."""

import json
import math

import pytest
from pypmml import Model

from scoring.formats import export_card
from tests.scoring.formats.cases import NAMES, cases_of, check, program_of, reads_text
from tests.support import program


@pytest.fixture(scope="module", autouse=True)
def _java():
    program("java")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        yield
    Model.close()


@pytest.mark.parametrize("name", [name for name in NAMES if not reads_text(name)])
def test_pypmml_gives_our_results(name):
    fields, steps = program_of(name).fields, program_of(name).steps
    model = Model.fromString(export_card(program_of(name).card, "pmml").decode())

    scored = json.loads(model.predict(json.dumps([dict.fromkeys(fields) | case for case in cases_of(name)])))

    def result(row, step):
        value = row.get(f"{step}_2" if step in fields else step)
        return None if isinstance(value, float) and math.isnan(value) else value

    shown = [step for step in ("total", "score", "band", "risk", "estimate") if step in steps]
    check(name, [{step: result(row, step) for step in shown} for row in scored])
