"""What tests need from outside the project: shared data, other programs, and the command line."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
PASSWORD = "a long test password"

EXAMPLE = {
    "title": "Trial risk",
    "higher_is": "better",
    "start": 10,
    "items": [
        {"key": "plan", "label": "Has an analysis plan", "kind": "yes_no", "points": 40},
        {"key": "late", "label": "Started late", "kind": "yes_no", "points": -10},
        {"key": "sites", "label": "Sites", "kind": "choice", "levels": [
            {"code": "one", "label": "One", "points": 0},
            {"code": "many", "label": "Several", "points": 20}]},
        {"key": "size", "label": "Participants", "kind": "ranges", "valid": [1, 1000000], "levels": [
            {"below": 100, "points": 0}, {"up_to": 300, "points": 10}, {"points": 20}]},
        {"key": "arms", "label": "Extra arms", "kind": "per_unit", "points": 2.5, "counts": [0, 4]},
    ],
    "bands": [{"below": 40, "label": "High risk"}, {"label": "Low risk"}],
    "risk": {"outcome": "Ends uninformatively", "intercept": 0.3, "slope": -0.04},
}  # fmt: skip

# The seven items of the TIMI score for STEMI that gusto.csv holds, keyed by its columns.
TIMI = {
    "title": "TIMI, seven items",
    "higher_is": "worse",
    "items": [
        {"key": "age", "label": "Age", "kind": "ranges", "unit": "years", "levels": [
            {"below": 65, "points": 0}, {"below": 75, "points": 2}, {"points": 3}]},
        {"key": "dia", "label": "Diabetes", "kind": "yes_no", "scored": False},
        {"key": "htn", "label": "Hypertension", "kind": "yes_no", "scored": False},
        {"key": "pan", "label": "Earlier angina", "kind": "yes_no", "scored": False},
        {"key": "history", "label": "Diabetes, hypertension or angina", "kind": "yes_no", "points": 1,
         "yes_if": {"any": [{"item": key, "is": "yes"} for key in ("dia", "htn", "pan")]}},
        {"key": "sysbp", "label": "Systolic pressure", "kind": "ranges", "unit": "mmHg", "levels": [
            {"below": 100, "points": 3}, {"points": 0}]},
        {"key": "pulse", "label": "Pulse", "kind": "ranges", "levels": [
            {"up_to": 100, "points": 0}, {"points": 2}]},
        {"key": "Killip", "label": "Killip class", "kind": "choice", "levels": [
            {"code": code, "label": code, "points": 0 if code == "I" else 2}
            for code in ("I", "II", "III", "IV")]},
        {"key": "weight", "label": "Weight", "kind": "ranges", "unit": "kg", "levels": [
            {"below": 67, "points": 1}, {"points": 0}]},
        {"key": "miloc", "label": "Site of infarct", "kind": "choice", "levels": [
            {"code": code, "label": code, "points": int(code == "Anterior")}
            for code in ("Inferior", "Other", "Anterior")]},
    ],
}  # fmt: skip


def shared(name):
    """The path of a file under ../shared/data. The test skips where that folder is absent."""
    if not SHARED.is_dir():
        pytest.skip("../shared is absent")
    return SHARED / "data" / name


def program(*names):
    """The path of the first of these programs that is installed. Without one, skip; in CI, fail."""
    for name in names:
        if path := shutil.which(name):
            return path
    return lacking(f"{names[0]} is not installed")


def lacking(reason):
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def plain_environment():
    """The environment without the settings and database of the tests."""
    ours = ("DJANGO_SETTINGS_MODULE", "DATABASE_URL")
    return {name: value for name, value in os.environ.items() if name not in ours}


def run_weighin(*arguments, **options):
    """Run a command in a process of its own. The `weighin` fixture is quicker where that does not matter."""
    command = [sys.executable, ROOT / "manage.py", *map(str, arguments)]
    env = plain_environment() | options.pop("env", {})
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, env=env, **options)
