"""Whatever is done to a file, importing it gives a card or a clear error."""

import copy
import json
import random
from contextlib import suppress

import pytest

from scoring.card import read_card, write_card
from scoring.errors import BadInput
from scoring.formats import export_card
from scoring.formats.imports.files import import_card
from scoring.library import library_card
from tests.scoring.formats.test_imports import choice, fhir_file, redcap_file, weight

ROUNDS = 150
ODD = [
    None,
    True,
    0,
    -1.5,
    1e400,
    10**30,
    "",
    " ",
    "x" * 600,
    "\x00",
    "\ud800",
    "%a",
    [],
    [[]],
    [{}],
    {},
    {"url": 1},
]
SCRAPS = [
    '"',
    ",",
    "\n",
    "(",
    ")",
    "[age]",
    "''",
    "^999",
    "/0",
    "-",
    " and ",
    "1e999",
    "{}",
    "null",
    "<",
    "\x00",
]
FORMULA = "min(9, round(if([age] < 65 or [mood] = '3', 0, 2) + 2 * [packs] - [ill(a)] / 2, 1))"
SHEET = b"item,answer,points\nAge,<65,0\n,65-74,1\n,75+,2\nAlone,Yes,1\nGait,Good,0\nGait,Poor,2\nStart,,5\n"


def try_import(content):
    with suppress(BadInput):
        card = import_card(content, "file").card
        assert read_card(write_card(card).encode()) == card


def scrambled(text, rng):
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randrange(len(text)), rng.randrange(len(text))
        scrap = rng.choice([*SCRAPS, "", text[other : other + rng.randint(1, 40)]])
        text = text[:at] + scrap + text[at + rng.choice([0, 1, 5]) :]
    return text


def places(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from places(holder[key])


@pytest.mark.parametrize("source", ["own", "redcap", "sheet"])
def test_damaged_tables(source):
    rng = random.Random(1)
    own = export_card(library_card("news2"), "csv")
    text = {"own": own, "redcap": redcap_file(FORMULA), "sheet": SHEET}[source].decode()
    for _ in range(ROUNDS):
        try_import(scrambled(text, rng).encode())


def test_damaged_formulas():
    rng = random.Random(2)
    for _ in range(ROUNDS):
        try_import(redcap_file(scrambled(FORMULA, rng)))
        try_import(
            fhir_file(choice("a", 0, 1), formula=scrambled(f"iif(true, 2 * {weight('a')}, {{}})", rng))
        )


def test_damaged_questionnaires():
    rng = random.Random(3)
    rule = [{"question": "a", "operator": "=", "answerCoding": {"code": "c1"}}]
    foreign = fhir_file(choice("a", 0, 1, None), choice("b", 1, 2, enableWhen=rule), formula=weight("a"))
    forms = [json.loads(foreign), json.loads(export_card(library_card("qsofa"), "fhir"))]
    for _ in range(ROUNDS * 4):
        form = copy.deepcopy(rng.choice(forms))
        holder, key = rng.choice(list(places(form)))
        holder[key] = rng.choice(ODD)
        try_import(json.dumps(form).encode())


def test_damaged_workbooks():
    rng, whole = random.Random(4), export_card(library_card("qsofa"), "xlsx")
    for _ in range(ROUNDS // 3):
        content = bytearray(whole)
        content[rng.randrange(len(content))] = rng.randrange(256)
        try_import(bytes(content[: rng.choice([None, None, rng.randrange(len(content))])]))


@pytest.mark.parametrize(
    "formulas",
    [
        ["(" * 5000],
        ["-" * 5000 + "1"],
        ["[age]" + "*2" * 5000],
        ["[mood]", *(f"[calc{at}]+[calc{at}]" for at in range(40))],
    ],
)
def test_formulas_too_deep_or_too_large_are_left_out(formulas):
    assert any("was left out" in note for note in import_card(redcap_file(*formulas), "file").notes)
