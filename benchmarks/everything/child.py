"""Runs one command and prints its CPU seconds and peak megabytes.

It is a small process of its own because a child's peak memory starts from its parent's. `serve` is stopped
once it has answered for its first page, and `work` stops as soon as it is ready, since its input is closed.
"""

import http.client
import os
import re
import subprocess
import sys

from benchmarks.harness import WEIGHIN

with subprocess.Popen(
    [*WEIGHIN, *sys.argv[1:]],
    stdin=subprocess.DEVNULL,
    stdout=subprocess.DEVNULL,
    stderr=subprocess.PIPE,
    text=True,
) as process:
    said = ""
    for said in process.stderr:
        if running := re.search(r"running at http://127\.0\.0\.1:(\d+)", said):
            try:
                browser = http.client.HTTPConnection("127.0.0.1", int(running[1]), timeout=60)
                browser.request("GET", "/account/login/")
                browser.getresponse().read()
            finally:
                process.terminate()
    _, status, usage = os.wait4(process.pid, 0)
if status:
    sys.exit(said)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
