"""Names and codes for languages that allow only letters, digits and underscores."""

import re
import unicodedata
from collections.abc import Iterable

from scoring.card.base import fold
from scoring.program.fields import Field

# No spare zero or exponent: REDCap and XPath compare "01" and "1" as numbers.
_PLAIN_CODE = re.compile(
    r"[A-Za-z][A-Za-z0-9_]{0,59}|0|-?[1-9][0-9]{0,8}|-?(0|[1-9][0-9]{0,8})\.[0-9]{0,5}[1-9]"
)


def identifiers(names: Iterable[str], reserved: Iterable[str] = (), longest: int = 60) -> dict[str, str]:
    """A distinct lower-case identifier for each name. One that is already such an identifier stays."""
    taken = set(reserved)
    stems = {name: slug(name, longest) for name in names}
    result = {}
    for name in sorted(stems, key=lambda name: stems[name] != name.lower()):
        result[name] = unused(stems[name], taken)
    return {name: result[name] for name in stems}


def slug(text: str, longest: int = 60) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(c))
    stem = "_".join(re.findall(r"[a-z0-9]+", plain))
    return (stem if stem[:1].isalpha() else f"item_{stem}")[:longest].strip("_")


def unused(stem: str, taken: set[str]) -> str:
    """The stem, numbered if it has to be. It joins `taken`."""
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}_{number}"
    taken.add(name)
    return name


def plain_codes(field: Field) -> dict[str, str]:
    """Each option's code, or a stand-in that cannot be taken for another of the field's answers."""
    taken = {fold(name) for option in field.options for name in (option.code, option.label, *option.matches)}
    return {
        option.code: option.code if _PLAIN_CODE.fullmatch(option.code) else unused(slug(option.code), taken)
        for option in field.options
    }
