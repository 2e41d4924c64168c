"""The run that derives a card."""

import polars as pl

from outcomes.models import Run
from outcomes.runs.kinds import Kind, Output, Progress
from scoring.derivation.notes import accuracy_words
from scoring.derivation.plan import make_plan
from scoring.derivation.report import report_on
from scoring.derivation.run import derive
from scoring.validation.document import counted

CARD = "derived"


def compute(run: Run, progress: Progress) -> Output:
    table, plan = run.data.table(), make_plan(run.settings | {"seed": run.seed})
    derivation = derive(table, plan, lambda share, doing: progress(0.6 * share, doing))
    report = report_on(derivation, lambda share, doing: progress(0.6 + 0.4 * share, doing))
    unknown = table.lines[pl.Series(derivation.study.outcome).is_nan().to_numpy()]
    figures = f"{counted(derivation.result['items'], 'item')} · {accuracy_words(derivation.result, plan)}"
    return Output(
        report.result,
        report.document,
        cards={CARD: derivation.card},
        summary={"text": report.result["verdict"]["text"], "figures": figures},
        left_out=pl.DataFrame({"line": unknown}).with_columns(reason=pl.lit("Outcome unknown")),
    )


DERIVE = Kind("derivation.derive", compute, "outcomes:derived", set_up_route="outcomes:derive_columns")
