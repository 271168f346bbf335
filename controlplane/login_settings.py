"""The settings for signing in: passwords, sessions, throttling and OpenID Connect."""

from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from controlplane import variables

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["apps.accounts.logins.PasswordBackend"]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
SESSION_COOKIE_AGE = variables.number("SESSION_HOURS", 24, 1, 24 * 365) * 3600

FIRST_ADMIN_PASSWORD = variables.text("ADMIN_PASSWORD")
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]

TRUSTED_PROXIES = variables.number("TRUSTED_PROXIES", 0, 0, 10)
AXES_FAILURE_LIMIT = variables.number("LOGIN_ATTEMPTS", 5, 1, 1000)
AXES_COOLOFF_TIME = timedelta(minutes=variables.number("LOCKOUT_MINUTES", 15, 1, 24 * 60))
# By name alone, anyone could lock out the admin. By address alone, one person could lock out an office.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_CLIENT_IP_CALLABLE = "apps.accounts.logins.address_of"
AXES_LOCKOUT_CALLABLE = "apps.accounts.logins.keep_response"
AXES_SENSITIVE_PARAMETERS = ["username", "next", "current_password", "new_password", "repeated"]
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False


def oidc_providers(issuer: str, client_id: str, secret: str, scopes: list[str]) -> dict[str, Any]:
    """The one provider, as django-allauth wants it described."""
    options = {
        "server_url": issuer.rstrip("/"),
        "scope": ["openid", *scopes],
        "oauth_pkce_enabled": True,
        # Tokens must name the issuer that the operator gave, whatever the discovery document says.
        "openid_configuration_overrides": {"issuer": issuer},
    }
    app = {"provider_id": "oidc", "client_id": client_id, "secret": secret, "settings": options}
    return {"openid_connect": {"APPS": [app]}}


OIDC_ISSUER = variables.url("OIDC_ISSUER")
OIDC_NAME = variables.text("OIDC_NAME", "single sign-on")
OIDC_GROUPS_CLAIM = variables.text("OIDC_GROUPS_CLAIM", "groups")
SOCIALACCOUNT_ADAPTER = "apps.dashboard.pages.accounts.sso.Adapter"
SOCIALACCOUNT_REQUESTS_TIMEOUT = 10
SOCIALACCOUNT_PROVIDERS = {}
if OIDC_ISSUER:
    if urlsplit(OIDC_ISSUER).scheme != "https" and urlsplit(OIDC_ISSUER).hostname not in ("localhost", "127.0.0.1"):
        variables.stop("MODELWARD_OIDC_ISSUER", "Give an https:// URL: it is TLS that proves who sent a token.")
    SOCIALACCOUNT_PROVIDERS = oidc_providers(
        OIDC_ISSUER,
        variables.required("OIDC_CLIENT_ID", "OIDC_ISSUER"),
        variables.required("OIDC_CLIENT_SECRET", "OIDC_ISSUER"),
        variables.words("OIDC_SCOPES", "profile email"),
    )
elif variables.text("OIDC_CLIENT_ID"):
    variables.required("OIDC_ISSUER", "OIDC_CLIENT_ID")
