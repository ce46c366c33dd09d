"""Settings, all from the environment. `docs/operating.md` lists the variables."""

import os
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.utils.functional import lazy

from workbench import environment
from workbench.home import DATABASE_FILE, home
from workbench.logs import logging_settings
from workbench.secret_key import generated_key

HOME = home()
# A wheel carries the templates and static files inside this package; a checkout has them beside it.
_package = Path(__file__).resolve().parent
ASSETS = _package if (_package / "templates").is_dir() else _package.parent

DEBUG = False
# The variable alone is not enough, so that a stray one never opens a real install to the demo's accounts.
DEMO = os.environ.get("WORKBENCH_DEMO") == "1" and HOME.name == "demo" and not os.environ.get("DATABASE_URL")

PUBLIC_URL = environment.public_url()
PROXIES = environment.proxies()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    _host = urlsplit(PUBLIC_URL).hostname or ""
    ALLOWED_HOSTS.append(f"[{_host}]" if ":" in _host else _host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = PUBLIC_URL.startswith("https://")
SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc or None
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
_hsts = environment.choice("WORKBENCH_HSTS", "subdomains", "host", "off")
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT and _hsts != "off" else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _hsts == "subdomains"
# Browsers share cookies between ports, and the demo must not sign anyone out of a real install.
SESSION_COOKIE_NAME = "demo-sessionid" if DEMO else "sessionid"

_database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(HOME / DATABASE_FILE)}
if os.environ.get("DATABASE_URL"):
    _database = dict(dj_database_url.parse(os.environ["DATABASE_URL"]))
if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 120,
        # The page size holds for a new file. With the usual 4 kB, a document of 2 kB would fill a page by itself.
        "init_command": "PRAGMA page_size=16384; PRAGMA journal_mode=WAL; PRAGMA cache_size=-16000; "
        "PRAGMA analysis_limit=1000",
    }
DATABASES = {"default": {**_database, "CONN_MAX_AGE": None}}
# Lazy, so that commands which need no data folder create none.
SECRET_KEY = os.environ.get("WORKBENCH_SECRET_KEY") or lazy(generated_key, str)(
    HOME, shared=not _database["ENGINE"].endswith("sqlite3")
)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "workbench",
    "workbench.accounts",
    "workbench.jobs",
    "judging",
    "evaluation",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.humanize",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "template_partials",
    "axes",
]
MIDDLEWARE = [
    "workbench.request_log.RequestLog",
    "workbench.health.minding_the_database",  # Before all that reads the host or the database.
    "workbench.proxy.Forwarded",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "axes.middleware.AxesMiddleware",
]
# Every worker calls these every few seconds.
CHORES = [
    "workbench.jobs.uploads.tidy",
    "workbench.accounts.late_entries.catch_up",
    "judging.domain.captures.capturing.start_due",
    "evaluation.domain.webhooks.outbox.attend",
    "evaluation.domain.changes.attend",
]
# Called once a project has been deleted.
FORGET_COPIES = "judging.domain.captures.kept_indexes.forget_unused"
# Each has `operations`. They are imported at the first API call, and the reference lists them in this order.
API_MODULES: list[str] = [
    "workbench.api.projects",
    *(f"judging.api.{name}" for name in ("imports", "snapshots", "tasks", "logs", "drafting", "runs")),
    "workbench.api.jobs",
    *(f"judging.api.{name}" for name in ("pools", "grading", "rulings", "suggesting")),
    *(f"evaluation.api.{name}" for name in ("imports", "policy", "reports", "forecasts", "suggestions", "decisions")),
    *(f"evaluation.api.{name}" for name in ("health", "evidence", "experiments")),
]
ROOT_URLCONF = "workbench.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "template_partials.templatetags.partials",
            ],
        },
    }
]
FORM_RENDERER = "workbench.forms.Renderer"
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
# A ruling in bulk sends a field per item.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "object-src": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

AUTH_USER_MODEL = "accounts.User"
OIDC = None if DEMO else environment.provider()
PASSWORDS = DEMO or environment.passwords(OIDC)
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    *(["django.contrib.auth.backends.ModelBackend"] if PASSWORDS else []),
    *(["workbench.accounts.backends.ProviderBackend"] if OIDC else []),
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "projects"
# One name from one address is paused, so that a colleague's typing never locks out an office.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "workbench.accounts.pausing.attempted_name"
AXES_CLIENT_IP_CALLABLE = "workbench.accounts.pausing.origin"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "accounts/paused.html"
AXES_VERBOSE = False

TIME_ZONE = "UTC"
USE_I18N = False
LOGGING = logging_settings()
