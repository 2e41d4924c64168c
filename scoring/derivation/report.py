"""The validation report of a derived card, with held-out figures and a section on how it was built."""

from scoring.derivation.notes import CURE
from scoring.derivation.run import Derivation
from scoring.derivation.summary import how_built
from scoring.validation.document import next_step
from scoring.validation.run import validate
from scoring.validation.study import Progress, Report


def report_on(derivation: Derivation, progress: Progress | None = None) -> Report:
    report = validate(derivation.card, derivation.study, derivation.plan.settings, progress)
    if report.result["next_step"]["action"] in ("link", "recalibrate"):
        # Recalibrating on the cases that built the card would give it the same risks again.
        report.result["next_step"] = {"action": "collect", "text": CURE}
        first = report.document["sections"][0]
        first["blocks"] = [next_step(CURE) if block.get("next_step") else block for block in first["blocks"]]
    report.document["sections"].insert(1, how_built(derivation))
    cautions = [*report.result["cautions"], *derivation.result["cautions"]]
    return Report(report.result | {"derivation": derivation.result, "cautions": cautions}, report.document)
