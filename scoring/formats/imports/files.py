"""Tells what kind of file it is given, and hands it to the reader for that kind."""

import dataclasses
import json
import re
from pathlib import PurePath

from scoring.card import read_card
from scoring.card.files import MOST_BYTES
from scoring.errors import BadInput
from scoring.formats.exports.redcap import COLUMNS as REDCAP_COLUMNS
from scoring.formats.imports.draft import Imported
from scoring.formats.imports.fhir import read_fhir
from scoring.formats.imports.own_table import is_own, read_own
from scoring.formats.imports.redcap import is_redcap, read_redcap
from scoring.formats.imports.sheet import COLUMNS, read_sheet
from scoring.formats.workbook.seal import POINTS, seal_of
from scoring.library import mark_if_adapted
from scoring.tables import Ambiguous, Reading, Table, read_table

_MOST_ROWS = 250_000
_ONE_WAY = re.compile(rb"\W*(PDF-|\?xml|doctype html|PMML)", re.IGNORECASE)


def import_card(content: bytes, name: str, reading: Reading | None = None) -> Imported:
    """From a card file, a table of points, a calculator, a FHIR Questionnaire or a REDCap dictionary.

    `name` is the file's, for messages and for a title where the file has none. `reading` settles a table.
    """
    try:
        imported = _read(content, name, reading or Reading())
    except BadInput as error:
        if isinstance(error, Ambiguous) or str(error).startswith(name):
            raise
        raise BadInput(f"{name}: {error}") from None
    return dataclasses.replace(imported, card=mark_if_adapted(imported.card))


def _read(content: bytes, name: str, reading: Reading) -> Imported:
    if len(content) > MOST_BYTES:
        raise BadInput(f"A file to import can be {MOST_BYTES // 1_000_000} MB at most.")
    title = re.sub(r"[\W_]+", " ", PurePath(name).stem).strip().capitalize() or "Imported checklist"
    if content[:4096].lstrip(b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n").startswith((b"{", b"[")):
        return _read_json(content, title)
    if _ONE_WAY.match(content[:100]):
        raise BadInput(
            "PDF, HTML and XML files cannot be imported. Use the card file, CSV, xlsx or FHIR as JSON."
        )
    seal = seal_of(content) if content.startswith(b"PK") else ""
    expects = [*COLUMNS["points"], "field_name", REDCAP_COLUMNS["field_name"]]
    table = read_table(
        content, name=name, reading=Reading(sheet=POINTS) if seal else reading, expects=expects
    )
    if len(table) > _MOST_ROWS:
        raise BadInput(f"A table of points can have {_MOST_ROWS:,} rows at most. Is this a table of cases?")
    if is_redcap(table):
        return read_redcap(table, title)
    if not is_own(table):
        return read_sheet(table, title)
    if content.startswith(b"PK"):
        _check_seal(table, seal)
    return read_own(table)


def _read_json(content: bytes, title: str) -> Imported:
    try:
        data = json.loads(content)
    except (ValueError, RecursionError):
        # The card file's reader says what is wrong with the JSON, and where.
        data = None
    if isinstance(data, dict) and "resourceType" in data:
        return read_fhir(data, title)
    return Imported(read_card(content))


def _check_seal(table: Table, seal: str) -> None:
    """The table speaks for the calculator only while the calculator is as it was exported."""
    rows = zip(table.frame[table.column("kind")], table.frame[table.column("code")], strict=True)
    if seal != next((code for kind, code in rows if kind == "seal"), ""):
        raise BadInput(
            "The calculator's formulas or wording were changed after it was exported, so its sheet "
            f"“{POINTS}” may no longer say what it calculates. Make the same changes on that sheet, save "
            "that sheet as CSV, and import the CSV."
        )
