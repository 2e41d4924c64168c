#!/usr/bin/env python3
"""Runs Weighin from a checkout. Outside a virtual environment it first sets one up in `.venv`."""

import hashlib
import importlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install() -> None:
    """Install the requirements, unless `.venv` already holds these very ones."""
    listed = (ROOT / "requirements.txt").read_bytes() + (ROOT / "tests" / "requirements.txt").read_bytes()
    wanted = hashlib.sha256(listed).hexdigest()
    stamp = VENV / "requirements.sha256"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing Weighin's libraries into .venv. This takes a minute or two, once.", file=sys.stderr)
    if not stamp.exists() or not PYTHON.exists():
        step(sys.executable, "-m", "venv", "--clear", VENV)
    step(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", "requirements.txt")
    stamp.write_text(wanted)


def step(*command: str | Path) -> None:
    if subprocess.call(command, stdout=sys.stderr, cwd=ROOT):
        sys.exit("Set-up failed; the cause is above. Mend it and run the same command again.")


def become(*command: str | Path, cwd: Path | None = None) -> None:
    if os.name == "nt":
        sys.exit(subprocess.call(command, cwd=cwd))
    if cwd:
        os.chdir(cwd)
    os.execv(command[0], command)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Weighin needs Python 3.11 or later.")
    if sys.prefix == sys.base_prefix:
        install()
        become(PYTHON, ROOT / "manage.py", *sys.argv[1:])
    if sys.argv[1:2] == ["test"]:
        # Whole files go to one process, so that LibreOffice and Java each start once.
        sharing = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]
        become(sys.executable, "-m", "pytest", *sharing, *sys.argv[2:], cwd=ROOT)
    # Imported late: until now the libraries may not have been there.
    importlib.import_module("weighin.cli").main()


if __name__ == "__main__":
    main()
