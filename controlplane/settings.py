"""Django settings, all from the environment. docs/settings.md lists the variables."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from controlplane import variables
from controlplane.keys import stored_key
from controlplane.locations import DATABASE_FILE, default_data_dir, shipped
from controlplane.login_settings import *  # noqa: F403

DATA_DIR = Path(variables.text("DATA_DIR") or default_data_dir()).expanduser().resolve()
# None when the keys come from the environment.
ENCRYPTION_KEY_FILE = None if variables.words("ENCRYPTION_KEYS") else DATA_DIR / "encryption.key"
try:
    # A container has all of these from the environment, and may have nowhere to write.
    if ENCRYPTION_KEY_FILE or not variables.text("SECRET_KEY") or not os.environ.get("DATABASE_URL"):
        DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    SECRET_KEY = variables.text("SECRET_KEY") or stored_key(DATA_DIR / "secret.key")
    _keys = stored_key(ENCRYPTION_KEY_FILE).split() if ENCRYPTION_KEY_FILE else variables.words("ENCRYPTION_KEYS")
except OSError as error:
    variables.stop("MODELWARD_DATA_DIR", f"{DATA_DIR} cannot be used ({error.strerror}). Name a folder of your own.")
if len(SECRET_KEY) < 32:
    variables.stop("MODELWARD_SECRET_KEY", "It is too short. Make one with: openssl rand -base64 48")
# The first key encrypts; all of them decrypt.
ENCRYPTION_KEYS = variables.checked_keys(_keys, str(ENCRYPTION_KEY_FILE or "MODELWARD_ENCRYPTION_KEYS"))

PUBLIC_URL = variables.origin("URL", "http://127.0.0.1:8000")
_host = re.sub(r":\d+$", "", urlsplit(PUBLIC_URL).netloc)
ALLOWED_HOSTS = [_host, "127.0.0.1", "localhost", "[::1]", *variables.words("ALLOWED_HOSTS")]
if any("/" in host for host in ALLOWED_HOSTS):
    variables.stop("MODELWARD_ALLOWED_HOSTS", "Give host names, such as modelward.internal, not URLs.")
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_NAME = "modelward_session"
CSRF_COOKIE_NAME = "modelward_csrf"
CSRF_FAILURE_VIEW = "apps.dashboard.error_pages.stale_form"
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# Kubeconfig files in this folder are the operator's own, so they may run exec plugins.
KUBECONFIG_DIR = variables.text("KUBECONFIG_DIR")
if KUBECONFIG_DIR and not Path(KUBECONFIG_DIR).is_dir():
    variables.stop("MODELWARD_KUBECONFIG_DIR", "There is no such folder. Make it, or unset the variable.")
# When set, clusters, Prometheus servers and webhooks must be inside these networks.
ALLOWED_NETWORKS = variables.networks("ALLOWED_NETWORKS")

# When set, /metrics asks for it. Otherwise it answers only those who come through no proxy.
METRICS_TOKEN = variables.text("METRICS_TOKEN").strip()

# How much history is kept. 0 days keeps it for good.
KEEP_CHANGES_DAYS = variables.number("KEEP_CHANGES_DAYS", 365, 0, 36500)
KEEP_REVISIONS = variables.number("KEEP_REVISIONS", 50, 2, 100_000)
KEEP_DRIFT_DAYS = variables.number("KEEP_DRIFT_DAYS", 90, 0, 36500)
KEEP_AUDIT_DAYS = variables.number("KEEP_AUDIT_DAYS", 0, 0, 36500)
if 0 < KEEP_AUDIT_DAYS < 30:
    variables.stop("MODELWARD_KEEP_AUDIT_DAYS", "Give at least 30, or 0 to keep the audit trail for good.")

# With no host, nothing is sent by e-mail.
EMAIL_HOST = variables.text("SMTP_HOST")
if EMAIL_HOST:
    if not re.fullmatch(r"[\w.-]+", EMAIL_HOST):
        variables.stop("MODELWARD_SMTP_HOST", "Give a host name alone. The port goes into MODELWARD_SMTP_PORT.")
    _ports = {"starttls": 587, "tls": 465, "none": 25}
    _security = variables.choice("SMTP_SECURITY", "starttls", list(_ports))
    EMAIL_USE_TLS, EMAIL_USE_SSL = _security == "starttls", _security == "tls"
    EMAIL_PORT = variables.number("SMTP_PORT", _ports[_security], 1, 65535)
    EMAIL_HOST_USER = variables.text("SMTP_USERNAME")
    EMAIL_HOST_PASSWORD = variables.required("SMTP_PASSWORD", "SMTP_USERNAME") if EMAIL_HOST_USER else ""
    DEFAULT_FROM_EMAIL = variables.required("SMTP_FROM", "SMTP_HOST")
    if "@" not in DEFAULT_FROM_EMAIL or not DEFAULT_FROM_EMAIL.isprintable():
        variables.stop("MODELWARD_SMTP_FROM", "Give an address, such as modelward@example.com.")
EMAIL_TIMEOUT = 10

DATABASES: dict[str, Any]
if os.environ.get("DATABASE_URL"):
    try:
        DATABASES = {"default": dj_database_url.config(conn_max_age=300, conn_health_checks=True)}
    except ValueError:
        variables.stop("DATABASE_URL", "Write it like postgresql://USER:PASSWORD@HOST/NAME, percent-encoded.")
    if DATABASES["default"]["ENGINE"].endswith("postgresql"):
        # Without the last two, a server that has vanished would hold its callers for many minutes.
        _limits = {"connect_timeout": 10, "keepalives_idle": 15, "tcp_user_timeout": 30_000}
        DATABASES["default"]["OPTIONS"] = {**_limits, **DATABASES["default"].get("OPTIONS", {})}
    elif not DATABASES["default"]["ENGINE"].endswith("sqlite3"):
        variables.stop("DATABASE_URL", "Only PostgreSQL and SQLite are supported.")
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / DATABASE_FILE}}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # Without IMMEDIATE, a transaction that reads and then writes fails at once when another one writes.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
    }
    DATABASES["default"]["CONN_MAX_AGE"] = None
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

BROKER_URL = os.environ.get("REDIS_URL") or "memory://"
if not BROKER_URL.startswith(("memory://", "redis://", "rediss://", "redis+socket://")):
    variables.stop("REDIS_URL", "Write it like redis://:PASSWORD@HOST:6379/0.")
# Left to itself, Celery accepts any certificate.
if BROKER_URL.startswith("rediss://") and "ssl_cert_reqs=" not in BROKER_URL:
    BROKER_URL += f"{'&' if '?' in BROKER_URL else '?'}ssl_cert_reqs=required"

INSTALLED_APPS = [
    "apps.dashboard",
    "apps.api",
    "apps.operations",
    "apps.releases",
    "apps.metrics",
    "apps.drift",
    "apps.delivery",
    "apps.changes",
    "apps.configs",
    "apps.clusters",
    "apps.notifications",
    "apps.accounts",
    "apps.audit",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "axes",
    "django_ace",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "lucide",
    "rest_framework",
]

MIDDLEWARE = [
    "apps.operations.middleware.answer_probes",
    "apps.operations.middleware.log_requests",
    "django.middleware.security.SecurityMiddleware",
    "controlplane.middleware.content_security_policy",
    "controlplane.middleware.Compression",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "apps.dashboard.middleware.PageMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "controlplane.urls"
WSGI_APPLICATION = "controlplane.wsgi.application"
# Room for the largest manifest after JSON or form encoding.
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024 * 1024

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [shipped("templates")],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "apps.dashboard.templatetags.components",
                "django.templatetags.static",
                "lucide.templatetags.lucide",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

# Served straight from the installed packages, so that no start has to collect them.
STATIC_URL = "/static/"
STATICFILES_DIRS = [shipped("static")]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 600

USE_TZ = True
TIME_ZONE = "UTC"
USE_I18N = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "apps.api.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["apps.api.parsers.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "apps.api.pagination.Pagination",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_SCHEMA_CLASS": "apps.api.openapi.Schema",
    # The schema describes the routes, so OPTIONS does not.
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "apps.api.errors.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Modelward",
    "DESCRIPTION": "A control plane for model servers on Kubernetes.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SWAGGER_UI_DIST": "SIDECAR",
    # Deep links would put a link inside each route's button, which screen readers cannot tell apart.
    "SWAGGER_UI_SETTINGS": {"deepLinking": False, "docExpansion": "none", "defaultModelsExpandDepth": -1},
    # Enumerations may grow, so they stay inline and do not become named types in generated clients.
    "POSTPROCESSING_HOOKS": [],
}

_log_format = variables.choice("LOG_FORMAT", "text", ["text", "json"])
_log_level = variables.choice("LOG_LEVEL", "warning", ["debug", "info", "warning", "error"])
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "controlplane.logs.TextFormatter"},
        "json": {"()": "controlplane.logs.JsonFormatter"},
    },
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": _log_format},
        "errors": {"class": "controlplane.logs.ErrorCounter", "level": "ERROR"},
    },
    "root": {"handlers": ["stderr", "errors"], "level": _log_level.upper()},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        "axes": {"level": "ERROR"},
        # Below warnings these repeat Modelward's own lines, or quote URLs and bodies, which may be secret.
        **{
            name: {"level": "ERROR" if _log_level == "error" else "WARNING"}
            for name in ("celery", "kombu", "kubernetes", "oauthlib", "prometheus_api_client", "requests_oauthlib")
        },
        "urllib3": {"level": "ERROR"},
    },
}
