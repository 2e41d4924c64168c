"""A digest of a calculator's formulas and fixed cells. Filling it in and saving it leaves that unchanged."""

import io
import posixpath
import re
import zipfile
import zlib
from xml.etree import ElementTree

from scoring.formats.edition import digest

CALCULATOR, POINTS, WORKINGS, LISTS = "Calculator", "Points", "Workings", "Lists"
PLACEHOLDER = "seal-" + "0" * 32

_ANSWER_CELL = re.compile(r"[BC]\d+")
_NUMBER = re.compile(r"(?<![\w.$])\d+(?:\.\d+)?(?:E[+-]?\d+)?", re.IGNORECASE)
_MOST_PART_BYTES = 100_000_000
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, ElementTree.ParseError, LookupError, ValueError, EOFError, RuntimeError,
)  # fmt: skip


def sealed(content: bytes) -> bytes:
    """The workbook, with its seal where PLACEHOLDER stood."""
    seal, output = seal_of(content), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(output, "w") as target:
        for part in source.infolist():
            target.writestr(part, source.read(part).replace(PLACEHOLDER.encode(), seal.encode()))
    return output.getvalue()


def seal_of(content: bytes) -> str:
    """ "" for a workbook that lacks the calculator's sheets."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return "seal-" + digest(_contents(archive))
    except _DAMAGE:
        return ""


def _contents(archive: zipfile.ZipFile) -> dict[str, str]:
    def part(name: str) -> ElementTree.Element:
        path = posixpath.normpath(posixpath.join("/xl", name))[1:]
        if archive.getinfo(path).file_size > _MOST_PART_BYTES:
            raise ValueError(path)
        return ElementTree.fromstring(archive.read(path))

    targets = {link.get("Id"): link.get("Target", "") for link in part("_rels/workbook.xml.rels")}
    paths = {
        sheet.get("name"): targets[next((v for key, v in sheet.items() if key.endswith("}id")), None)]
        for sheet in part("workbook.xml").iterfind(".//{*}sheet")
    }
    has_strings = "xl/sharedStrings.xml" in archive.namelist()
    strings = [_text(each) for each in part("sharedStrings.xml")] if has_strings else []
    contents = {}
    for name in (CALCULATOR, WORKINGS, LISTS):
        for cell in part(paths[name]).iterfind(".//{*}c"):
            place, value = cell.get("r", ""), cell.findtext("{*}v") or _text(cell)
            if (formula := cell.findtext("{*}f")) is not None:
                contents[f"{name}!{place}"] = "=" + _settled(formula)
            elif value and not (name == CALCULATOR and _ANSWER_CELL.fullmatch(place)):
                contents[f"{name}!{place}"] = _settled(strings[int(value)] if cell.get("t") == "s" else value)
    return {place: content for place, content in contents.items() if content}


def _text(holder: ElementTree.Element) -> str:
    return "".join(piece.text or "" for piece in holder.iterfind(".//{*}t"))


def _settled(text: str) -> str:
    """Without what spreadsheet programs respell as they save: spaces, escapes, FALSE() and numbers."""
    plain = re.sub(r"\s|_x00[0-9A-F]{2}_|\(\)", "", text)
    return _NUMBER.sub(lambda number: f"{float(number[0]):.13g}", plain)
