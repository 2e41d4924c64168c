"""Has LibreOffice open workbooks and type into them, all in one start."""

import os
import subprocess
from pathlib import Path
from xml.sax.saxutils import escape

from tests.support import program

_LIBRARY = 'xmlns:library="http://openoffice.org/2000/library"'
_SET_UP = (
    '<oor:items xmlns:oor="http://openoffice.org/2001/registry">'
    '<item oor:path="/org.openoffice.Setup/Office">'
    '<prop oor:name="ooSetupInstCompleted"><value>true</value></prop></item></oor:items>'
)


def run_job(commands, folder):
    """`commands` are those of `fill_in.bas`. Gives the cells of each "read"."""
    user = folder / "profile" / "user"
    macro = escape(Path(__file__).with_name("fill_in.bas").read_text())
    files = {
        "registrymodifications.xcu": _SET_UP,
        "basic/script.xlc": f'<library:libraries {_LIBRARY}><library:library library:name="Standard" '
        'library:link="false"/></library:libraries>',
        "basic/Standard/script.xlb": f'<library:library {_LIBRARY} library:name="Standard">'
        '<library:element library:name="FillIn"/></library:library>',
        "basic/Standard/FillIn.xba": '<script:module xmlns:script="http://openoffice.org/2000/script" '
        f'script:name="FillIn" script:language="StarBasic">{macro}</script:module>',
    }
    (user / "basic" / "Standard").mkdir(parents=True)
    for name, content in files.items():
        (user / name).write_text(content)
    job = folder / "job"
    lines = ("\t".join(map(str, command)).replace("\n", "\x1e") for command in commands)
    job.write_text("\n".join(lines), encoding="utf-8")
    start = [program("soffice", "libreoffice"), f"-env:UserInstallation={user.parent.as_uri()}", "--headless"]
    environment = os.environ | {"JOB": job.as_uri()}
    subprocess.run([*start, "macro:///Standard.FillIn.Main"], env=environment, check=True, timeout=200)
    *rows, fault = (folder / "job.out").read_text(encoding="utf-8").split("\n")
    assert not fault
    return [[float(cell[1:]) if cell[:1] == "#" else cell for cell in row.split("\t")[:-1]] for row in rows]
