"""The validation report of a derived card, with held-out figures and a section on how it was built."""

from scoring.derivation.run import Derivation
from scoring.derivation.summary import how_built
from scoring.validation.run import validate
from scoring.validation.study import Progress, Report


def report_on(derivation: Derivation, progress: Progress | None = None) -> Report:
    report = validate(derivation.card, derivation.study, derivation.plan.settings, progress)
    report.document["sections"].insert(1, how_built(derivation))
    cautions = [*report.result["cautions"], *derivation.result["cautions"]]
    return Report(report.result | {"derivation": derivation.result, "cautions": cautions}, report.document)
