"""The two kinds of run on a card."""

from typing import Any

import numpy as np
import polars as pl
from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.translation import gettext as _

from checklists.models.scorecard import program_in
from outcomes.analysis.setup import Setup
from outcomes.analysis.study import study_of
from outcomes.models import Run
from outcomes.runs.kinds import Kind, Output, Progress
from scoring.recalibration.run import recalibrate
from scoring.validation.document import TONE_LABELS, Document, fixed, section, text
from scoring.validation.run import validate
from scoring.validation.study import Recalibration, Report, Result, Settings, Study, reasons
from scoring.validation.verdicts import drift_words


def _validate(run: Run, progress: Progress) -> Output:
    study, settings, left_out = _inputs(run)
    report = validate(run.card, study, settings, progress)
    summary = _summary(report.result)
    if (drift := report.result.get("drift")) and drift["periods"]:
        summary["drift"] = (drift.get("text") or drift_words(drift)) if drift["flagged"] else ""
    return Output(*_with_set_up(run, report), summary=summary, left_out=left_out)


def _recalibrate(run: Run, progress: Progress) -> Output:
    study, settings, left_out = _inputs(run)
    setup = Setup(**run.settings)
    made = recalibrate(run.card, study, settings, setup.method, setup.decisions, progress)
    cards = {"link": made.link_card} if made.link_card else {}
    if made.card is not made.link_card:
        cards["points"] = made.card
    advice = _("New points") if made.result["recommended"] == "points" else _("Keep the points")
    return Output(*_with_set_up(run, made), cards, _summary(made.result) | {"label": advice}, left_out)


def _inputs(run: Run) -> tuple[Study, Settings, pl.DataFrame]:
    program = program_in(run.card_text)
    study, lines = study_of(run, program)
    why = reasons(program, study)
    rows = np.flatnonzero(why != "")
    left_out = pl.DataFrame({"line": lines[rows], "reason": pl.Series(why[rows].tolist(), dtype=pl.String)})
    return study, Setup(**run.settings).for_analysis(run.seed), left_out


def _with_set_up(run: Run, report: Report | Recalibration) -> tuple[Result, Document]:
    """A downloaded report must say for itself which rows it is about."""
    rules = [_("The cases are from “%s”.") % run.data.name, *Setup(**run.settings).rules()]
    chosen = section("set-up", _("How the cases were chosen"), [text(" ".join(rules))])
    document = report.document.copy()
    document["sections"] = [*document["sections"], chosen]
    return report.result | {"set_up": {"data_set": run.data.name, **run.settings}}, document


def _summary(result: Result) -> dict[str, Any]:
    figures = _("%s cases") % intcomma(result["n"])
    if result.get("auc") is not None:
        figures += f", AUC {fixed(result['auc'])}"
    verdict = result["verdict"]
    concerns = [each["label"] for each in result.get("findings", ()) if each["tone"] != "good"]
    return {**verdict, "label": TONE_LABELS[verdict["tone"]], "figures": figures, "concerns": concerns}


VALIDATE = Kind("analysis.validate", _validate, "outcomes:report")
RECALIBRATE = Kind("analysis.recalibrate", _recalibrate, "outcomes:recalibration")
