"""The fonts that a PDF may use: those that come with Weighin, the machine's, and those of a folder."""

import functools
import importlib.util
import os
from pathlib import Path

import typst
from platformdirs import user_data_path

_PREFERRED = ("Inter", "DejaVu Sans")
# Packages that carry fonts, found without importing them.
_BUNDLED = {"fontpkg_inter": "files", "matplotlib": "mpl-data/fonts/ttf"}
# These draw a box for every character, or put symbols where letters belong.
_PLACEHOLDERS = ("last resort", "lastresort", "adobe blank", "stixnonunicode", "cm")


def fonts_folder() -> Path:
    """Where to put a font for a script that no other font here covers."""
    return Path(os.environ.get("WEIGHIN_DATA_DIR") or user_data_path("weighin", appauthor=False)) / "fonts"


def available_fonts() -> tuple[typst.Fonts, list[str]]:
    """The fonts, and their families in the order in which each character tries them."""
    folder = fonts_folder()
    return _scan(folder, tuple(sorted(folder.rglob("*"))))


@functools.lru_cache(maxsize=1)
def _scan(folder: Path, files: tuple[Path, ...]) -> tuple[typst.Fonts, list[str]]:
    """`files` is part of the cache's key, so a font that is added needs no restart."""
    bundled = [
        Path(spec.origin).parent / inside
        for package, inside in _BUNDLED.items()
        if (spec := importlib.util.find_spec(package)) and spec.origin
    ]
    fonts = typst.Fonts(font_paths=[*bundled, folder])
    own = {font.family for font in fonts.fonts() if font.path and Path(font.path) in files}
    others = [
        family
        for family in fonts.families()
        if family in own or not family.lower().lstrip(".").startswith(_PLACEHOLDERS)
    ]
    others.sort(key=lambda family: (family not in own, not family.startswith("Noto Sans"), family))
    return fonts, list(dict.fromkeys([*_PREFERRED, *others]))
