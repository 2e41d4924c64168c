from weighin import settings
from weighin.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.bare.urls"
# django-allauth insists that its middleware is listed, so the list stays and the first entry ends the chain.
MIDDLEWARE = ["benchmarks.bare.urls.straight_to_the_view", *settings.MIDDLEWARE]
