"""The formats that a card can be exported to. Each is one module of `exports` with a function `write`."""

import importlib
import re
from dataclasses import dataclass

from scoring.card import Card
from scoring.errors import BadInput

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_CSV = "text/csv; charset=utf-8"


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    label: str
    purpose: str
    extension: str
    media_type: str

    def file_name(self, card: Card) -> str:
        """A name of plain letters and digits, safe in a header and on any disk."""
        stem = "-".join(re.findall(r"[a-z0-9]+", card.title.lower()))[:60].strip("-") or "scorecard"
        return f"{stem}-{f'v{card.version}' if card.version else 'unpublished'}{self.extension}"


FORMATS = {
    each.name: each
    for each in (
        Format("pdf", "PDF scorecard", "Print it and add up with a pen.", ".pdf", "application/pdf"),
        Format("xlsx", "Excel calculator", "Drop-downs and live formulas.", ".xlsx", _XLSX),
        Format("html", "Offline calculator", "One page that needs no connection.", ".html", "text/html"),
        Format("csv", "Table of points", "A row for each answer and its points.", ".csv", _CSV),
        Format("json", "Card file", "For the command line or another Weighin.", ".json", "application/json"),
        Format("fhir", "FHIR Questionnaire", "For health records.", ".fhir.json", "application/fhir+json"),
        Format("redcap", "REDCap dictionary", "An instrument that adds itself up.", ".redcap.csv", _CSV),
        Format("xlsform", "XLSForm", "For ODK and KoboToolbox.", ".xlsform.xlsx", _XLSX),
        Format("pmml", "PMML scorecard", "For scoring engines.", ".pmml", "application/xml"),
    )
}


def export_card(card: Card, name: str) -> bytes:
    """The card as a file of the named format. A card that would score differently there is refused."""
    if name not in FORMATS:
        raise BadInput(f"There is no format “{name}”. Choose from: {', '.join(FORMATS)}.")
    # Loaded on use, so that listing the formats costs no PDF or spreadsheet library.
    return importlib.import_module(f"scoring.formats.exports.{name}").write(card)
