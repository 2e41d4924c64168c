"""Reading and altering backups."""

import json
import zipfile


def contents(path):
    """Each table's rows and each file's bytes."""
    with zipfile.ZipFile(path) as archive:
        return {
            name: [json.loads(line) for line in archive.open(name)]
            if name.startswith("tables/")
            else archive.read(name)
            for name in archive.namelist()
            if name != "manifest.json"
        }


def manifest_of(path):
    return json.loads(zipfile.Path(path, "manifest.json").read_text())


def altered(path, to, entries):
    """A copy with these entries replaced, or with None left out."""
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(to, "w") as copy:
        for name, content in ({name: source.read(name) for name in source.namelist()} | entries).items():
            if content is not None:
                copy.writestr(name, content)
    return to
