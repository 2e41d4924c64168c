"""Django's settings. Everything that differs between sites comes from environment variables."""

import json
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from csp.constants import NONE, SELF
from django.conf import global_settings
from django.http.request import split_domain_port

from scoring.errors import BadInput
from weighin.state import data_dir, secret_key

PACKAGE_DIR = Path(__file__).resolve().parent
DATA_DIR = data_dir()
SITE_URL = os.environ.get("WEIGHIN_SITE_URL", "http://127.0.0.1:8000").rstrip("/")
DEMO = bool(os.environ.get("WEIGHIN_DEMO"))

_site = urlsplit(SITE_URL)
if _site.scheme not in ("http", "https") or not _site.hostname or _site.path:
    raise BadInput("WEIGHIN_SITE_URL must be an address with no path, such as https://weighin.example.org.")

DEBUG = False
SECRET_KEY = os.environ.get("WEIGHIN_SECRET_KEY") or secret_key(DATA_DIR)
SECRET_KEY_FALLBACKS = os.environ.get("WEIGHIN_OLD_SECRET_KEYS", "").split()
ALLOWED_HOSTS = [split_domain_port(_site.netloc)[0], "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
ROOT_URLCONF = "weighin.urls"

HTTPS = _site.scheme == "https"
# The one address whose X-Forwarded-For and X-Forwarded-Proto are believed.
PROXY = os.environ.get("WEIGHIN_PROXY", "127.0.0.1" if HTTPS else "")
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = HTTPS
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = HTTPS
SECURE_HSTS_SECONDS = 365 * 86400 if HTTPS else 0
SECURE_SSL_HOST = _site.netloc
SESSION_COOKIE_AGE = 12 * 3600
# Cookies ignore the port, so the demo would otherwise sign people out of a real site beside it.
SESSION_COOKIE_NAME = "demo_session" if DEMO else "session"

INSTALLED_APPS = [
    "weighin",
    "outcomes",
    "voting",
    "checklists",
    "accounts",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "crispy_bootstrap5",
    "crispy_forms",
    "django_htmx",
    "django_include_bootstrap",
    "django_tasks_db",
    "ninja",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "weighin.middleware.answer_health_checks",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "weighin.middleware.keep_private",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "accounts.guessing.GuessingMiddleware",
    "accounts.refusals.RefusalMiddleware",
]

# A wheel carries the templates inside the package, and a checkout beside it.
TEMPLATE_DIR = next(
    path for path in (PACKAGE_DIR / "templates", PACKAGE_DIR.parent / "templates") if path.is_dir()
)
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATE_DIR],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "weighin.middleware.site_facts",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "crispy_forms.templatetags.crispy_forms_filters",
                "checklists.templatetags.figures",
            ],
        },
    }
]
CRISPY_ALLOWED_TEMPLATE_PACKS = CRISPY_TEMPLATE_PACK = "bootstrap5"

DATABASES: dict[str, Any] = {
    "default": dj_database_url.parse(url, conn_max_age=600, conn_health_checks=True)
    if (url := os.environ.get("DATABASE_URL"))
    else {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": str(DATA_DIR / "weighin.sqlite3"),
        "CONN_MAX_AGE": None,
    }
}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # SQLite ignores row locks, so every transaction takes the write lock as it begins.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        # Without the last, an erased case could still be read in the file's free pages.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend"}}

# In the database, so that every process counts the same failed attempts.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "weighin_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

MEDIA_ROOT = Path(os.environ.get("WEIGHIN_FILES_DIR") or DATA_DIR / "files")
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
_storage = os.environ.get("WEIGHIN_STORAGE") or '{"BACKEND": "weighin.store.files.WholeFiles"}'
STORAGES = global_settings.STORAGES | {"default": json.loads(_storage)}
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 50_000_000

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "checklists:index"
ACCOUNT_ADAPTER = "accounts.adapters.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""
ACCOUNT_SESSION_REMEMBER = False
# A meeting room shares one address, so the tight limit is the one on each account.
ACCOUNT_RATE_LIMITS = {"login": "600/m/ip", "login_failed": "100/m/ip,5/5m/key", "signup": "600/m/ip"}
PASSWORD_RESET_TIMEOUT = 86400
MFA_ALLOW_UNVERIFIED_EMAIL = True
MFA_TOTP_ISSUER = "Weighin"
MFA_TOTP_TOLERANCE = 1
SOCIALACCOUNT_ADAPTER = "accounts.adapters.SingleSignOnAdapter"
SOCIALACCOUNT_EMAIL_AUTHENTICATION = SOCIALACCOUNT_EMAIL_AUTHENTICATION_AUTO_CONNECT = True
SOCIALACCOUNT_PROVIDERS: dict[str, Any] = {}
if _issuer := os.environ.get("WEIGHIN_OIDC_ISSUER"):
    _app = {
        "provider_id": "sso",
        "name": os.environ.get("WEIGHIN_OIDC_NAME", "single sign-on"),
        "client_id": os.environ.get("WEIGHIN_OIDC_CLIENT_ID", ""),
        "secret": os.environ.get("WEIGHIN_OIDC_SECRET", ""),
        "settings": {"server_url": _issuer, "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS["openid_connect"] = {"APPS": [_app]}

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        # Browsers apply this to the redirect that follows a form, which single sign-on needs.
        "form-action": [SELF, *(["://".join(urlsplit(_issuer)[:2])] if _issuer else [])],
        "frame-ancestors": [NONE],
    }
}

# Without a mail server, pages offer links to copy.
EMAIL_HOST = os.environ.get("WEIGHIN_MAIL_HOST", "")
EMAIL_PORT = int(os.environ.get("WEIGHIN_MAIL_PORT", "587"))
EMAIL_HOST_USER = os.environ.get("WEIGHIN_MAIL_USER", "")
EMAIL_HOST_PASSWORD = os.environ.get("WEIGHIN_MAIL_PASSWORD", "")
_mail_security = os.environ.get("WEIGHIN_MAIL_SECURITY", "starttls").lower()
if _mail_security not in ("starttls", "tls", "none"):
    raise BadInput("WEIGHIN_MAIL_SECURITY must be starttls, tls or none.")
EMAIL_USE_TLS, EMAIL_USE_SSL = _mail_security == "starttls", _mail_security == "tls"
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = os.environ.get("WEIGHIN_MAIL_FROM", "weighin@localhost")

LANGUAGE_CODE = "en-gb"
TIME_ZONE = os.environ.get("WEIGHIN_TIME_ZONE", "UTC")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"discreet": {"()": "weighin.logs.DiscreetFormatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "level": "WARNING", "formatter": "discreet"}},
    "loggers": {"waitress.queue": {"level": "ERROR"}},
    "root": {"handlers": ["console"]},
}
