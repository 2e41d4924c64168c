import io
import json
import re
import zipfile

import pytest

from scoring.card import make_card, read_card, write_card
from scoring.errors import BadInput
from scoring.formats import FORMATS, export_card
from scoring.formats.edition import edition
from scoring.library import library_card, library_names
from tests.support import EXAMPLE, ROOT


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "pdf"])
def test_each_export_names_its_version(weighin, tmp_path, format):
    card = make_card(EXAMPLE | {"version": 12})
    (tmp_path / "card.json").write_text(write_card(card))

    done = weighin("convert", tmp_path / "card.json", "--to", format, "-o", tmp_path / "out")

    content = (tmp_path / "out").read_bytes()
    if content.startswith(b"PK"):
        content = zipfile.ZipFile(io.BytesIO(content)).read("xl/sharedStrings.xml")
    assert (done.status, done.out, done.err) == (0, "", "")
    assert {"json": '"version": 12', "csv": "Version 12"}.get(format, edition(card)) in content.decode()


def test_a_card_goes_to_a_workbook_and_back(weighin, tmp_path):
    weighin("convert", "curb-65", "--to", "xlsx", "-o", tmp_path / "curb.xlsx")

    assert read_card(weighin("convert", tmp_path / "curb.xlsx", "--to", "json").out) == library_card(
        "curb-65"
    )


def test_a_draft_goes_to_standard_output_and_its_notes_to_standard_error(weighin, tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text("item,answer,points,note\nAlone,Yes,1,\nFrail,Yes,2,\n")

    guessed = weighin("convert", sheet, "--to", "json")
    told = weighin("convert", sheet, "--to", "json", "--higher-is", "better")

    assert re.search(r"not read: note.*--higher-is better", guessed.err, re.DOTALL)
    assert (json.loads(told.out)["higher_is"], "--higher-is" in told.err) == ("better", False)


def test_a_refusal_leaves_the_output_file_as_it_was(weighin, tmp_path):
    (out := tmp_path / "out").write_text("earlier")

    refused = weighin("convert", "lead-scoring", "--to", "pmml", "-o", out)
    onto_itself = weighin("convert", out, "--to", "json", "-o", out)

    assert (refused.status, "“Contains a link”" in refused.err) == (1, True)
    assert (onto_itself.status, out.read_text()) == (1, "earlier")


def test_the_docs_list_the_library_cards_that_each_format_refuses():
    def refuses(format, name):
        try:
            export_card(library_card(name), format)
        except BadInput:
            return True
        return False

    section = (
        (ROOT / "docs" / "formats.md").read_text(encoding="utf-8").split("## What each format refuses")[1]
    )
    rows = dict(re.findall(r"^\| `(\w+)` \|([^|]*)\|", section.split("\n## ")[0], re.MULTILINE))

    assert list(rows) == list(FORMATS)
    # The tests of the PDF print every library card.
    assert rows.pop("pdf").strip() == "None"
    for format, listed in rows.items():
        assert re.findall(r"`([\w-]+)`", listed) == [
            name for name in library_names() if refuses(format, name)
        ]
