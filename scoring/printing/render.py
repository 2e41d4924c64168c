"""Turns a Typst template and plain data into a PDF."""

import json
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import typst

from scoring.errors import BadInput
from scoring.printing.fonts import available_fonts, fonts_folder

_HOUSE = Path(__file__).with_name("house.typ")
_NO_GLYPH = re.compile(r'the text `"(.*)"` could not be displayed', re.DOTALL)


def render_pdf(template: Path, data: Mapping[str, Any], images: Mapping[str, bytes] | None = None) -> bytes:
    """A tagged PDF/A document.

    The template starts with `#import "/house.typ": *`, which gives it `data`. That arrives as JSON, so
    markup in a user's text prints as it was typed. The template can read `images`, by their file names
    (which the caller chooses, never a user), and no other file.
    """
    fonts, families = available_fonts()
    files = {"main.typ": template.read_bytes(), "house.typ": _HOUSE.read_bytes(), **(images or {})}
    inputs = {"data": json.dumps(data, allow_nan=False), "fonts": json.dumps(families)}
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for name, content in files.items():
            (root / Path(name).name).write_bytes(content)
        try:
            # PDF/A makes a character that no font covers an error. Plain PDF would print a box.
            return typst.compile(
                root / "main.typ", root=root, font_paths=fonts, sys_inputs=inputs, pdf_standards=["a-2b"]
            )
        except typst.TypstError as error:
            if missing := _NO_GLYPH.search(error.message):
                raise BadInput(
                    f"No font here can print “{missing[1]}”. Put a font that has it, such as Noto Sans for "
                    f"that script, in {fonts_folder()} and try again."
                ) from None
            raise
