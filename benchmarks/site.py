"""A throwaway site for benchmarks, and the minimal page that others are compared with.

Import this before any model: it sets Django up. DATABASE_URL, if set, must name an empty database.
"""

import atexit
import os
import shutil
import tempfile

import django
from django.conf import settings
from django.core.management import call_command

os.environ["WEIGHIN_DATA_DIR"] = tempfile.mkdtemp(prefix="weighin-benchmark-")
os.environ["DJANGO_SETTINGS_MODULE"] = "weighin.settings"
atexit.register(shutil.rmtree, os.environ["WEIGHIN_DATA_DIR"], ignore_errors=True)
django.setup()
settings.ROOT_URLCONF = "benchmarks.yardstick"
settings.ALLOWED_HOSTS.append("testserver")
call_command("migrate", verbosity=0)
call_command("createcachetable")
