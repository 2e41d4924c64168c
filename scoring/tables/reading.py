"""What a user can settle about a table, and the error that asks them to."""

from collections.abc import Mapping
from dataclasses import dataclass

from scoring.errors import BadInput

DECIMAL_MARKS = ("point", "comma")
DATE_ORDERS = ("day-first", "month-first")


@dataclass(frozen=True)
class Reading:
    """Whatever is left out is taken from the file, where the file settles it."""

    sheet: str | None = None
    header_row: int | None = None
    decimal: str | None = None
    dates: str | None = None
    missing: tuple[str, ...] = ()
    encoding: str | None = None

    def __post_init__(self) -> None:
        codes = [self.missing] if isinstance(self.missing, str | int | float) else self.missing
        object.__setattr__(self, "missing", tuple(map(str, codes)))
        if self.decimal not in (None, *DECIMAL_MARKS):
            raise BadInput(f"The decimal mark is {' or '.join(DECIMAL_MARKS)}.")
        if self.dates not in (None, *DATE_ORDERS):
            raise BadInput(f"Dates are {' or '.join(DATE_ORDERS)}.")
        if self.header_row is not None and self.header_row < 1:
            raise BadInput("Rows are counted from 1.")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise BadInput(f"“{self.encoding}” is not a known encoding. One example is cp1250.") from None


class Ambiguous(BadInput):
    """The file can be read in several ways.

    `option` names the setting that decides, and `choices` gives each of its values with what it would mean.
    The message names the command's option; a page shows `question` and the choices.
    """

    def __init__(self, question: str, option: str, choices: Mapping[str, str]) -> None:
        self.question, self.option, self.choices = question, option, dict(choices)
        quoted = (f'"{value}"' if " " in value else value for value in list(choices)[:12])
        super().__init__(f"{question} Choose with {' or '.join(f'--{option} {value}' for value in quoted)}.")
