"""Lists of experts, as people paste or upload them."""

import math
import re

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext as _

from scoring.errors import BadInput
from scoring.tables import Table
from voting.experts.actions import MOST_EXPERTS, Invitee

_ADDRESS = re.compile(r"<?([^\s<>,;\"]+@[^\s<>,;\"]*)>?")
_BETWEEN = re.compile(r"[\t,;]")
HEADERS = {
    "name": ("name", "expert", "full name"),
    "email": ("email", "e-mail", "email address", "e-mail address", "mail"),
    "group": ("group", "stakeholder group"),
}


def read_lines(text: str) -> list[Invitee]:
    """An expert on each line: a name, an address and a group, all optional. A lone number makes that many."""
    if text.strip().isdecimal() and len(text.strip()) < 10:
        _check_count(int(text))
        return [Invitee()] * int(text)
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip(" \t,;")]
    headers = {header for names in HEADERS.values() for header in names}
    if lines and len(first := _cells(lines[0][1].lower())) > 1 and {*first} <= headers:
        del lines[0]
    _check_count(len(lines))
    return [invitee for number, line in lines for invitee in _read_line(line, _("Line %d") % number)]


def read_experts(table: Table) -> list[Invitee]:
    found = {role: next(filter(None, map(table.find, names)), None) for role, names in HEADERS.items()}
    if not (found["name"] or found["email"]):
        raise BadInput(_("%s needs a column called “name” or “email”.") % table.name)
    _check_count(len(table))
    columns = [
        table.frame[column].fill_null("") if column else [""] * len(table) for column in found.values()
    ]
    weights = table.numbers(column).tolist() if (column := table.find("weight")) else [1] * len(table)
    return [
        _checked(
            Invitee(name, email, group, 1 if math.isnan(weight) else weight),
            _("%(table)s, row %(line)d") % {"table": table.name, "line": line},
        )
        for line, name, email, group, weight in zip(table.lines, *columns, weights, strict=True)
    ]


def _read_line(line: str, where: str) -> list[Invitee]:
    # Text, address, text, address, ... text. A mail program copies several people as one line.
    parts = _ADDRESS.split(line)
    if len(parts) == 1:
        name, *rest = _cells(line)
        if len(rest) > 1:
            raise BadInput(_("%s: put one expert on each line, as name, e-mail address, group.") % where)
        return [_checked(Invitee(name, "", "".join(rest)), where)]
    group = ", ".join(_cells(parts[-1]))
    if group and len(parts) > 3:
        raise BadInput(_("%s: put one expert on each line, as name, e-mail address, group.") % where)
    pairs = zip(parts[:-1:2], parts[1::2], strict=True)
    return [_checked(Invitee(", ".join(_cells(name)), email, group), where) for name, email in pairs]


def _cells(text: str) -> list[str]:
    return [cell for part in _BETWEEN.split(text) if (cell := part.strip().strip('"').strip())]


def _checked(invitee: Invitee, where: str) -> Invitee:
    if len(invitee.name) > 150 or len(invitee.group) > 100 or len(invitee.email) > 254:
        raise BadInput(_("%s is too long. A name can have 150 characters, and a group 100.") % where)
    if invitee.email:
        try:
            validate_email(invitee.email)
        except ValidationError:
            raise BadInput(
                _("%(where)s: “%(text)s” is not an e-mail address.") % {"where": where, "text": invitee.email}
            ) from None
    return Invitee(
        " ".join(invitee.name.split()), invitee.email, " ".join(invitee.group.split()), invitee.weight
    )


def _check_count(count: int) -> None:
    if count > MOST_EXPERTS:
        raise BadInput(_("A panel can have %s experts at most.") % f"{MOST_EXPERTS:,}")
