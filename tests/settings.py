"""The site's own settings, in a throwaway folder and with a fast password hash."""

import atexit
import os
import shutil
import tempfile

os.environ["WEIGHIN_DATA_DIR"] = tempfile.mkdtemp(prefix="weighin-tests-")
atexit.register(shutil.rmtree, os.environ["WEIGHIN_DATA_DIR"], ignore_errors=True)
# The tests run a process on each core, so threads within one would only spin.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Playwright keeps an event loop in the thread that runs the tests.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from weighin.settings import *  # noqa: F403
from weighin.settings import DATA_DIR, DATABASES

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
EMAIL_USE_TLS = False
# Pytest then shows each error in full.
LOGGING_CONFIG = None
WHITENOISE_AUTOREFRESH = True
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that a live server's threads each have a connection of their own.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
