"""pyxform turns the XLSForm into an XForm, and ODK's own engine fills that in."""

import subprocess
from pathlib import Path

import pytest
from pyxform.validators.odk_validate import ODK_VALIDATE_PATH
from pyxform.xls2xform import convert

from scoring.card import make_card
from scoring.errors import BadInput
from scoring.formats import export_card
from scoring.formats.names import identifiers, plain_codes
from tests.scoring.formats.cases import NAMES, WORDY, cases_of, check, every_card, program_of
from tests.support import program

QUICK_JAVA = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


def readings(name):
    """What to read after each case: (result, its band's label or None, command, node)."""
    card, steps, fields = program_of(name).card, program_of(name).steps, program_of(name).fields
    for step in ("total", "risk", "estimate"):
        if step in steps:
            yield step, None, "value", f"{step}_2" if step in fields else step
    yield from (("band", band.label, "shown", f"band_{at}") for at, band in enumerate(card.bands))
    yield from (("flags", None, "shown", f"flag_{at}") for at in range(len(card.flags)))


def commands(name, path):
    fields, before = program_of(name).fields, {}
    nodes = identifiers(fields)
    yield "open", path
    for case in cases_of(name):
        for key, field in fields.items():
            if (value := case.get(key)) != before.get(key):
                yield (
                    "blank" if value is None else field.kind,
                    nodes[key],
                    plain_codes(field).get(value, value),
                )
        yield from (reading[2:] for reading in readings(name))
        before = case


@pytest.fixture(scope="module")
def odk(tmp_path_factory):
    java, folder, job = program("java"), tmp_path_factory.mktemp("odk"), []
    for name in NAMES:
        converted = convert(export_card(program_of(name).card, "xlsform"), file_type=".xlsx")
        assert converted.warnings == []
        (folder / name).write_text(converted.xform, encoding="utf-8")
        job += ["\t".join(map(str, each)).replace("\n", "\x1e") for each in commands(name, folder / name)]
    program("javac")
    source = Path(__file__).parent / "engines" / "FillIn.java"
    command = [java, *QUICK_JAVA, "-cp", ODK_VALIDATE_PATH, source]
    done = subprocess.run(command, input="\n".join(job), capture_output=True, encoding="utf-8", timeout=280)
    assert done.returncode == 0, done.stderr
    values = (line[1:] for line in done.stdout.splitlines() if line.startswith("="))
    return {name: [[next(values) for _ in readings(name)] for _ in cases_of(name)] for name in NAMES}


@every_card
def test_odk_gives_our_results(odk, name):
    def results(values):
        found = {"band": None, "flags": 0}
        for (step, label, *_), value in zip(readings(name), values, strict=True):
            if step == "flags":
                found["flags"] += int(value)
            elif step != "band":
                found[step] = float(value) if value else None
            elif value == "1":
                found["band"] = label
        return found

    check(name, [results(values) for values in odk[name]])


def test_a_keyword_list_too_long_for_a_cell_is_refused_by_name():
    def searching(count):
        words = {"item": "note", "keywords": [f"keyword{at}" for at in range(count)]}
        found = {"key": "found", "label": "Found", "kind": "yes_no", "points": 1, "yes_if": words}
        return make_card(WORDY | {"items": [WORDY["items"][0], found]})

    assert export_card(searching(450), "xlsform")
    with pytest.raises(BadInput, match="“Note” is searched for more words"):
        export_card(searching(2000), "xlsform")


def test_odk_validate_accepts_the_form_and_labels_refer_to_nothing(monkeypatch):
    program("java")
    monkeypatch.setenv("JDK_JAVA_OPTIONS", " ".join(QUICK_JAVA))

    converted = convert(export_card(program_of("awkward").card, "xlsform"), file_type=".xlsx", validate=True)

    assert converted.xform.count("<output ") == 3
