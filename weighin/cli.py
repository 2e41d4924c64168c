"""The `weighin` command. A name that is not one of `weighin.commands` goes to Django."""

import argparse
import atexit
import gc
import importlib
import os
import pkgutil
import sys
from collections.abc import Sequence
from types import ModuleType

from scoring.errors import BadInput
from weighin import commands


def main(argv: Sequence[str] | None = None) -> None:
    name, *rest = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if argv is None:
        # A short command would spend a tenth of its time searching freshly imported modules for garbage.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        # Looking for them reads the metadata of every installed package.
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "weighin.settings")
    try:
        if name in ("-h", "--help", "help") and not rest:
            print(_overview())
        elif name in _names():
            _run(name, rest)
        else:
            # Commands on files must start fast, so Django is imported only here.
            importlib.import_module("django.core.management").execute_from_command_line(
                ["weighin", name, *rest]
            )
    except BadInput as error:
        sys.exit(f"weighin {name}: {error}")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        sys.exit(
            f"weighin {name}: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}."
        )
    except KeyboardInterrupt:
        sys.exit(130)


def _names() -> list[str]:
    found = pkgutil.iter_modules(commands.__path__)
    return [module.name.replace("_", "-") for module in found if not module.name.startswith("_")]


def _module(name: str) -> ModuleType:
    return importlib.import_module(f"{commands.__name__}.{name.replace('-', '_')}")


def _run(name: str, arguments: Sequence[str]) -> None:
    module = _module(name)
    parser = argparse.ArgumentParser(prog=f"weighin {name}", description=module.__doc__)
    module.add_arguments(parser)
    # Results are UTF-8 whatever the console's own encoding.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    module.run(parser.parse_args(arguments))


def _overview() -> str:
    lines = [f"  {name:<14}{(_module(name).__doc__ or '').splitlines()[0]}" for name in _names()]
    others = "Django's commands work too, such as `check --deploy`. `work` runs a worker alone."
    return "\n".join(["usage: weighin COMMAND [--help] ...", "", *lines, "", others])
